#!/bin/sh
# Which plugins are found, and what is said of those that are refused.
#
#     check.sh BIN_FOLDER ODD_PLUGIN LIBRARY_THAT_IS_NO_PLUGIN
set -eu
bin=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
folder="$scratch/plugins é"
mkdir "$folder"
cp "$2" "$folder/tenon-odd.so"

# expect TEXT COMMAND...: the command's output holds the text.
expect() {
  text=$1
  shift
  "$@" >"$scratch/output" 2>&1 || true
  grep -qF -- "$text" "$scratch/output" && return
  echo "'$text' is not in the output of: $*"
  cat "$scratch/output"
  exit 1
}

with_oddity() {
  oddity=$1
  shift
  TENON_TEST_ODDITY=$oddity TENON_PLUGIN_PATH="/no/such/folder::$folder" "$@"
}

for oddity in none shorter longer; do
  expect "an odd device" with_oddity $oddity "$bin/tenon" info
done
expect "the odd driver is not installed" with_oddity no-driver "$bin/tenon" info
expect "built for plugin ABI 2.0" with_oddity later-major "$bin/tenon" info
expect "ends before the slots it must have" with_oddity too-short "$bin/tenon" info
expect "its table has no \`allocate\`" with_oddity no-allocate "$bin/tenon" info
expect "tenon-odd.so already serves the kind 'reference'" with_oddity rival "$bin/tenon" info

# Asking for a device gives the reason too.
expect "the odd driver is not installed" with_oddity no-driver "$bin/tenon-bench" --device odd tiny
expect "odd:0 lacks the required kernel" with_oddity none "$bin/tenon-bench" --device gpu tiny
expect "the last of its kind is reference:1" "$bin/tenon-bench" --device reference:2 tiny
expect "'CUDA:x' is not a device's name" "$bin/tenon-bench" --device CUDA:x tiny
expect "there is no device 'absent'" env TENON_DEVICE=absent "$bin/tenon-bench" --device auto tiny

# The working directory is never searched, not even for an empty item of the path.
cd "$folder"
expect "no tenon-odd.so is beside" env TENON_PLUGIN_PATH=: "$bin/tenon-bench" --device odd tiny

cp "$3" tenon-library.so
echo "This text is long enough to be mistaken for the header of a shared library, but is none." >tenon-text.so
expect "does not export tn_plugin_entry" with_oddity none "$bin/tenon" info
expect "invalid ELF header" with_oddity none "$bin/tenon" info
