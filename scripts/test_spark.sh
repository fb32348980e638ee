#!/usr/bin/env bash
# Builds the Spark data source, and tests it on a cluster of two executors on this machine.
# The first argument is the version of Spark (default: the one compiled against), and the others go to pytest.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

require_tools "${build_tools[@]}" "python$default_python"
scripts/build.sh
run_maven -q -Pspark package -Dmaven.test.skip
install_spark "${1:-}"
PYTHONPATH=${spark_home%/*} SPARK_HOME=$spark_home \
  TENWIRE_PUBLIC_FILES=${TENWIRE_PUBLIC_FILES:-../shared/public} \
  build/venv-tensorflow/bin/pytest tests/spark "${@:2}"
