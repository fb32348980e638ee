package io.tenwire.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.tensorflow.ConcreteFunction;
import org.tensorflow.Operand;
import org.tensorflow.Signature;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.buffer.DataBuffers;
import org.tensorflow.op.Ops;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TString;

/**
 * The soak's serialize loop through TensorFlow Java, with every tensor closed. Prints the resident
 * memory after each call, until 100 calls or a cap in MiB. Stands alone, so that it also runs as a
 * source file against release 0.4.2.
 */
public final class ConcreteFunctionLoop {
  private ConcreteFunctionLoop() {}

  public static void main(String[] args) throws IOException {
    long capKib = Long.parseLong(args[0]) << 10;
    float[] floats = new float[512 * 512 * 512];
    System.out.println("phase,step,resident_kib");
    try (ConcreteFunction function = ConcreteFunction.create(ConcreteFunctionLoop::signature)) {
      long resident = 0;
      for (int step = 1; step <= 100 && resident < capKib; step++) {
        Arrays.fill(floats, step);
        serialize(function, floats, new long[] {512, 512, 512});
        resident = residentKib();
        System.out.println("serialize," + step + "," + resident);
      }
    }
  }

  static Signature signature(Ops tf) {
    Operand<TFloat32> x = tf.placeholder(TFloat32.class);
    return Signature.builder().input("x", x).output("y", tf.io.serializeTensor(x)).build();
  }

  static byte[] serialize(ConcreteFunction function, float[] floats, long[] shape) {
    try (TFloat32 input = TFloat32.tensorOf(Shape.of(shape), DataBuffers.of(floats, true, false));
        TString output = (TString) function.call(input)) {
      return output.asBytes().getObject();
    }
  }

  private static long residentKib() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.split("VmRSS:")[1].split("kB")[0].trim());
  }
}
