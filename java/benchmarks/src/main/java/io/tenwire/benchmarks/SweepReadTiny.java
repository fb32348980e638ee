package io.tenwire.benchmarks;

import io.tenwire.RecordReader;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** Lists and reads the sweep's tiny files. The peer is the JDK alone. */
public class SweepReadTiny extends Workload {
  @Benchmark
  public void tenwire(Blackhole sink) throws IOException {
    try (RecordReader reader = RecordReader.open(sweepPath("tiny").resolve("*"))) {
      reader.forEach(sink::consume);
    }
  }

  @Benchmark
  public void jdk(Blackhole sink) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(sweepPath("tiny"))) {
      for (Path file : files) {
        SweepReadMixed.readWithJdk(file, 8192, sink::consume);
      }
    }
  }
}
