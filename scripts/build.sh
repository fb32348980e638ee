#!/usr/bin/env bash
# Builds the library and the tool in build/release, and the jar in java/tenwire/target.
# Installs the system packages that are missing, after naming them. Arguments go to CMake.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_dependencies
configure_preset release "$@"
cmake --build --preset release --target tenwire_tool tenwire_jni
run_maven -q package -Dmaven.test.skip
echo "Built build/release/tenwire and $tenwire_jar"
