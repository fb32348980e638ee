#!/usr/bin/env bash
# Builds Tenwire and runs the tests of the library, the jar, the tool, the Python package and the docs.
# Arguments go to CMake.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

require_tools "${build_tools[@]}" "python$default_python"
install_build_dependencies
create_test_venv
configure_preset release "${python_cmake_options[@]}" "$@"
cmake --build --preset release
scripts/build.sh

ctest --preset release --parallel 2
run_java_tests release
build/venv/bin/pytest
