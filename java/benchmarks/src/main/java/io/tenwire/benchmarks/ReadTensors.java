package io.tenwire.benchmarks;

import io.tenwire.RecordReader;
import io.tenwire.RecordWriter;
import io.tenwire.Tensor;
import io.tenwire.WriteOptions;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** A file of small tensors to a float[] each. */
@OperationsPerInvocation(WriteTensors.RECORDS)
public class ReadTensors extends Workload {
  @Param({"64", "4096"})
  int bytes;

  private Path path;

  @Setup
  public void writeFile() throws IOException {
    path = Files.createTempFile("tenwire-bench-", "");
    try (RecordWriter writer =
        RecordWriter.create(path, WriteOptions.DEFAULT.withOverwrite(true))) {
      for (int i = 0; i < WriteTensors.RECORDS; i++) {
        writer.write(Tensor.of(randomFloats(bytes)));
      }
      writer.commit();
    }
  }

  @TearDown
  public void removeFile() throws IOException {
    Files.delete(path);
  }

  @Benchmark
  public void tenwire(Blackhole results) throws IOException {
    try (RecordReader reader = RecordReader.open(path)) {
      for (byte[] record : reader) {
        results.consume(Tensor.parse(record).toFloatArray());
      }
    }
  }

  @Benchmark
  public void protobuf(Blackhole results) throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(path), 256 << 10))) {
      for (int i = 0; i < WriteTensors.RECORDS; i++) {
        results.consume(Protobuf.floats(Protobuf.read(in)));
      }
    }
  }
}
