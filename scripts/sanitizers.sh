# Builds and runs the tests under the sanitizers.
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The argument is the target to build.
build_asan() {
  install_build_dependencies
  install_clang
  create_test_venv
  configure_preset asan "${python_cmake_options[@]}"
  cmake --build --preset asan --target "$1"
}

build_tsan() {
  install_build_dependencies
  install_clang
  configure_preset tsan
  cmake --build --preset tsan
}

# Writes the launcher build/asan/bin/NAME, which runs a program that is not instrumented with the
# runtime of the sanitizers, so that it can load an instrumented module. Arguments: NAME and the program.
write_asan_launcher() {
  mkdir -p build/asan/bin
  # The runtime must find libstdc++'s __cxa_throw at startup. The JVM handles SIGSEGV itself. Neither
  # host frees its memory at exit, so the soak tests of the release build check for leaks.
  cat >"build/asan/bin/$1" <<END
#!/bin/sh
export LD_PRELOAD='$(clang++-22 -print-file-name="libclang_rt.asan-$(uname -m).so"):$(g++ -print-file-name=libstdc++.so.6)'
export ASAN_OPTIONS=detect_leaks=0:handle_segv=0:allocator_may_return_null=1 PYTHONMALLOC=malloc
exec '$2' "\$@"
END
  chmod +x "build/asan/bin/$1"
}

# Fails unless the shared library in the argument is instrumented by AddressSanitizer.
check_instrumented() {
  nm -D --undefined-only "$1" | grep __asan_report_load >/dev/null || fail "$1 is not instrumented."
}

test_jni_with_asan() {
  write_asan_launcher java "$(command -v java)"
  run_java_tests asan "-Djvm=$PWD/build/asan/bin/java" '-Dtest=!SoakTest'
  check_instrumented build/asan/java/classes/io/tenwire/native/*/libtenwire_jni.so
}

test_python_with_asan() {
  write_asan_launcher python "$PWD/build/venv/bin/python"
  check_instrumented build/asan/python/tenwire/_core.*.so
  TENWIRE_BUILD=build/asan build/asan/bin/python -m pytest -o "pythonpath=. build/asan/python" --capture=sys \
    -m "not capped" --ignore tests/python/test_soak.py tests/python
}
