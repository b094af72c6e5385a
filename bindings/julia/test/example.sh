#!/bin/sh
# example.sh C_TRAINER JULIA_TRAINER STEPS: a run of 4 steps that Julia takes over after C has made
# STEPS of them leaves the very checkpoint, sample and loss that C alone does.
set -eu
c=$1 julia=$2 steps=$3
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
seq 1000 >text

train() {
  trainer=$1
  shift
  "$trainer" --text text --device cpu --seed 3 --sample 8 "$@"
}

train "$c" --steps 4 --checkpoint alone.tenon >alone.out
resume=
if [ "$steps" -gt 0 ]; then
  train "$c" --steps "$steps" --checkpoint handed.tenon
  resume=--resume
fi
train "$julia" --steps 4 --checkpoint handed.tenon $resume >handed.out
cmp alone.tenon handed.tenon
cmp alone.out handed.out
