#!/usr/bin/env bash
# Builds the release into dist/: the jar with its POM, sources and Javadoc, the jar for Spark, a wheel
# for each supported Python, and an archive of the tool for each platform. Requires Debian 12 on x86-64.
# The argument `jar` omits the archives, and a platform such as `linux-x86_64` omits the other ones.

# shellcheck source=scripts/portable.sh
source "$(dirname "$0")/portable.sh"

archive_platform=${1:-all}
[[ " all jar ${platforms[*]} " == *" $archive_platform "* ]] ||
  fail "Usage: scripts/package.sh [jar | PLATFORM], where PLATFORM is one of: ${platforms[*]}"
require_tools cmake javac mvn "${python_versions[@]/#/python}"

notice() {
  printf '\n======== %s ========\n\n' "$1"
  cat "$2"
}

library_notices() {
  echo "The native code here includes the following works of others."
  notice Abseil "$portable/sources/abseil/LICENSE"
  notice ISA-L "$portable/sources/isal/LICENSE"
  notice zlib "$portable/sources/zlib/LICENSE"
  notice "LLVM's libc++" "$(get_zig_directory)/lib/libcxx/LICENSE.TXT"
  notice "LLVM's libc++abi" "$(get_zig_directory)/lib/libcxxabi/LICENSE.TXT"
  notice "LLVM's libunwind" "$(get_zig_directory)/lib/libunwind/LICENSE.TXT"
  notice "Zig's compiler runtime" "$(get_zig_directory)/LICENSE"
  notice "MinGW-w64's runtime (on Windows)" "$(get_zig_directory)/lib/libc/mingw/COPYING"
}

tool_notices() {
  library_notices
  notice CLI11 "$portable/sources/cli11/LICENSE"
  notice libzip "$portable/sources/libzip/LICENSE"
  notice "Protocol Buffers" "$portable/sources/protobuf/LICENSE"
  notice simdjson "$portable/sources/simdjson/LICENSE"
  notice "libcsv (its source is in the directory libcsv; docs/install.md tells how to link another)" \
    "$portable/sources/libcsv/COPYING.LESSER"
}

archive_tool() {
  local name=tenwire-$tenwire_version-$1
  local directory=$portable/archives/$name
  build_portable "$1" tool
  mkdir -p "$directory/libcsv"
  cp -r README.md docs "$directory"
  cp "$portable"/sources/libcsv/{csv.h,libcsv.c} "$directory/libcsv"
  tool_notices >"$directory/THIRD-PARTY-NOTICES.txt"
  if [[ $1 == windows-* ]]; then
    cp "$portable/$1/tenwire/tenwire.exe" "$directory"
    cmake -E chdir "$portable/archives" cmake -E tar cf "$PWD/dist/$name.zip" --format=zip "$name"
  else
    cp "$portable/$1/tenwire/tenwire" "$directory"
    tar -C "$portable/archives" --owner=0 --group=0 -czf "dist/$name.tar.gz" "$name"
  fi
}

# The argument is a version of Python.
build_wheel() {
  local venv=$portable/venv-python$1 abi=cp${1/./} notices=$portable/THIRD-PARTY-NOTICES.txt module
  build_portable linux-x86_64 "python$1"
  {
    library_notices
    notice nanobind "$venv"/lib/*/site-packages/nanobind-*/licenses/LICENSE
    notice "robin-map, in nanobind" \
      <(sed '/\*\//q' "$venv"/lib/*/site-packages/nanobind/ext/robin_map/include/tsl/robin_map.h)
  } >"$notices"
  module=$(echo "$portable"/linux-x86_64/tenwire/python/tenwire/_core.cpython-"${1/./}"-*.so)
  "$venv/bin/pip" wheel -q --disable-pip-version-check --no-deps --no-build-isolation -w dist . \
    --config-settings={wheel.cmake=false,wheel.platlib=true,"wheel.tags=$abi-$abi-manylinux2014_x86_64"} \
    --config-settings="wheel.force-include.$module=tenwire/${module##*/}" \
    --config-settings="wheel.force-include.$notices=tenwire/${notices##*/}"
}

rm -rf dist "$portable"/{archives,java,resources}
mkdir -p dist "$portable/resources/META-INF"
for platform in "${platforms[@]}"; do
  build_portable "$platform" jni
  (cd "$portable/$platform/tenwire/jni/resources" &&
    find . \( -name '*.so' -o -name '*.dll' \) -exec cp --parents {} "$portable/resources" \;)
  if [[ $archive_platform == all || $archive_platform == "$platform" ]]; then archive_tool "$platform"; fi
done

for python_version in "${python_versions[@]}"; do build_wheel "$python_version"; done

library_notices >"$portable/resources/META-INF/THIRD-PARTY-NOTICES.txt"
run_maven -q -Prelease,spark package -DskipTests
cp "$portable/java/tenwire-$tenwire_version"{.jar,.pom,-sources.jar,-javadoc.jar} dist
cp "$portable/java/spark/tenwire-spark-$tenwire_version"{.jar,.pom} dist
(cd dist && sha256sum tenwire-* >SHA256SUMS)
ls -l dist
