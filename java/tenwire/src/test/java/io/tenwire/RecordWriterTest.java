package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static io.tenwire.Checks.names;
import static io.tenwire.Checks.readAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(120)
class RecordWriterTest {
  private static final byte[] RECORD = {1, 2, 3};

  @TempDir Path folder;
  private Path path;

  @BeforeEach
  void choosePath() {
    path = folder.resolve("out");
  }

  static Stream<Corpus> files() throws IOException {
    return RecordReaderTest.files().stream().filter(row -> row.text("origin").equals("writer"));
  }

  @ParameterizedTest
  @MethodSource("files")
  void writesTensorFlowsFileByteForByte(Corpus row) throws IOException {
    Compression compression = Compression.valueOf(row.text("compression"));
    WriteOptions options =
        WriteOptions.DEFAULT
            .withCompression(compression)
            .withLevel(compression == Compression.NONE ? 0 : 6);
    try (RecordWriter writer = RecordWriter.create(path, options)) {
      for (byte[] record : readAll(row.path("file"))) {
        writer.write(record);
      }
      assertFalse(Files.exists(path));
      writer.commit();
    }
    assertArrayEquals(Files.readAllBytes(row.path("file")), Files.readAllBytes(path));
  }

  @Test
  void takesEachRecordAsItIsAtTheCall() throws IOException {
    Random random = new Random(1);
    List<byte[]> expected = new ArrayList<>();
    Path unusual = folder.resolve("données \uD83D\uDE00");
    try (RecordWriter writer = RecordWriter.create(unusual)) {
      for (int i = 0; i < 2000; i++) {
        byte[] bytes = new byte[random.nextInt(1 << random.nextInt(20))];
        random.nextBytes(bytes);
        if (i % 3 == 0) {
          ByteBuffer buffer = Checks.buffers(bytes).get(random.nextInt(4));
          writer.write(buffer);
          assertEquals(bytes.length, buffer.remaining());
          expected.add(bytes);
          continue;
        }
        Message message = i % 3 == 1 ? Tensor.of(bytes) : Example.builder().put("b", bytes).build();
        writer.write(message);
        expected.add(message.serialize());
        Arrays.fill(bytes, (byte) 0);
      }
      writer.commit();
    }
    assertArrayEquals(expected.toArray(), readAll(unusual).toArray());
  }

  @Test
  void writesAVolumeWithNoLargeAllocation() throws IOException {
    int[] values = new int[512 * 512 * 512];
    Arrays.setAll(values, i -> i);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long before = threads.getCurrentThreadAllocatedBytes();
    try (RecordWriter writer = RecordWriter.create(path, WriteOptions.DEFAULT.withSync(false))) {
      writer.write(Example.builder().put("volume", Tensor.of(values, 512, 512, 512)).build());
      writer.commit();
    }
    assertTrue(threads.getCurrentThreadAllocatedBytes() - before < 8 << 20);
    assertArrayEquals(
        values, Example.parse(readAll(path).getFirst()).tensor("volume").toIntArray());
  }

  @Test
  void keepsAnExistingFileUntilAnOverwritingCommit() throws IOException {
    Files.write(path, RECORD);
    assertFails(
        FileAlreadyExistsException.class, "out: the file exists", () -> RecordWriter.create(path));
    try (RecordWriter writer =
        RecordWriter.create(path, WriteOptions.DEFAULT.withOverwrite(true))) {
      assertArrayEquals(RECORD, Files.readAllBytes(path));
      writer.commit();
    }
    assertEquals(0, Files.size(path));
  }

  @Test
  void keepsTheRecordsAndThrowsIfTheCommitIsForgotten() throws IOException {
    RecordWriter writer = RecordWriter.create(path);
    writer.write(RECORD);
    String message = assertFails(IOException.class, "without commit()", writer::close).getMessage();
    writer.close();
    assertFalse(Files.exists(path));
    Path staged = Path.of(message.split("its records are in ")[1]);
    assertArrayEquals(new byte[][] {RECORD}, readAll(staged).toArray());
  }

  @Test
  void keepsTheRecordsOfAWriterThatIsCollected() throws Exception {
    RecordWriter.create(path).write(RECORD);
    Path staged = folder.resolve(names(folder).getFirst()).resolve("out");
    while (Files.size(staged) == 0) {
      System.gc();
      Thread.sleep(10);
    }
    assertArrayEquals(new byte[][] {RECORD}, readAll(staged).toArray());
    assertFalse(Files.exists(path));
  }

  @Test
  void leavesNothingAfterAnAbort() throws IOException {
    try (RecordWriter writer = RecordWriter.create(path)) {
      writer.write(RECORD);
      writer.abort();
      assertFails(
          IllegalStateException.class, "out: the writer is closed", () -> writer.write(RECORD));
      assertFails(IllegalStateException.class, "out: the writer is closed", writer::commit);
    }
    assertEquals(List.of(), names(folder));
  }

  @Test
  void goesOnAfterRefusingARecord() throws IOException {
    byte[][] strings = new byte[2048][];
    Arrays.fill(strings, new byte[1 << 20]);
    try (RecordWriter writer = RecordWriter.create(path)) {
      writer.write(RECORD);
      assertFails(
          IllegalArgumentException.class,
          "record 1: the tensor",
          () -> writer.write(Tensor.of(strings)));
      writer.write(RECORD);
      Example badKey = Example.builder().put("a", strings[0]).put("\uDE00", 1).build();
      assertFails(IllegalArgumentException.class, "surrogate", () -> writer.write(badKey));
      writer.write(RECORD);
      writer.commit();
    }
    assertArrayEquals(new byte[][] {RECORD, RECORD, RECORD}, readAll(path).toArray());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void repeatsTheErrorOfAFullDevice() throws IOException {
    try (RecordWriter writer = RecordWriter.create(Path.of("/dev/full"))) {
      assertFails(IOException.class, "No space", () -> writer.write(new byte[1 << 20]));
      assertFails(IOException.class, "No space", () -> writer.write(RECORD));
      assertFails(IOException.class, "No space", writer::commit);
    }
  }

  /** Writes 4 MiB to the file that its argument names, under a lower limit on file size. */
  static final class Filler {
    public static void main(String[] args) throws Exception {
      try (RecordWriter writer = RecordWriter.create(Path.of(args[0]))) {
        // The limit is set only now, because the unpacked native library can be larger.
        String process = "--pid=" + ProcessHandle.current().pid();
        new ProcessBuilder("prlimit", process, "--fsize=4000000").inheritIO().start().waitFor();
        for (int i = 0; i < 4096; i++) {
          writer.write(new byte[1024]);
        }
        writer.commit();
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void leavesNothingWhenTheDiskFills() throws Exception {
    List<String> command = Checks.java(Filler.class.getName(), path.toString());
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(child.getInputStream().readAllBytes(), "UTF-8");
    assertEquals(1, child.waitFor());
    assertTrue(output.contains("IOException: " + path + ": cannot write: File too large"), output);
    assertEquals(List.of(), names(folder));
  }

  @Test
  void isSafeToAbortDuringAWrite() throws Exception {
    for (int round = 0; round < 20; round++) {
      RecordWriter writer = RecordWriter.create(path);
      CountDownLatch started = new CountDownLatch(1);
      FutureTask<Void> task =
          new FutureTask<>(() -> {
            for (byte[] record = new byte[1 << 20]; ; started.countDown()) {
              writer.write(record);
            }
          });
      new Thread(task).start();
      started.await();
      writer.abort();
      assertInstanceOf(
          IllegalStateException.class,
          assertThrows(ExecutionException.class, task::get).getCause());
    }
  }
}
