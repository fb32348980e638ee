#!/usr/bin/env bash
# Formats, lints and tests the files that differ from a revision (default: HEAD), with the unoptimized
# build in build/debug. It runs the tests of the changed directories; `.ci/run` runs all of them.

# shellcheck source=scripts/linters.sh
source "$(dirname "$0")/linters.sh"

revision=${1:-HEAD}
if (($# > 1)) || ! git rev-parse -q --verify "$revision^{commit}" >/dev/null; then
  fail "Usage: scripts/check.sh [REVISION]"
fi
# A deleted file selects tests too, but only the existing ones are linted.
mapfile -t changed < <(git -c core.quotePath=false diff --name-only --no-renames "$revision" -- &&
  git -c core.quotePath=false ls-files --others --exclude-standard)
if ((${#changed[@]} == 0)); then
  echo "No file differs from $revision."
  exit
fi
mapfile -t existing < <(list_source_files | grep -xFf <(printf '%s\n' "${changed[@]}"))

has_changed() { any_path_matches "$1" "${changed[@]}"; }
print_step() { echo "=== $1 (at $SECONDS s)"; }

# Prints a regular expression for the C++ tests to run. tests/DIRECTORY tests src/DIRECTORY, and a
# change to a public header, to shared test code or to the build runs all of them.
select_cpp_tests() {
  if has_changed '^(include/|cmake/[^/]*$|tests/(corpus|oracle)/|tests/support/.*\.(cc|h)$|(src/|tests/)?CMake)'; then
    echo .
    return
  fi
  filter_paths '^(src|tests)/[^/]+/.*\.(cc|h)$' "${changed[@]}" | cut -d/ -f2 | sort -u | while read -r directory; do
    sed -nE 's/^TEST(_[FP])?\((\w+),.*/\2/p' "tests/$directory"/*_test.cc 2>/dev/null || true
  done | sort -u | paste -sd'|' | sed -E 's/.+/(^|\/)(&)\\./'
}

cpp_tests=$(select_cpp_tests)
python_tests=() targets=() java_tests=
if has_changed '^(python/|tests/support/.*\.py$)'; then python_tests+=(tests/python); fi
if has_changed '^(tools/|tests/support/.*\.py$)'; then python_tests+=(tests/tool); fi
if has_changed '^(src/(record|loader)|tests/compatibility)/'; then python_tests+=(tests/compatibility); fi
mapfile -tO "${#python_tests[@]}" python_tests < <(filter_paths '^tests/(docs|python|tool)/test_.*\.py$' "${existing[@]}")
if has_changed '^examples/(cpp|java)/'; then python_tests+=(tests/docs); fi
mapfile -t pages < <(filter_paths '^(docs/[^/]*|README|CONTRIBUTING)\.md$' "${existing[@]}" | sed 's|.*/||')
if has_changed '^(jni/|java/pom\.xml|java/tenwire/(pom\.xml|src/main/))'; then
  java_tests='!SoakTest'
elif has_changed '^java/tenwire/src/test/'; then
  java_tests=$(filter_paths '^java/tenwire/src/test/' "${existing[@]}" | sed -E '/Test\.java$/!s/.*/*Test/; s|.*/||' | paste -sd,)
fi
[[ -z $cpp_tests ]] || targets+=(tenwire_test)
[[ -z $java_tests ]] || targets+=(tenwire_jni)
if ((${#python_tests[@]} + ${#pages[@]})); then targets+=(tenwire_jni tenwire_python tenwire_tool); fi

require_tools "${build_tools[@]}" "python$default_python"
install_missing_packages ccache
enable_ccache
install_linters

print_step "Formatting and linting"
format_files "${existing[@]}"
lint_shell_and_python "${existing[@]}"
lint_java "${existing[@]}"
# clang-tidy uses one core for each file, so the build and the tests run meanwhile.
tidy_files "${existing[@]}" >build/tidy.log 2>&1 &
tidy_process=$!
trap 'pkill -P "$tidy_process" || true' EXIT

if ((${#targets[@]})); then
  print_step "Building"
  install_build_dependencies
  [[ -f build/debug/build.ninja ]] || configure_preset debug "${python_cmake_options[@]}"
  cmake --build --preset debug --target "${targets[@]}"
fi
export TENWIRE_BUILD=build/debug
pytest=(build/venv/bin/pytest -o "pythonpath=. build/debug/python" --ignore tests/python/test_soak.py)

if [[ -n $cpp_tests ]]; then
  print_step "C++ tests"
  ctest --preset debug --parallel "$(nproc)" --tests-regex "$cpp_tests" --progress | grep -vE '^ *Start|Passed'
fi
if [[ -n $java_tests ]]; then
  print_step "Java tests"
  run_java_tests debug -q "-Dtest=$java_tests"
fi
if ((${#pages[@]})) || [[ ${python_tests[*]} == *tests/docs* ]]; then
  run_maven_for_preset debug -q package -Dmaven.test.skip
  export TENWIRE_JAR=build/debug/java/${tenwire_jar##*/}
fi
if ((${#python_tests[@]})); then
  print_step "Python tests"
  "${pytest[@]}" "${python_tests[@]}"
fi
if ((${#pages[@]})); then
  print_step "Examples in the docs"
  "${pytest[@]}" tests/docs -k "$(printf '%s\n' "${pages[@]}" | paste -sd' ' | sed 's/ / or /g')"
fi

print_step "clang-tidy"
wait "$tidy_process" || fail "$(<build/tidy.log)"
trap - EXIT

for step in spark:'^(java/tenwire-spark|tests/spark)/|^docs/spark' tensorflow:'^tests/(live|system)/' \
  pytorch:'^(tests/pytorch|examples/python)/' asan:'^tests/fuzz/' release:'^(cmake/portable|tests/release)/'; do
  if has_changed "${step#*:}"; then echo "Not run here: the slower tests of \`.ci/run ${step%%:*}\`."; fi
done
print_step "Passed"
