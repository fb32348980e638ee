package io.tenwire.benchmarks;

import io.tenwire.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.tensorflow.ConcreteFunction;
import org.tensorflow.Graph;
import org.tensorflow.Operand;
import org.tensorflow.Result;
import org.tensorflow.Session;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.buffer.DataBuffers;
import org.tensorflow.op.Ops;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TString;

/** From a float[] to a serialized tensor in a new byte[]. */
public class Serialize extends Workload {
  @Param({"64", "4096", "1048576", "536870912"})
  int bytes;

  private float[] floats;
  private long[] shape;

  /** TensorFlow's two ways to run one operation. */
  @State(Scope.Benchmark)
  public static class TensorFlow {
    final ConcreteFunction function = ConcreteFunction.create(ConcreteFunctionLoop::signature);
    final Graph graph = new Graph();
    final Operand<TFloat32> input = Ops.create(graph).placeholder(TFloat32.class);
    final Operand<TString> output = Ops.create(graph).io.serializeTensor(input);
    final Session session = new Session(graph);

    @TearDown
    public void close() {
      session.close();
      graph.close();
      function.close();
    }
  }

  @Setup
  public void fill() {
    floats = randomFloats(bytes);
    shape = shapeFor(bytes);
  }

  @Benchmark
  public byte[] tenwire() {
    return Tensor.of(floats, shape).serialize();
  }

  /** A new array and one copy. */
  @Benchmark
  public byte[] limit() {
    ByteBuffer out = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    out.asFloatBuffer().put(floats);
    return out.array();
  }

  @Benchmark
  public byte[] protobuf() {
    return Protobuf.tensor(floats, shape, false).toByteArray();
  }

  @Benchmark
  public byte[] protobufUnsafe() {
    return Protobuf.tensor(floats, shape, true).toByteArray();
  }

  /** The data does not change here, which is its best case: new data would leak. */
  @Benchmark
  public byte[] concreteFunction(TensorFlow tf) {
    return ConcreteFunctionLoop.serialize(tf.function, floats, shape);
  }

  @Benchmark
  public byte[] session(TensorFlow tf) {
    try (TFloat32 tensor = TFloat32.tensorOf(Shape.of(shape), DataBuffers.of(floats, true, false));
        Result result = tf.session.runner().feed(tf.input, tensor).fetch(tf.output).run()) {
      return ((TString) result.get(0)).asBytes().getObject();
    }
  }
}
