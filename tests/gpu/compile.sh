#!/bin/sh
# Compiles a sample of programs for one device of the dry-run plugin, from an empty cache, and checks
# that it held every program of the device files that are named.
#
#     compile.sh EXERCISE PLUGIN INDEX "PART..." DEVICE_FILE...
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# shellcheck disable=SC2086 # one argument for each part
TENON_CACHE_DIR=$scratch "$1" "$2" "$3" $4 >"$scratch/compiled"
cat "$scratch/compiled"
shift 4

sed -n 's/^KERNEL void \([a-z0-9_]*\)(.*/\1/p' "$@" >"$scratch/programs"
test -s "$scratch/programs"
while read -r program; do
  grep -q -F "GPU_ENTRY(tenon_$program," "$scratch/compiled" && continue
  echo "exercise.c does not reach the program '$program'."
  exit 1
done <"$scratch/programs"
