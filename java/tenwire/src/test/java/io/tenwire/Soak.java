package io.tenwire;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Checks that native memory stays flat while the data changes on every call. The arguments are the
 * number of 512 MiB tensors for each of two phases, and the number of small ones. Prints resident
 * memory as CSV, and fails if it grows by 16 MiB after the warm-up.
 *
 * <p>Run it with a heap that is fixed and touched in advance, so that only native memory shows. It
 * never asks for a collection.
 */
final class Soak {
  private static final long LIMIT_KIB = 16 << 10;

  /** A new file is begun after this many large tensors, to spare the disk. */
  private static final int LARGE_PER_FILE = 10;

  private static final WriteOptions OPTIONS = WriteOptions.DEFAULT.withSync(false);

  private final float[] volume = new float[512 * 512 * 512];
  private final Path path;
  private boolean warm;
  private long peakKib;
  private int serial;

  private Soak(Path path) {
    this.path = path;
  }

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory("tenwire-soak-");
    Soak soak = new Soak(folder.resolve("soak.tfrecord"));
    soak.run(2, 500_000);
    long startKib = residentKib();
    soak.warm = true;
    System.out.println("phase,step,resident_kib");
    soak.run(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
    Files.delete(folder);
    long growth = soak.peakKib - startKib;
    System.err.println("resident memory grew by " + growth + " KiB after the warm-up");
    check(growth < LIMIT_KIB, "that is too much");
  }

  private void run(int large, int small) throws IOException {
    for (int step = 1; step <= large; step++) {
      check(nextVolume().serialize().length == 536_870_937, "wrong size");
      sample("serialize", step);
    }
    for (int step = 1; step <= large; ) {
      try (RecordWriter writer = RecordWriter.create(path, OPTIONS)) {
        for (int end = Math.min(step + LARGE_PER_FILE, large + 1); step < end; step++) {
          writer.write(Example.builder().put("volume", nextVolume()).put("label", step).build());
          sample("write", step);
        }
        writer.commit();
      }
      Files.delete(path);
    }
    writeSmall(small);
    readSmall(small);
    Files.delete(path);
  }

  private Tensor nextVolume() {
    Arrays.fill(volume, ++serial);
    return Tensor.of(volume, 512, 512, 512);
  }

  private void writeSmall(int count) throws IOException {
    try (RecordWriter writer = RecordWriter.create(path, OPTIONS)) {
      for (int step = 1; step <= count; step++) {
        Tensor tensor =
            step % 2 == 0
                ? Tensor.of(new float[] {++serial, step, 3, 4}, 2, 2)
                : Tensor.of(new String[] {"tensor " + ++serial, ""});
        byte[] proto = tensor.serialize();
        writer.write(Example.builder().put("t", Tensor.parse(proto)).put("step", step).build());
        if (step % 25 == 0) {
          makeMistakes(proto, step);
        }
        if (step % (count / 50) == 0) {
          sample("small", step);
        }
      }
      writer.commit();
    }
  }

  private void readSmall(int count) throws IOException {
    int step = 0;
    try (RecordReader reader = RecordReader.open(path)) {
      for (byte[] record : reader) {
        Example example = Example.parse(record);
        check(example.longValue("step") == ++step, "wrong record");
        check(example.tensor("t").numElements() == (step % 2 == 0 ? 4 : 2), "wrong tensor");
        if (step % (count / 50) == 0) {
          sample("read", step);
        }
      }
    }
    check(step == count, "records are missing");
  }

  private interface Mistake {
    void make() throws IOException;
  }

  private void makeMistakes(byte[] proto, int step) {
    byte[] cut = Arrays.copyOf(proto, proto.length - 1);
    Mistake[] mistakes = {
      () -> Tensor.of(new float[3], step),
      () -> Tensor.parse(cut),
      () -> Example.parse(cut),
      () -> RecordReader.open(path.resolveSibling("absent " + step)),
    };
    for (Mistake mistake : mistakes) {
      try {
        mistake.make();
        check(false, "a mistake went unnoticed");
      } catch (IllegalArgumentException | IOException _) {
        // What matters is that the failure leaves nothing behind.
      }
    }
  }

  private void sample(String phase, int step) throws IOException {
    long resident = residentKib();
    if (warm) {
      peakKib = Math.max(peakKib, resident);
      System.out.println(phase + "," + step + "," + resident);
    }
  }

  static long residentKib() throws IOException {
    if (!System.getProperty("os.name").equals("Linux")) {
      // On Windows this is the private memory of the process.
      return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
              .getCommittedVirtualMemorySize()
          >> 10;
    }
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.split("VmRSS:")[1].split("kB")[0].trim());
  }

  static void check(boolean condition, String problem) {
    if (!condition) {
      throw new AssertionError(problem);
    }
  }
}
