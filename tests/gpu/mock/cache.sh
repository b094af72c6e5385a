#!/bin/sh
# The disk cache of compiled kernels.
#
#     cache.sh MOCK_TESTS MOCK_ROCM_FOLDER
set -eux
tests=$1
export ROCM_PATH="$2"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset TENON_CACHE_DIR XDG_CACHE_HOME
export HOME="$scratch/a home"
cache="$HOME/.cache/tenon/kernels"

# compilations COUNT [VARIABLE=VALUE]: a run succeeds, and compiles this many programs.
compilations() {
  env ${2:+"$2"} "$tests" '[one]' >log 2>&1
  test "$(grep -c '^compiling' log)" = "$1"
}

compilations 1
compilations 0
test "$(stat -c %a "$cache")" = 700
entry=$(find "$cache" -type f)
test "$(stat -c %a "$entry")" = 600

# A damaged entry is replaced: one that is changed, cut short, empty, or another card's.
printf 'changed' | dd of="$entry" bs=1 seek=20 conv=notrunc
compilations 1
truncate -s -1 "$entry"
compilations 1
: >"$entry"
compilations 1
compilations 1 MOCK_SECOND_CARD=1
find "$cache" -type f ! -path "$entry" -exec mv {} "$entry" \;
compilations 1
compilations 0

# So is one that others can write.
chmod 666 "$entry"
compilations 1
compilations 0

# Processes that race leave one whole entry.
rm -r "$HOME"
seq 6 | xargs -P 6 -I {} "$tests" '[one]'
test "$(find "$cache" -type f | wc -l)" = 1
compilations 0

# A folder that others can write is not trusted, and one that cannot be made is done without.
chmod 777 "$cache"
compilations 1
grep -F 'other users can write to it' log
export TENON_CACHE_DIR="$scratch/log/below"
compilations 1
grep -F 'it cannot be created' log
