import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.management.OperatingSystemMXBean;
import io.tenwire.Example;
import io.tenwire.RecordReader;
import io.tenwire.RecordWriter;
import io.tenwire.Tensor;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Writes 512x512x512 float tensors to a TFRecord file, shows the speed and the memory, and reads
 * them back. Then times a plain write of as many bytes, which shows the limit of the disk. The
 * optional arguments are the number of tensors and the output directory.
 */
final class FoundingJob {
  private static final float[] VOXELS = new float[512 * 512 * 512];

  /** The time spent writing, and then waiting for the data to reach the disk. */
  private record WriteTime(long writeNanos, long syncNanos) {}

  private FoundingJob() {}

  public static void main(String[] args) throws IOException {
    int count = args.length > 0 ? Integer.parseInt(args[0]) : 4;
    Path directory = Path.of(args.length > 1 ? args[1] : System.getProperty("java.io.tmpdir"));
    String name = "volumes-" + ProcessHandle.current().pid();
    Path path = directory.resolve(name + ".tfrecord");
    WriteTime tenwireTime = write(path, count);
    long fileSize;
    try {
      fileSize = Files.size(path);
      read(path);
    } finally {
      Files.delete(path);
    }
    WriteTime plainTime = writePlainFile(directory.resolve(name + ".raw"), count, fileSize);
    printSpeed("Tenwire:", fileSize, tenwireTime);
    printSpeed("plain write:", fileSize, plainTime);
  }

  private static WriteTime write(Path path, int count) throws IOException {
    try (RecordWriter writer = RecordWriter.create(path)) {
      Tensor volume = Tensor.of(VOXELS, 512, 512, 512); // Borrows the array.
      long writeNanos = 0;
      for (int label = 0; label < count; label++) {
        fill(label);
        long start = System.nanoTime();
        writer.write(Example.builder().put("volume", volume).put("label", label).build());
        long nanos = System.nanoTime() - start;
        writeNanos += nanos;
        System.out.printf(
            "tensor %d: 512 MiB in %s, resident memory %d MiB%n",
            label, formatSpeed(512 << 20, nanos), residentMib());
      }
      long start = System.nanoTime();
      writer.commit();
      return new WriteTime(writeNanos, System.nanoTime() - start);
    }
  }

  /** Writes and syncs {@code fileSize} bytes with no format and no checksum, and deletes them. */
  private static WriteTime writePlainFile(Path path, int count, long fileSize) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
    buffer.asFloatBuffer().put(VOXELS, 0, buffer.capacity() / Float.BYTES);
    try (FileChannel file = FileChannel.open(path, CREATE_NEW, WRITE, DELETE_ON_CLOSE)) {
      long writeNanos = 0;
      long position = 0;
      for (int label = 0; label < count; label++) {
        fill(label); // Gives background writeback the same untimed interval as in write().
        long end = fileSize * (label + 1) / count;
        long start = System.nanoTime();
        while (position < end) {
          position +=
              file.write(buffer.clear().limit((int) Math.min(buffer.capacity(), end - position)));
        }
        writeNanos += System.nanoTime() - start;
      }
      long start = System.nanoTime();
      file.force(true);
      return new WriteTime(writeNanos, System.nanoTime() - start);
    }
  }

  private static void printSpeed(String name, long byteCount, WriteTime time) {
    System.out.printf(
        "%-12s %d MiB in %s, with the sync in %s%n",
        name,
        byteCount >> 20,
        formatSpeed(byteCount, time.writeNanos()),
        formatSpeed(byteCount, time.writeNanos() + time.syncNanos()));
  }

  private static String formatSpeed(long byteCount, long nanos) {
    double gibPerSecond = byteCount * 1e9 / (1 << 30) / Math.max(nanos, 1);
    return String.format(Locale.ROOT, "%.0f ms (%.2f GiB/s)", nanos / 1e6, gibPerSecond);
  }

  private static void read(Path path) throws IOException {
    int count = 0;
    try (RecordReader reader = RecordReader.open(path)) {
      for (byte[] record : reader) {
        Example example = Example.parse(record);
        fill(example.longValue("label"));
        ByteBuffer elements = example.tensor("volume").asByteBuffer();
        if (!elements.asFloatBuffer().equals(FloatBuffer.wrap(VOXELS))) {
          throw new IllegalStateException("tensor " + count + " has changed");
        }
        count++;
      }
    }
    System.out.println("read back " + count + " tensors, bit for bit");
  }

  private static void fill(long label) {
    for (int i = 0; i < VOXELS.length; i++) {
      VOXELS[i] = label + i + 1;
    }
  }

  private static long residentMib() throws IOException {
    if (!System.getProperty("os.name").equals("Linux")) {
      // On Windows this is the private memory of the process.
      return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
              .getCommittedVirtualMemorySize()
          >> 20;
    }
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.split("VmRSS:")[1].split("kB")[0].trim()) / 1024;
  }
}
