#!/usr/bin/env bash
# Runs each fuzzer for some seconds (600). Further arguments go to pytest, such as `-k npy`.
# Their inputs stay in build/fuzz, and the next run continues from them.

# shellcheck source=scripts/sanitizers.sh
source "$(dirname "$0")/sanitizers.sh"

build_asan tenwire_fuzz
TENWIRE_FUZZ_SECONDS=${1:-600} build/venv/bin/pytest -s tests/fuzz "${@:2}"
