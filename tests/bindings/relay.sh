#!/bin/sh
# Hands one run from C to Rust to Go to Julia through a checkpoint, and checks that its losses, and
# all that it saves, are those of C alone, bit for bit.
#
#     relay.sh PROGRAM_FOLDER
set -eu

programs=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
seq 2000 >text

train() {
  program=$1
  shift
  "$programs/$program" --text text --device cpu --sample 0 "$@"
}

train train_gpt --steps 8 --checkpoint alone.tenon --csv alone.csv
train train_gpt --steps 2 --checkpoint relay.tenon
train train_gpt-rust --steps 4 --checkpoint relay.tenon --resume
train train_gpt-go --steps 6 --checkpoint relay.tenon --resume
train train_gpt-julia --steps 8 --checkpoint relay.tenon --resume
cmp alone.tenon relay.tenon

train train_gpt --steps 0 --checkpoint relay.tenon --resume --csv relay.csv
test "$(wc -l <relay.csv)" -eq 9
cmp alone.csv relay.csv
