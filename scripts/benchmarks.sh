# What bench.sh and sweep.sh share. Sourcing it builds Tenwire and empties $results.
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

results=build/results
rm -rf "$results"
mkdir -p "$results"
scripts/build.sh >&2
create_tensorflow_venv >&2

# The argument is a filter of Google Benchmark.
time_cpp() {
  configure_with_peers bench
  cmake --build --preset bench
  local program
  for program in tenwire limit protobuf tensorflow; do
    "build/bench/benchmarks/${program}_bench" --benchmark_min_time=0.1 --benchmark_repetitions=5 \
      "--benchmark_filter=$1" --benchmark_display_aggregates_only "--benchmark_out=$results/$program.json"
  done
}

# The arguments go to JMH.
time_java() {
  run_maven -q -Pbenchmarks package -Dmaven.test.skip
  java -cp "java/benchmarks/target/classes:$(<java/benchmarks/target/classpath)" \
    org.openjdk.jmh.Main -foe true -prof gc -jvmArgsPrepend "-Djava.io.tmpdir=${TMPDIR:-/tmp}" \
    -rf json -rff "$results/jmh.json" "$@"
}

# The argument is `rows` or `sweep`.
time_spark() {
  run_maven -q -Pbenchmarks,spark package -Dmaven.test.skip
  install_spark ""
  local classes=java/benchmarks/target/classes:java/tenwire-spark/target/classes
  SPARK_HOME=$spark_home SPARK_LOCAL_IP=127.0.0.1 "$spark_home/bin/spark-submit" --master 'local[2]' \
    --driver-memory 6g --driver-class-path "$classes:$(<java/benchmarks/target/classpath)" \
    --driver-java-options "-Xms6g -XX:+AlwaysPreTouch -Djava.io.tmpdir=${TMPDIR:-/tmp}" \
    -c spark.ui.enabled=false --class io.tenwire.benchmarks.SparkJobs \
    "java/benchmarks/target/tenwire-benchmarks-$tenwire_version.jar" "$1" "$results/spark.json"
}
