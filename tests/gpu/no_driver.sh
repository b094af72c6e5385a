#!/bin/sh
# Where a vendor's GPUs cannot be used, its plugin is refused with the reason, and the rest of Tenon
# works.
#
#     no_driver.sh BIN_FOLDER KIND [LIBRARY]
#
# LIBRARY is a real one that has every function of the driver's or the runtime's, but no GPU.
set -eux
bin=$1
kind=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset TENON_DEVICE

# refused REASON: `tenon info` gives it, and so does asking for the device.
refused() {
  "$bin/tenon" info >listing
  grep -F -A 1 "tenon-$kind.so" listing | grep -E "refused: $1"
  grep -E '^ +auto +cpu$' listing
  if "$bin/tenon-bench" --device "$kind:0" tiny 2>error; then exit 1; fi
  grep -E "there is no device '$kind:0': .*tenon-$kind.so was refused: $1" error
}

# A machine that has a driver takes the second refusal of each pair.
export CUDA_VISIBLE_DEVICES='' HIP_VISIBLE_DEVICES=-1
case $kind in
  cuda) refused "NVIDIA's driver (is not installed \(libcuda.so.1: |finds no GPU)" ;;
  hip) refused "(AMD's HIP runtime, of ROCm 5, 6 or 7, is not installed .*ROCM_PATH|HIP finds no GPU)" ;;
esac
if "$bin/tenon-bench" --device gpu tiny 2>error; then exit 1; fi
grep -F 'no plugin has a GPU' error

# A file of the right name that is not the library is named.
mkdir lib
export CUDA_HOME="$scratch" ROCM_PATH="$scratch"
echo "This is not a library, though it is long enough to be taken for the start of one." |
  tee lib/libcuda.so.1 >lib/libamdhip64.so.6
refused "(.* is not installed \($scratch/lib/lib.*: invalid ELF header|.* finds no GPU)"

# These refusals come only after every function that the plugin needs has been found.
[ $# -gt 2 ] || exit 0
export LSAN_OPTIONS=detect_leaks=0 # the vendor's own
case $kind in
  cuda) ln -sf "$3" lib/libcuda.so.1 && refused "libcuda.so.1 is the toolkit's stub" ;;
  hip) ROCM_PATH=$(dirname "$3")/.. && refused "HIP finds no GPU: it needs the amdgpu driver" ;;
esac
