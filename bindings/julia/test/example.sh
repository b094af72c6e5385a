#!/bin/sh
# example.sh C_TRAINER JULIA_TRAINER: a run that Julia starts and C ends, or the other way round,
# leaves the very checkpoint that C alone does.
set -eu
c=$1 julia=$2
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
train "$c" --steps 2 --checkpoint handed.tenon
train "$julia" --steps 4 --checkpoint handed.tenon --resume >handed.out
cmp alone.tenon handed.tenon
cmp alone.out handed.out

train "$julia" --steps 2 --checkpoint started.tenon
train "$c" --steps 4 --checkpoint started.tenon --resume
cmp alone.tenon started.tenon
