package io.tenwire.benchmarks;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.protobuf.ByteString;
import io.tenwire.DType;
import io.tenwire.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.tensorflow.proto.TensorProto;

/** From the sweep's protos to a new array. */
public class SweepParse extends Workload {
  @Param({
    "few_strings",
    "many_strings",
    "float16",
    "rank6",
    "few_floats",
    "few_ints",
    "many_floats",
    "many_longs",
    "many_halves"
  })
  String name;

  private byte[] proto;
  private Object result;

  static Object toArray(Tensor tensor) {
    DType dtype = tensor.dtype();
    if (dtype == DType.STRING) {
      return tensor.toByteArrays();
    } else if (dtype == DType.FLOAT) {
      return tensor.toFloatArray();
    } else if (dtype == DType.HALF) {
      return tensor.toShortArray();
    }
    return dtype == DType.INT32 ? tensor.toIntArray() : tensor.toLongArray();
  }

  @Setup
  public void load() throws IOException {
    proto = Files.readAllBytes(sweepPath(name + ".pb"));
    result = tenwire();
  }

  @Benchmark
  public Object tenwire() {
    return toArray(Tensor.parse(proto));
  }

  /** One native call, and a copy of the result. */
  @Benchmark
  public Object limit() {
    cross();
    if (result instanceof byte[][] source) {
      byte[][] strings = source.clone();
      Arrays.setAll(strings, i -> strings[i].clone());
      return strings;
    } else if (result instanceof float[] floats) {
      return floats.clone();
    } else if (result instanceof short[] shorts) {
      return shorts.clone();
    }
    return result instanceof int[] ints ? ints.clone() : ((long[]) result).clone();
  }

  @Benchmark
  public Object protobuf() throws IOException {
    TensorProto tensor = TensorProto.parseFrom(proto);
    ByteString content = tensor.getTensorContent();
    return switch (tensor.getDtype()) {
      case DT_STRING -> {
        byte[][] strings = new byte[tensor.getStringValCount()][];
        Arrays.setAll(strings, i -> tensor.getStringVal(i).toByteArray());
        yield strings;
      }
      case DT_INT32 -> {
        int[] ints = new int[tensor.getIntValCount()];
        Arrays.setAll(ints, tensor::getIntVal);
        yield ints;
      }
      case DT_INT64 -> {
        long[] longs = new long[tensor.getInt64ValCount()];
        Arrays.setAll(longs, tensor::getInt64Val);
        yield longs;
      }
      case DT_HALF -> {
        short[] halves = new short[tensor.getHalfValCount() + content.size() / Short.BYTES];
        for (int i = 0; i < tensor.getHalfValCount(); i++) {
          halves[i] = (short) tensor.getHalfVal(i);
        }
        if (!content.isEmpty()) {
          content.asReadOnlyByteBuffer().order(LITTLE_ENDIAN).asShortBuffer().get(halves);
        }
        yield halves;
      }
      default -> {
        float[] floats = new float[tensor.getFloatValCount()];
        for (int i = 0; i < floats.length; i++) {
          floats[i] = tensor.getFloatVal(i);
        }
        yield content.isEmpty() ? floats : Protobuf.floats(tensor);
      }
    };
  }
}
