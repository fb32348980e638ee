# Functions that the scripts share. Sourcing this file changes to the root of the repository.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/toolchain.sh
source scripts/toolchain.sh

tenwire_version=$(sed -n 's/^-Drevision=//p' .mvn/maven.config)
# shellcheck disable=SC2034 # Used by the scripts that source this file.
tenwire_jar=java/tenwire/target/tenwire-$tenwire_version.jar
python_cmake_options=(-DTENWIRE_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$PWD/build/venv/bin/python")

# Makes new build directories use ccache, if it is installed.
enable_ccache() {
  command -v ccache >/dev/null || return 0
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
}
enable_ccache
# BASEDIR lets clones share results, DEPEND avoids a preprocessor run on each miss, and SLOPPINESS
# is required for precompiled headers. The compiler can be a wrapper script, so ask for its version.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 CCACHE_COMPILERCHECK='%compiler% --version'
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# Installs each of the named Debian packages that is not installed.
install_missing_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not a Debian system; assuming the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "That requires root or sudo. Install the packages, and try again."
    as_root=(sudo)
  fi
  mkdir -p build
  (
    flock 9 # CI runs steps concurrently.
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  ) 9>build/apt.lock
}

install_build_dependencies() {
  require_tools "${build_tools[@]}"
  command -v ninja >/dev/null || install_missing_packages ninja-build
  install_missing_packages libabsl-dev libisal-dev zlib1g-dev libcli11-dev libcsv-dev libsimdjson-dev \
    libzip-dev libgmock-dev libgtest-dev libprotobuf-dev protobuf-compiler
}

install_clang() {
  install_missing_packages clang-22 libclang-rt-22-dev llvm-22
}

# Creates the virtual environment build/NAME, or recreates it if its inputs have changed.
# Arguments: NAME, a Python version, a requirements file, and the files that it includes.
create_venv() {
  local directory=build/$1 python inputs
  require_tools "python$2"
  python=$(find_python "$2")
  inputs=$("$python" -VV && cat "${@:3}")
  mkdir -p "$directory"
  (
    flock 9
    [[ $(cat "$directory/inputs" 2>/dev/null) != "$inputs" ]] || exit 0
    "$python" -m venv --clear "$directory"
    "$directory/bin/pip" install -q --disable-pip-version-check -r "$3"
    echo "$inputs" >"$directory/inputs"
  ) 9>"$directory.lock"
}

# build/venv has the newest NumPy, the test dependencies and the Python linters.
create_test_venv() {
  create_venv venv "$default_python" tests/requirements-lint.txt tests/requirements.txt
}

create_tensorflow_venv() {
  create_venv venv-tensorflow "$default_python" tests/requirements{-tensorflow,}.txt
  # It depends on the GPU build of TensorFlow, but its messages work with the CPU build.
  build/venv-tensorflow/bin/pip install -q --disable-pip-version-check --no-deps \
    tensorflow-serving-api==2.22.0
}

# Installs PySpark, and sets spark_home. The argument is its version; if empty, that of java/pom.xml.
install_spark() {
  local spark_version=${1:-$(sed -n 's|.*<spark.version>\(.*\)<.*|\1|p' java/pom.xml)}
  spark_home=$PWD/build/spark-$spark_version/pyspark
  create_tensorflow_venv
  [[ -d $spark_home ]] ||
    build/venv-tensorflow/bin/pip install -q --disable-pip-version-check --no-compile \
      --target "${spark_home%/*}" "pyspark==$spark_version"
}

# Configures a CMake preset. Further arguments go to CMake.
configure_preset() {
  cmake --preset "$1" --log-level=WARNING "${@:2}"
}

# Builds the Python package as build/release/python/tenwire. Requires scripts/build.sh first.
build_python() {
  create_test_venv
  configure_preset release "${python_cmake_options[@]}" >/dev/null
  cmake --build --preset release --target tenwire_python
}

# Configures a preset that has the benchmarks and their peers. Further arguments go to CMake.
configure_with_peers() {
  install_missing_packages libbenchmark-dev
  create_tensorflow_venv
  local packages
  packages=$(build/venv-tensorflow/bin/python -c 'import site; print(site.getsitepackages()[0])')
  configure_preset "$1" "-DTENWIRE_TENSORFLOW_DIR=$packages/tensorflow" "${@:2}"
}

run_maven() {
  mvn -B --no-transfer-progress -Dstyle.color=never -f java/pom.xml "$@"
}

# Runs Maven on the jar alone, with the native library of a preset other than `release`, and with
# its output in build/PRESET/java. Arguments: the preset, then those of Maven.
run_maven_for_preset() {
  run_maven -pl tenwire "-Dtenwire.natives=$PWD/build/$1/jni/resources" "-Dtenwire.build=$PWD/build/$1/java" "${@:2}"
}

# Runs the Java tests, and fails on a warning of -Xcheck:jni, which Surefire only saves to a file.
# Arguments: the preset of the native library, then options of Maven.
run_java_tests() {
  local reports=build/$1/java/surefire-reports maven=(run_maven_for_preset "$1")
  [[ $1 != release ]] || reports=java/tenwire/target/surefire-reports maven=(run_maven)
  rm -rf "$reports"
  "${maven[@]}" test "${@:2}"
  if grep -rs -A3 --include='*.dumpstream' WARNING "$reports"; then
    fail "The JVM found a misuse of JNI."
  fi
}
