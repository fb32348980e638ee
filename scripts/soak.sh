#!/usr/bin/env bash
# Runs the long soak, then its first loop through TensorFlow Java up to a memory cap, and draws
# docs/soak.svg. Needs 16 GiB of memory, and 6 GiB in /tmp.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

results=build/soak
mkdir -p "$results"
cap_mib=12000
heap=(-Xms2g -Xmx2g -XX:+AlwaysPreTouch --enable-native-access=ALL-UNNAMED)
peer_loop=java/benchmarks/src/main/java/io/tenwire/benchmarks/ConcreteFunctionLoop.java

scripts/build.sh
create_tensorflow_venv
run_maven -q -Pbenchmarks package -DskipTests
mvn -B -q -f java/benchmarks/tensorflow-0.4.2.xml dependency:build-classpath \
  "-Dmdep.outputFile=$PWD/$results/classpath-0.4.2"
cp java/benchmarks/target/classpath "$results/classpath-1.1.0"

java "${heap[@]}" -cp "$tenwire_jar:java/tenwire/target/test-classes" io.tenwire.Soak 100 5000000 \
  >"$results/tenwire.csv"
for version in 0.4.2 1.1.0; do
  # Its own guard would throw an OutOfMemoryError before the cap.
  java "${heap[@]}" -Dorg.bytedeco.javacpp.maxPhysicalBytes=0 \
    -cp "$(<"$results/classpath-$version")" "$peer_loop" "$cap_mib" \
    >"$results/tensorflow-$version.csv"
done

build/venv-tensorflow/bin/python benchmarks/plot_soak.py "$results" docs/soak.svg
