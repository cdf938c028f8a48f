#!/bin/sh
# Writes requirements/ from pyproject.toml. Run it after changing a dependency. It needs uv.
set -eu
cd "$(dirname "$0")/.."
pin() { uv export --quiet --no-header --no-annotate --no-emit-project --output-file "$@"; }
pin requirements/runtime.txt
pin requirements/development.txt --extra dev
