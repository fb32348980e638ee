package io.tenwire.benchmarks;

import io.tenwire.RecordReader;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** The sweep's records of mixed sizes, each to a new array. The peer is the JDK alone. */
public class SweepReadMixed extends Workload {
  private final ByteBuffer chunk = ByteBuffer.allocateDirect(256 << 10);

  static void readWithJdk(Path path, int buffer, Consumer<byte[]> use) throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(path), buffer))) {
      for (long left = Files.size(path); left > 0; ) {
        byte[] record = Protobuf.read(in);
        use.accept(record);
        left -= record.length + 16;
      }
    }
  }

  @Benchmark
  public void tenwire(Blackhole sink) throws IOException {
    try (RecordReader reader = RecordReader.open(sweepPath("mixed"))) {
      reader.forEach(sink::consume);
    }
  }

  /** The file's bytes to new arrays, with no framing and no checksum. */
  @Benchmark
  public void limit(Blackhole sink) throws IOException {
    try (FileChannel file = FileChannel.open(sweepPath("mixed"))) {
      while (file.read(chunk.clear()) > 0) {
        byte[] bytes = new byte[chunk.position()];
        chunk.flip().get(bytes);
        sink.consume(bytes);
      }
    }
  }

  @Benchmark
  public void jdk(Blackhole sink) throws IOException {
    readWithJdk(sweepPath("mixed"), 256 << 10, sink::consume);
  }
}
