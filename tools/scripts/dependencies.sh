#!/bin/sh
# Installs one group of environment.yml into a folder, unless the folder already holds it.
#
#     dependencies.sh GROUP FOLDER
set -eu

group=$1
folder=$2
root=$(cd "$(dirname "$0")/../.." && pwd)

packages=$(awk -v wanted="$group" '
  $1 == "#" && $2 == "group:" { group = $3 }
  $1 == "-" && group == wanted { print $2 }' "$root/environment.yml")
if [ -z "$packages" ]; then
  echo "environment.yml has no group '$group'." >&2
  exit 2
fi

stamp="$folder/tenon-packages.txt"
if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$packages" ]; then
  exit 0
fi

# The variables are how these tools announce themselves when they are shell functions.
installer=$(command -v micromamba || command -v mamba || command -v conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}")
if [ -z "$installer" ]; then
  cat >&2 <<'MESSAGE'
Tenon gets its libraries from conda-forge, and found none of micromamba, mamba and conda.
Install one (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html),
or build on your system's own packages with plain CMake, as docs/building.md describes.
MESSAGE
  exit 1
fi

echo "Installing the '$group' dependencies into $folder"
rm -rf "$folder"
set -f
# shellcheck disable=SC2086 # one argument for each package
"$installer" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge $packages >/dev/null
echo "$packages" >"$stamp"
