#!/usr/bin/env bash
# Times every interface on inputs that bench.sh lacks, prints the table of docs/benchmarks.md,
# and draws docs/sweep.svg. Files go to TMPDIR. Run it on a machine that is otherwise idle.

# shellcheck source=scripts/benchmarks.sh
source "$(dirname "$0")/benchmarks.sh"
# shellcheck source=scripts/portable.sh
source scripts/portable.sh

TENWIRE_SWEEP=$(mktemp -d)
export TENWIRE_SWEEP
trap 'rm -rf "$TENWIRE_SWEEP"' EXIT

build_python >&2
build_portable linux-x86_64 tool >&2 # As released; shared libraries take milliseconds to load.
PYTHONPATH=$PWD/build/release/python build/venv-tensorflow/bin/python benchmarks/sweep.py \
  "$portable/linux-x86_64/tenwire/tenwire" "$results/scripts.json" >&2
time_cpp Sweep >&2
time_java Sweep >&2
time_spark sweep >&2
build/venv-tensorflow/bin/python benchmarks/sweep_report.py "$results" docs/sweep.svg
