package io.tenwire.benchmarks;

import io.tenwire.Tensor;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** From a serialized tensor to a new float[]. */
public class Parse extends Workload {
  @Param({"64", "4096", "536870912"})
  int bytes;

  private byte[] proto;

  @Setup
  public void fill() {
    proto = Tensor.of(randomFloats(bytes), shapeFor(bytes)).serialize();
  }

  @Benchmark
  public float[] tenwire() {
    return Tensor.parse(proto).toFloatArray();
  }

  @Benchmark
  public float[] protobuf() throws IOException {
    return Protobuf.floats(proto);
  }
}
