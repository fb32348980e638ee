# The formatters and linters. Functions that take FILES accept files of any type, and check those
# that they understand.
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Prints each of the further arguments that matches the regular expression in the first.
filter_paths() {
  printf '%s\n' "${@:2}" | grep -E "$1" || true
}

# Succeeds if any of the further arguments matches the regular expression in the first.
any_path_matches() {
  [[ -n $(filter_paths "$@") ]]
}

# Prints the files of the working tree that git does not ignore.
list_source_files() {
  git -c core.quotePath=false ls-files --cached --others --exclude-standard |
    grep -vxFf <(git -c core.quotePath=false ls-files --deleted)
}

install_linters() {
  install_missing_packages clang-format-22 shellcheck
  create_test_venv
}

# Arguments: FILES.
format_files() {
  filter_paths '\.(cc|h)$' "$@" | xargs -r -d '\n' clang-format-22 -i
  filter_paths '\.pyi?$' "$@" | xargs -r -d '\n' build/venv/bin/ruff format -q
  if any_path_matches '\.java$' "$@"; then run_maven -q -N spotless:apply; fi
}

# Arguments: FILES.
check_format() {
  filter_paths '\.(cc|h)$' "$@" | xargs -r -d '\n' clang-format-22 --dry-run --Werror
  filter_paths '\.pyi?$' "$@" | xargs -r -d '\n' build/venv/bin/ruff format --check
  if any_path_matches '\.java$' "$@"; then run_maven -q -N spotless:check; fi
}

# Arguments: FILES.
lint_shell_and_python() {
  filter_paths '\.sh$|^\.ci/run$' "$@" | xargs -r -d '\n' shellcheck --external-sources
  filter_paths '\.pyi?$' "$@" | xargs -r -d '\n' build/venv/bin/ruff check
  local typed=(benchmarks examples/python python/tenwire tests/corpus/generator)
  if any_path_matches "^($(IFS='|' && echo "${typed[*]}"))/.*\.pyi?$" "$@"; then
    build/venv/bin/mypy "${typed[@]}"
  fi
}

# Runs Javadoc, and javac with -Xlint:all -Werror. Arguments: FILES.
lint_java() {
  any_path_matches '\.java$|pom\.xml$' "$@" || return 0
  local profiles=()
  if any_path_matches '^java/(benchmarks|tenwire-spark)/' "$@"; then profiles+=(-Pspark); fi
  if any_path_matches '^java/benchmarks/' "$@"; then profiles+=(-Pbenchmarks); fi
  run_maven -q "${profiles[@]}" test-compile
  if any_path_matches '^java/tenwire/src/main/' "$@"; then run_maven -q -pl tenwire javadoc:javadoc; fi
  # tests/release compiles its own programs with the same flags.
  filter_paths '^(examples/java|tests/(live|system))/.*\.java$' "$@" | xargs -r -d '\n' \
    javac -Xlint:all -Werror -cp java/tenwire/target/classes -sourcepath tests/live -d build/loose-java
}

install_clang_tidy() {
  install_build_dependencies
  install_clang
  install_missing_packages clang-tidy-22 libbenchmark-dev g++-mingw-w64-x86-64-posix
  create_test_venv
}

# Runs clang-tidy with the arguments on each file that standard input names.
run_clang_tidy() {
  xargs -r -d '\n' -I {} -P "$(nproc)" clang-tidy-22 --quiet {} "$@" 2>&1 |
    sed '/^[0-9]* warnings* generated\.$/d'
}

# Arguments: FILES. MinGW's headers of GCC 12 suffice for these sources.
tidy_windows_files() {
  filter_paths '_windows\.cc$' "$@" | run_clang_tidy -- -std=c++23 --no-default-config \
    --target=x86_64-w64-mingw32 -DNOMINMAX -DWIN32_LEAN_AND_MEAN -Iinclude -Isrc -Itools -idirafter /usr/include
}

# Checks each C++ source on its own, and a header through a source that includes it. Arguments: FILES.
tidy_files() {
  any_path_matches '\.(cc|h)$' "$@" || return 0
  install_clang_tidy
  local file sources=() configure=configure_preset
  for file in "$@"; do
    if [[ $file == *.cc ]]; then
      sources+=("$file")
    elif [[ $file == *.h ]]; then
      # Prefer the header's own source.
      sources+=("$(git grep -lE --untracked "^#include \"(.*/)?${file##*/}\"" -- '*.cc' ':!*_windows.cc' |
        awk -v own="/$(basename "$file" .h).cc" 'NR == 1 || (index($0, own) && !found++) { name = $0 } END { print name }')")
    fi
  done
  if any_path_matches '^benchmarks/tensorflow_' "${sources[@]}"; then configure=configure_with_peers; fi
  "$configure" lint-files "${python_cmake_options[@]}" >/dev/null
  cmake --build build/lint-files --target tenwire_oracle_sources >/dev/null
  mapfile -t sources < <(filter_paths '\.cc$' "${sources[@]}" | sed '/_windows\.cc$/d' | sort -u)
  # The Python module is always one unity source.
  filter_paths '^(src|jni|python|tools)/' "${sources[@]}" |
    sed "s|^python/.*|$(echo build/lint-files/python/CMakeFiles/tenwire_python.dir/Unity/*.cxx)|" | sort -u |
    run_clang_tidy -p build/lint-files --config-file=.clang-tidy
  filter_paths '^(benchmarks|examples|tests)/' "${sources[@]}" |
    run_clang_tidy -p build/lint-files --config-file=tests/.clang-tidy
  tidy_windows_files "$@"
}

# Checks all C++ sources, as unity builds: that parses the headers once for each directory.
tidy_all() {
  install_clang_tidy
  configure_with_peers lint "${python_cmake_options[@]}" >/dev/null
  cmake --build build/lint --target tenwire_oracle_sources >/dev/null
  local sources
  mapfile -t sources < <(sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build/lint/compile_commands.json)
  # The unity sources are in the build directory, where clang-tidy would find no configuration.
  filter_paths '/lint/(src|jni|python|tools)/CMakeFiles/tenwire' "${sources[@]}" |
    run_clang_tidy -p build/lint --config-file=.clang-tidy
  filter_paths '/lint/(tests|benchmarks)/' "${sources[@]}" |
    run_clang_tidy -p build/lint --config-file=tests/.clang-tidy
  mapfile -t sources < <(list_source_files)
  tidy_windows_files "${sources[@]}"
}

# Runs every linter other than clang-tidy on all files.
lint_all() {
  local files
  mapfile -t files < <(list_source_files)
  require_tools javac mvn
  install_linters
  check_format "${files[@]}"
  lint_shell_and_python "${files[@]}"
  lint_java "${files[@]}"
}
