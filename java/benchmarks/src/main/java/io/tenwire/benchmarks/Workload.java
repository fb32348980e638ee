package io.tenwire.benchmarks;

import io.tenwire.RecordType;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The settings and inputs that all benchmarks share. A subclass is one workload, and each of its
 * methods is one way to do it: ours, a peer's, or the limit.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 700, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms6g", "-Xmx6g", "-XX:+AlwaysPreTouch"})
@State(Scope.Benchmark)
public abstract class Workload {
  static final int VOLUME = 512 << 20;

  private static final byte[] ONE_BYTE = {0};

  static float[] randomFloats(int bytes) {
    SplittableRandom random = new SplittableRandom();
    float[] floats = new float[bytes / Float.BYTES];
    for (int i = 0; i < floats.length; i++) {
      floats[i] = (float) random.nextDouble();
    }
    return floats;
  }

  /** The least call into native code that hands it an array. */
  static Object cross() {
    return RecordType.of(ONE_BYTE);
  }

  /** A file that benchmarks/sweep.py has made. */
  static Path sweepPath(String name) {
    return Path.of(System.getenv("TENWIRE_SWEEP"), name);
  }

  static long[] shapeFor(int bytes) {
    return bytes == VOLUME ? new long[] {512, 512, 512} : new long[] {bytes / Float.BYTES};
  }
}
