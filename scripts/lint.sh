#!/usr/bin/env bash
# Runs the formatters' checks, the linters and the type checker on all files. With --fix, only formats.

# shellcheck source=scripts/linters.sh
source "$(dirname "$0")/linters.sh"

require_tools "${build_tools[@]}" "python$default_python"
case ${1:-} in
--fix)
  install_linters
  mapfile -t files < <(list_source_files)
  format_files "${files[@]}"
  ;;
"")
  lint_all
  tidy_all
  ;;
*) fail "Usage: scripts/lint.sh [--fix]" ;;
esac
