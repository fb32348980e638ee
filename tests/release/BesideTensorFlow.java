import io.tenwire.Tensor;
import java.util.Arrays;
import org.tensorflow.EagerSession;
import org.tensorflow.op.Ops;

/** Serializes with each library in the order of the arguments, and prints OK if all agree. */
final class BesideTensorFlow {
  private static final float[] VALUES = {1, 2, 3};

  private BesideTensorFlow() {}

  public static void main(String[] args) throws Exception {
    byte[] first = serialize(args[0]);
    for (String library : args) {
      if (!Arrays.equals(first, serialize(library))) {
        throw new AssertionError(library + " gives other bytes");
      }
    }
    RoundTrip.main(args);
  }

  private static byte[] serialize(String library) {
    if (library.equals("tenwire")) {
      return Tensor.of(VALUES).serialize();
    }
    try (EagerSession session = EagerSession.create()) {
      Ops tf = Ops.create(session);
      return tf.io.serializeTensor(tf.constant(VALUES)).asTensor().asBytes().getObject();
    }
  }
}
