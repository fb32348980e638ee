# Builds with cmake/portable, in build/portable.
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

portable=$PWD/build/portable
# shellcheck disable=SC2034 # Used by the scripts that source this file.
platforms=(linux-x86_64 linux-aarch64 windows-x86_64)

install_cross_tools() {
  command -v ninja >/dev/null || install_missing_packages ninja-build
  install_missing_packages dpkg-dev gcc-aarch64-linux-gnu linux-libc-dev-arm64-cross make nasm protobuf-compiler
}

install_release_test_tools() {
  install_clang
  install_missing_packages binutils git qemu-user wine wine64
}

# Runs apt-get on the packages and sources of a Debian release, from this system's mirror. It has
# its own package lists, so it needs no root and changes nothing.
# Arguments: the release's codename, an architecture, then those of apt-get.
run_isolated_apt() {
  local state=$portable/apt-$1-$2
  local options=(-qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state"
    -o Dir::State::status=/dev/null -o "APT::Sandbox::User=$(id -un)")
  if [[ -z $(find "$state/updated" -mmin -60 2>/dev/null) ]]; then
    mkdir -p "$state/lists/partial"
    # shellcheck disable=SC2016 # apt expands these variables.
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) main' 'Identifier: Packages' |
      sed -nE "s/^(\S+) bookworm(-security)? main$/deb \1 $1\2 main\ndeb-src \1 $1\2 main/p" |
      sort -u >"$state/sources.list"
    [[ -s "$state/sources.list" ]] ||
      fail "The portable build downloads from a mirror of Debian 12, but apt lists none on this system."
    apt-get "${options[@]}" update
    touch "$state/updated"
  fi
  apt-get "${options[@]}" "${@:3}"
}

# Unpacks each of Debian 12's source packages, with its patches, as sources/NAME.
download_sources() {
  local name
  for name in "$@"; do
    [[ -d "$portable/sources/$name" ]] && continue
    rm -rf "$portable/download"
    mkdir -p "$portable/download" "$portable/sources"
    (cd "$portable/download" && run_isolated_apt bookworm amd64 source "$name" >/dev/null)
    mv "$portable"/download/*/ "$portable/sources/$name"
  done
}

get_zig_directory() {
  echo "$portable"/venv-zig/lib/python*/site-packages/ziglang
}

# Arguments: a platform, and any of `jni`, `tool`, `test`, `bench` and one `pythonVERSION`.
build_portable() {
  local platform=$1 part targets=() options=()
  require_tools cmake javac
  install_cross_tools
  create_venv portable/venv-zig "$default_python" cmake/portable/requirements-zig.txt
  download_sources abseil isal zlib
  for part in "${@:2}"; do
    targets+=("tenwire_${part%%[0-9]*}")
    case $part in
    python*)
      create_venv "portable/venv-$part" "${part#python}" cmake/portable/requirements-python.txt
      options+=(-U '*Python_*' -U '*nanobind_DIR' -U 'NB_*' -DTENWIRE_BUILD_PYTHON=ON
        "-DPython_EXECUTABLE=$portable/venv-$part/bin/python")
      ;;
    tool) options+=(-DTENWIRE_BUILD_TOOL=ON) && download_sources cli11 libcsv libzip protobuf simdjson ;;
    test) options+=(-DTENWIRE_BUILD_TESTS=ON) && download_sources googletest protobuf ;;
    bench) options+=(-DTENWIRE_BUILD_BENCHMARKS=ON) && download_sources benchmark protobuf ;;
    esac
  done
  # Zig caches its results itself.
  env -u CMAKE_C_COMPILER_LAUNCHER -u CMAKE_CXX_COMPILER_LAUNCHER \
    cmake -S cmake/portable -B "$portable/$platform" -G Ninja --log-level=WARNING \
    --toolchain "$PWD/cmake/portable/zig.cmake" -DCMAKE_BUILD_TYPE=Release "${options[@]}" \
    "-DTENWIRE_PLATFORM=$platform" "-DTENWIRE_ZIG=$(get_zig_directory)/zig" "-DTENWIRE_SOURCES=$portable/sources"
  cmake --build "$portable/$platform" --parallel "$(nproc)" --target "${targets[@]}"
}
