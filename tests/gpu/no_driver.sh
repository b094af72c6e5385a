#!/bin/sh
# Where CUDA cannot be used, the plugin is refused with the reason, and the rest of Tenon works.
#
#     no_driver.sh BIN_FOLDER [STUB_DRIVER]
set -eux
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset TENON_DEVICE

# A machine that has a driver takes the other refusal.
export CUDA_VISIBLE_DEVICES=
reason="NVIDIA's driver (is not installed \(libcuda.so.1: |finds no GPU)"

"$1/tenon" info >listing
grep -F -A 1 tenon-cuda.so listing | grep -E "refused: $reason"
grep -E '^ +auto +cpu$' listing

if "$1/tenon-bench" --device cuda:0 tiny 2>error; then exit 1; fi
grep -E "there is no device 'cuda:0': .*tenon-cuda.so was refused: $reason" error
if "$1/tenon-bench" --device gpu tiny 2>error; then exit 1; fi
grep -F 'no plugin has a GPU' error

# The toolkit's stub is refused only after every function that the plugin needs was found in it.
[ $# -gt 1 ] || exit 0
ln -s "$2" libcuda.so.1
LD_LIBRARY_PATH=$scratch "$1/tenon" info | grep -F "refused: libcuda.so.1 is the toolkit's stub"
