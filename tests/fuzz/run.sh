#!/usr/bin/env bash
# Fuzzes the file readers under AddressSanitizer and UBSan, one after another.
#
#     run.sh BUILD_FOLDER replay    [TARGET...]   the seeds, and 2000 mutations from a fixed seed
#     run.sh BUILD_FOLDER SECONDS   [TARGET...]   that long for each, going on from the last corpus
#
# The folder must have the CMake target `fuzzers` built. Corpora, logs and findings go in its fuzz/.
set -euo pipefail

build=$(cd "$1" && pwd)
length=$2
shift 2
targets=("$@")
[ $# -gt 0 ] || targets=(tenon safetensors index torch pickle npy)
here=$(cd "$(dirname "$0")" && pwd)
fixtures=$here/../formats/fixtures
work=$build/fuzz
export TENON_PLUGIN_PATH=$build/lib/tenon

# Puts a target's seeds in the working directory.
make_seeds() {
  case $1 in
    tenon)
      for name in protocol2 dtypes views tensor run; do
        "$build/bin/tenon" convert "$fixtures/$name.pt" "$name.tenon" >/dev/null
      done
      ;;
    safetensors | npy) cp "$fixtures"/*."$1" "$fixtures"/refused/*."$1" . ;;
    index) cp "$fixtures"/*.index.json . ;;
    torch) cp "$fixtures"/*.pt "$fixtures"/refused/*.pt . ;;
    pickle)
      for file in "$fixtures"/{protocol?,dtypes,views,tensor,provenance,refused/{complex,float8}}.pt; do
        name=$(basename "$file" .pt)
        cmake -E tar xf "$file" "$name/data.pkl"
        mv "$name/data.pkl" "$name.pkl"
        rm -r "$name"
      done
      ;;
    *)
      echo "There is no fuzz target '$1'." >&2
      exit 2
      ;;
  esac
}

for target in "${targets[@]}"; do
  folder=$work/$target
  rm -rf "$folder/seeds" "$folder/replay"
  mkdir -p "$folder"/{seeds,corpus,replay,shards}
  (cd "$folder/seeds" && make_seeds "$target")
  cp "$fixtures"/{one,two,tied}.safetensors "$fixtures/views.pt" "$folder/shards"
  if [ "$length" = replay ]; then
    options=(-runs=2000 -seed=1 "$folder/replay")
  else
    options=("-max_total_time=$length" "$folder/corpus")
  fi
  if ! (cd "$folder/shards" && "$build/tests/fuzz/tenon-fuzz" "--target=$target" -max_len=8192 \
    -timeout=30 "-dict=$here/words.dict" "-artifact_prefix=$folder/" "${options[@]}" \
    "$folder/seeds") >"$work/$target.log" 2>&1; then
    tail -n 60 "$work/$target.log"
    exit 1
  fi
  echo "$target: $(tail -n 1 "$work/$target.log"), with no finding"
done
