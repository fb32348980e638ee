package io.tenwire.benchmarks;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tenwire.RecordWriter;
import io.tenwire.WriteOptions;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;

/** The sweep's records of mixed sizes to a file. The peer is the JDK alone. */
public class SweepWriteMixed extends Workload {
  private final List<byte[]> records = new ArrayList<>();
  private final Path out = sweepPath("out");
  private final ByteBuffer chunk = ByteBuffer.allocateDirect(256 << 10);

  @Setup
  public void load() throws IOException {
    SweepReadMixed.readWithJdk(sweepPath("mixed"), 8192, records::add);
  }

  @Setup(Level.Invocation)
  public void remove() throws IOException {
    Files.deleteIfExists(out);
  }

  @Benchmark
  public void tenwire() throws IOException {
    try (RecordWriter writer = RecordWriter.create(out, WriteOptions.DEFAULT.withSync(false))) {
      for (byte[] record : records) {
        writer.write(record);
      }
      writer.commit();
    }
  }

  /** The records' bytes, with no framing and no checksum. */
  @Benchmark
  public void limit() throws IOException {
    try (FileChannel file = FileChannel.open(out, CREATE_NEW, WRITE)) {
      for (byte[] record : records) {
        for (int at = 0, size; at < record.length; at += size) {
          size = Math.min(record.length - at, chunk.remaining());
          if (!chunk.put(record, at, size).hasRemaining()) {
            file.write(chunk.flip());
            chunk.compact();
          }
        }
      }
    }
  }

  @Benchmark
  public void jdk() throws IOException {
    try (OutputStream file = new BufferedOutputStream(Files.newOutputStream(out), 256 << 10)) {
      for (byte[] record : records) {
        for (ByteBuffer piece : Protobuf.frame(record)) {
          file.write(piece.array());
        }
      }
    }
  }
}
