#!/bin/sh
# Runs every static check, with the tools of environment.yml's lint group on PATH.
#
#     lint.sh BUILD_FOLDER   checks; clang-tidy reads the folder's compile_commands.json
#     lint.sh --fix          only formats, in place
set -eu
cd "$(dirname "$0")/../.."

sources() {
  git ls-files -z --cached --others --exclude-standard -- "$@" ':!*/generated/*'
}

if [ "$1" = --fix ]; then
  sources '*.c' '*.h' '*.inc' '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format -i
  exec ruff format --quiet .
fi

set -x
python -m abi.generator --check
sources '*.c' '*.h' '*.inc' '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
ruff format --check --quiet .
ruff check --quiet .
sources '*.py' | xargs -0 mypy
sources '*.sh' .ci/run | xargs -0 shellcheck
run-clang-tidy -quiet -hide-progress -p "$1" -source-filter "$PWD/(?!build/|.*/generated/).*"
