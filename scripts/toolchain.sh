# The required tool versions and their checks. common.sh sources this file.
# shellcheck shell=bash

declare -A required_versions=([g++]=16 [cmake]=4.4 [javac]=25 [mvn]=3.10)
# shellcheck disable=SC2034 # Used by the scripts that source this file.
build_tools=(g++ cmake javac mvn)
default_python=$(<.python-version)
python_versions=("$default_python" 3.15)
for python_version in "${python_versions[@]}"; do required_versions[python$python_version]=$python_version; done

# scripts/install_toolchain.sh installs here.
toolchain_directory=$PWD/build/toolchain
[[ ! -f $toolchain_directory/activate ]] || {
  # shellcheck source=/dev/null
  source "$toolchain_directory/activate"
}

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Prints the path of the interpreter of a Python version. PYENV_VERSION overrides .python-version.
find_python() {
  PYENV_VERSION=$1 "python$1" -c 'import ensurepip, sys; print(sys.executable)' 2>/dev/null
}

# Prints the version of a key of required_versions, or nothing if that tool is not installed.
get_tool_version() {
  case $1 in
  g++) "${CXX:-c++}" -dumpversion ;;
  python*) "$(find_python "${1#python}")" --version ;;
  *) "$1" --version ;;
  esac 2>/dev/null | grep -oE -m1 '[0-9]+(\.[0-9]+)*' | head -n 1 || true
}

# Succeeds if the version in the second argument is sufficient for the tool in the first.
is_supported_version() {
  [[ -n $2 ]] && printf '%s\n' "${required_versions[$1]}" "$2" | sort -V -C
}

# Fails, listing each of the named tools that is missing or too old.
require_tools() {
  local tool version problems=()
  for tool in "$@"; do
    [[ " ${TENWIRE_CHECKED_TOOLS:-} " != *" $tool "* ]] || continue
    version=$(get_tool_version "$tool")
    if is_supported_version "$tool" "$version"; then
      export TENWIRE_CHECKED_TOOLS+=" $tool" # Child scripts skip the check.
    else
      problems+=("  ${tool%%[0-9]*} ${required_versions[$tool]} (found ${version:-none})")
    fi
  done
  ((${#problems[@]} == 0)) || fail "Tenwire requires these tools:" "${problems[@]}" \
    "Put them on the PATH, or run scripts/install_toolchain.sh, which installs them in build/toolchain."
}

require_micromamba() {
  command -v micromamba >/dev/null || fail "This requires micromamba, a single executable, on the PATH." \
    "See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
}

# Creates an environment of conda-forge's packages, or recreates it if the arguments have changed.
# Arguments: an absolute directory, then those of `micromamba create`.
create_conda_environment() {
  [[ $(cat "$1/arguments" 2>/dev/null) != "${*:2}" ]] || return 0
  require_micromamba
  rm -rf "$1"
  micromamba create -q -y -p "$1" -c conda-forge "${@:2}" >&2
  echo "${*:2}" >"$1/arguments"
}
