#!/usr/bin/env bash
# Builds Tenwire and runs the founding job: 512x512x512 float tensors from Java to a TFRecord file.
# Optional arguments: the number of tensors (4), and a directory for the file, which is removed again.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

scripts/build.sh
# The heap is fixed and touched in advance, so any growth of resident memory would be native.
java -Xms2g -Xmx2g -XX:+AlwaysPreTouch --enable-native-access=ALL-UNNAMED -cp "$tenwire_jar" \
  examples/java/FoundingJob.java "$@"
