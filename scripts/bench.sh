#!/usr/bin/env bash
# Times Tenwire beside its peers and the machine's limits, and prints the tables of
# docs/benchmarks.md. Arguments: `cpp`, `java`, `tool`, `python`, `spark`, `portable`, or none.
# Files go to TMPDIR. Run it on a machine that is otherwise idle.

# shellcheck source=scripts/benchmarks.sh
source "$(dirname "$0")/benchmarks.sh"

[[ "${1:-cpp}" != cpp ]] || time_cpp -Sweep >&2
[[ "${1:-java}" != java ]] || time_java -e Sweep >&2
[[ "${1:-spark}" != spark ]] || time_spark rows >&2

if [[ "${1:-tool}" == tool ]]; then
  build/venv-tensorflow/bin/python benchmarks/tool_bench.py build/release/tenwire "$results/tool.json" >&2
fi

if [[ "${1:-python}" == python ]]; then
  build_python >&2
  # tfx-bsl has no build for a later Python.
  create_conda_environment "$PWD/build/venv-tfx" python=3.13 pip
  build/venv-tfx/bin/pip install -q --disable-pip-version-check -r benchmarks/requirements-tfx.txt >&2
  for who in tenwire:tensorflow tensorflow:tensorflow tfrecord:tensorflow tfx:tfx; do
    PYTHONPATH=$PWD/build/release/python "build/venv-${who#*:}/bin/python" benchmarks/python_bench.py \
      "${who%:*}" "$results" >&2
  done
fi

if [[ "${1:-portable}" == portable ]]; then
  # shellcheck source=scripts/portable.sh
  source scripts/portable.sh
  build_portable linux-x86_64 bench >&2
  configure_with_peers bench >&2
  cmake --build --preset bench --target tenwire_bench >&2
  # They take turns, so that a slow minute of the machine falls on both.
  for round in 1 2 3 4 5; do
    for build in native:build/bench portable:build/portable/linux-x86_64/tenwire; do
      "${build#*:}/benchmarks/tenwire_bench" --benchmark_min_time=0.1 --benchmark_filter=-Sweep \
        "--benchmark_out=$results/${build%:*}-$round.json" >&2
    done
  done
fi

build/venv-tensorflow/bin/python benchmarks/report.py "$results"
