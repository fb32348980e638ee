package io.tenwire.benchmarks;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.protobuf.UnsafeByteOperations;
import io.tenwire.DType;
import io.tenwire.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.TensorProto;

/** From arrays with the sweep's tensors to a new byte[]. */
public class SweepSerialize extends Workload {
  @Param({"few_strings", "many_strings", "float16", "rank6"})
  String name;

  private Object array;
  private long[] shape;
  private byte[] proto;

  @Setup
  public void load() throws IOException {
    proto = Files.readAllBytes(sweepPath(name + ".pb"));
    Tensor tensor = Tensor.parse(proto);
    array = SweepParse.toArray(tensor);
    shape = tensor.shape();
  }

  @Benchmark
  public byte[] tenwire() {
    if (array instanceof float[] floats) {
      return Tensor.of(floats, shape).serialize();
    }
    return array instanceof short[] halves
        ? Tensor.of(DType.HALF, halves, shape).serialize()
        : Tensor.of((byte[][]) array, shape).serialize();
  }

  /** One native call, and a copy of the elements to a new array. */
  @Benchmark
  public byte[] limit() {
    cross();
    if (!(array instanceof byte[][] strings)) {
      return proto.clone();
    }
    byte[] joined = new byte[proto.length];
    int at = 0;
    for (byte[] string : strings) {
      System.arraycopy(string, 0, joined, at, string.length);
      at += string.length;
    }
    return joined;
  }

  @Benchmark
  public byte[] protobufUnsafe() {
    if (array instanceof float[] floats) {
      return Protobuf.tensor(floats, shape, true).toByteArray();
    }
    TensorProto.Builder tensor = TensorProto.newBuilder().setTensorShape(Protobuf.shape(shape));
    if (array instanceof short[] halves) {
      ByteBuffer content = ByteBuffer.allocate(halves.length * Short.BYTES);
      content.order(LITTLE_ENDIAN).asShortBuffer().put(halves);
      tensor
          .setDtype(DataType.DT_HALF)
          .setTensorContent(UnsafeByteOperations.unsafeWrap(content.array()));
    } else {
      tensor.setDtype(DataType.DT_STRING);
      for (byte[] string : (byte[][]) array) {
        tensor.addStringVal(UnsafeByteOperations.unsafeWrap(string));
      }
    }
    return tensor.build().toByteArray();
  }
}
