#!/usr/bin/env bash
# Installs in build/toolchain each required tool that is missing or too old, as all are on a stock
# Debian 12. The other scripts use that directory. Requires micromamba.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

maven_version=3.10.3
bin=$toolchain_directory/bin

is_missing() { ! is_supported_version "$1" "$(get_tool_version "$1")"; }

# Arguments: a command name, then the command line that it runs.
write_wrapper() {
  printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$bin/$1"
  chmod +x "$bin/$1"
}

install_gcc() {
  local prefix=$toolchain_directory/gcc name multiarch
  multiarch=$(uname -m)-linux-gnu
  install_missing_packages binutils libc6-dev
  create_conda_environment "$prefix" "gxx=${required_versions[g++]}"
  # Compile against Debian's C library, as Debian's libraries are, and not conda-forge's older one.
  rm -rf "$prefix"/*-conda-linux-gnu/sysroot
  local options=(--sysroot=/ -idirafter "/usr/include/$multiarch" "-B/usr/lib/$multiarch"
    "-Wl,-rpath,$prefix/lib,-rpath-link,/usr/lib/$multiarch")
  for name in cc gcc; do write_wrapper "$name" "$prefix/bin/gcc" "${options[@]}"; done
  for name in c++ g++; do write_wrapper "$name" "$prefix/bin/g++" "${options[@]}"; done
}

install_jdk() {
  create_conda_environment "$toolchain_directory/jdk" "openjdk=${required_versions[javac]}"
  ln -sf "$toolchain_directory"/jdk/lib/jvm/bin/* "$bin"
}

# conda-forge has only an older Maven, which downloads this one from Maven Central.
install_maven() {
  local bootstrap=$toolchain_directory/maven-bootstrap
  create_conda_environment "$bootstrap" --no-deps maven
  (cd / && "$bootstrap/bin/mvn" -B -q dependency:copy "-DoutputDirectory=$bootstrap" \
    "-Dartifact=org.apache.maven:apache-maven:$maven_version:tar.gz:bin")
  tar -C "$toolchain_directory" -xzf "$bootstrap"/apache-maven-*.tar.gz
  rm -rf "$bootstrap"
  ln -sf "$toolchain_directory/apache-maven-$maven_version/bin/mvn" "$bin"
}

require_micromamba
mkdir -p "$bin"
cat >"$toolchain_directory/activate" <<END
# Source this file to use the toolchain in your own shell.
export PATH=$(printf %q "$bin"):\$PATH
if [ -e $(printf %q "$bin/javac") ]; then export JAVA_HOME=$(printf %q "$toolchain_directory/jdk/lib/jvm"); fi
END
export PATH=$bin:$PATH

if is_missing g++; then install_gcc; fi
if is_missing cmake; then
  create_conda_environment "$toolchain_directory/cmake" "cmake>=${required_versions[cmake]}"
  ln -sf "$toolchain_directory"/cmake/bin/{cmake,ctest} "$bin"
fi
if is_missing javac; then install_jdk; fi
# shellcheck source=/dev/null
source "$toolchain_directory/activate"
if is_missing mvn; then install_maven; fi
for version in "${python_versions[@]}"; do
  if is_missing "python$version"; then
    create_conda_environment "$toolchain_directory/python$version" "python=$version"
    write_wrapper "python$version" "$toolchain_directory/python$version/bin/python"
  fi
done

hash -r
require_tools "${!required_versions[@]}"
echo "The toolchain is complete. To use it outside the scripts: source build/toolchain/activate"
