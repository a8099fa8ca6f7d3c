#!/bin/sh
# Sets up .venv, installs the package into it, and runs every test.
#
# Tests on real data run where LOADSIFT_SHARED names its folder. Those that need Mosquitto or Chromium run where it is
# installed. The others say that they are skipped.
set -eu
cd "$(dirname "$0")"

[ -d .venv ] || python3 -m venv .venv
. .venv/bin/activate
pip install --quiet '.[test]'

# The release profile, because the wheel has just built every dependency in it.
cargo test --release --workspace --locked
pytest --quiet
