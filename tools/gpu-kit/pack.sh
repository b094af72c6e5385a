#!/bin/sh
# Packs a build that has its tests into BUILD_FOLDER/tenon-gpu-kit.tar.xz.
#
#     pack.sh BUILD_FOLDER TEXT_FILE FASHION_MNIST_FOLDER
set -eu
build=$1
text=$2
images=$3
root=$(cd "$(dirname "$0")/../.." && pwd)
archive="$build/tenon-gpu-kit.tar.xz"
largest_archive=40000000

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
kit="$scratch/tenon-gpu-kit"

cmake --install "$build" --prefix "$kit" >/dev/null
cmake --install "$build" --prefix "$kit" --component gpu-kit >/dev/null
for kind in cuda hip; do
  [ -f "$kit/lib/tenon/tenon-$kind.so" ] && continue
  echo "The kit serves both vendors, and the build skipped the $kind plugin." >&2
  exit 1
done
mkdir "$kit/benchmarks" "$kit/data"
cp "$root/tools/gpu-kit/run.sh" "$kit"
cp "$root"/tests/benchmarks/*.py "$kit/benchmarks"
head -c 500000 "$text" >"$kit/data/text.txt"

# first_items NAME COUNT HEADER_BYTES ITEM_BYTES: an IDX file has its count, big-endian, at byte 4.
first_items() {
  gzip -dcf "$images/$1"* >"$scratch/whole"
  {
    head -c 4 "$scratch/whole"
    printf '%b' "$(printf '\\0%o' 0 0 $(($2 / 256)) $(($2 % 256)))"
    head -c $(($3 + $2 * $4)) "$scratch/whole" | tail -c +9
  } >"$kit/data/$1"
}

if [ -d "$images" ]; then
  first_items train-images-idx3-ubyte 6000 16 784
  first_items train-labels-idx1-ubyte 6000 8 1
  first_items t10k-images-idx3-ubyte 1000 16 784
  first_items t10k-labels-idx1-ubyte 1000 8 1
else
  echo "The kit will skip train_cnn: $images is not there. IMAGES names another folder." >&2
fi

tar -C "$scratch" -cf "$scratch/kit.tar" tenon-gpu-kit
xz -1 --threads=0 "$scratch/kit.tar"
bytes=$(wc -c <"$scratch/kit.tar.xz")
if [ "$bytes" -ge $largest_archive ]; then
  echo "The kit has $bytes bytes, and must stay under $largest_archive." >&2
  exit 1
fi
mv "$scratch/kit.tar.xz" "$archive"
echo "$archive: $bytes bytes. Unpack it beside a GPU, and run tenon-gpu-kit/run.sh."
