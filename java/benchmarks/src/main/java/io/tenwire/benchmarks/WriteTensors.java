package io.tenwire.benchmarks;

import io.tenwire.RecordWriter;
import io.tenwire.Tensor;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Small tensors to a file, a record each. */
@OperationsPerInvocation(WriteTensors.RECORDS)
public class WriteTensors extends FileWorkload {
  static final int RECORDS = 50_000;

  @Param({"64", "4096"})
  int bytes;

  private float[] floats;

  @Setup
  public void fill() {
    floats = randomFloats(bytes);
  }

  @Benchmark
  public void tenwire() throws IOException {
    try (RecordWriter writer = createWriter()) {
      for (int i = 0; i < RECORDS; i++) {
        writer.write(Tensor.of(floats));
      }
      writer.commit();
    }
  }

  @Benchmark
  public void protobuf() throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path), 256 << 10)) {
      for (int i = 0; i < RECORDS; i++) {
        byte[] record = Protobuf.tensor(floats, shapeFor(bytes), true).toByteArray();
        for (ByteBuffer part : Protobuf.frame(record)) {
          out.write(part.array());
        }
      }
    }
  }
}
