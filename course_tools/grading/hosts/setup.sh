#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder.
set -euo pipefail
cd "$(dirname "$0")"
bash environment.sh
/opt/course/bin/python -m pip install --no-cache-dir ./*.whl
