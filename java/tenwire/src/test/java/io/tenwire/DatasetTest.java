package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static io.tenwire.Checks.names;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shards, logs, random access and salvage. */
class DatasetTest {
  private static final WriteOptions WRITE = WriteOptions.DEFAULT;
  private static final ReadOptions READ = ReadOptions.DEFAULT;

  @TempDir Path folder;
  private Path path;
  private final List<SkippedRange> skipped = new ArrayList<>();

  @BeforeEach
  void choosePath() {
    path = folder.resolve("s");
  }

  private static byte[] record(long number) {
    return Long.toString(number).getBytes(UTF_8);
  }

  private static void fill(RecordWriter writer, int count) throws IOException {
    try (writer) {
      for (int i = 0; i < count; i++) {
        writer.write(record(i));
      }
      writer.commit();
    }
  }

  private static String text(RecordReader reader) {
    List<String> records = new ArrayList<>();
    try (reader) {
      reader.forEach(record -> records.add(new String(record, UTF_8)));
    }
    return String.join(" ", records);
  }

  @Test
  void replacesAWholeSetOfShards() throws IOException {
    WriteOptions gzip = WRITE.withCompression(Compression.GZIP).withSuffix(".gz").withThreads(2);
    fill(RecordWriter.create(path, gzip.withShards(8)), 8);
    fill(RecordWriter.create(path, gzip.withShards(2).withOverwrite(true)), 5);
    assertEquals(List.of("s-00000-of-00002.gz", "s-00001-of-00002.gz"), names(folder));
    try (RecordReader reader = RecordReader.open(RecordFiles.find(path + "-*"), READ)) {
      assertArrayEquals(record(0), reader.read());
      assertEquals(Compression.GZIP, reader.compression());
      assertEquals("2 4 1 3", text(reader));
    }
  }

  @Test
  void refusesAMissingShardUnlessAllowed() throws IOException {
    fill(RecordWriter.create(path, WRITE.withShardBytes(34)), 5);
    Files.delete(folder.resolve("s-00001-of-00003"));
    assertFails(NoSuchFileException.class, "is missing", () -> RecordFiles.find(path + "-*"));
    assertFails(NoSuchFileException.class, "no file matches", () -> RecordFiles.find(path + "t*"));
    ReadOptions allowing = READ.withAllowMissingShards(true);
    List<Path> left = RecordFiles.find(allowing, path + "-*");
    assertFails(NoSuchFileException.class, "is missing", () -> RecordReader.open(left, READ));
    assertEquals("0 1 4", text(RecordReader.open(left, allowing)));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void takesAPatternInAPath() throws IOException {
    fill(RecordWriter.create(path, WRITE.withShards(2)), 3);
    assertEquals("0 2 1", text(RecordReader.open(folder.resolve("s-*"))));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30})
  void overwritesAndReadsUnderLongAndForeignNames(int depth) throws IOException {
    Path deep = Files.createDirectories(folder.resolve("données 数据/".repeat(depth)));
    Path file = deep.resolve("объём😀");
    WriteOptions again = WRITE.withOverwrite(true).withSync(true);
    for (int count : new int[] {3, 2}) {
      fill(RecordWriter.create(file, again), count);
      fill(
          RecordWriter.create(file, again.withShards(count).withSuffix(".é").withIndex(true)),
          count);
    }
    assertEquals(5, names(deep).size());
    assertEquals(2, RandomAccessReader.writeIndex(file, deep.resolve("索引"), WRITE));
    assertEquals(List.of(file), RecordFiles.find(deep.getParent() + "/*/объём?"));
    assertFails(
        NoSuchFileException.class, "no file matches", () -> RecordFiles.find(deep + "/*/*"));
    assertEquals("0 1", text(RecordReader.open(file)));
    List<Path> shards = RecordFiles.find(file + "-0000[01]-*.?");
    assertEquals(deep.resolve("объём😀-00001-of-00002.é"), shards.get(1));
    try (RandomAccessReader reader = RandomAccessReader.open(shards, READ)) {
      assertArrayEquals(record(1), reader.read(1));
    }
    assertFails(
        FileAlreadyExistsException.class,
        "объём😀: the file exists",
        () -> RecordWriter.create(file));
  }

  @Test
  void replacesShardsOfAnotherCaseOnlyWhereTheFileSystemIgnoresIt() throws IOException {
    fill(RecordWriter.create(path, WRITE.withShards(3)), 3);
    boolean ignoresCase = Files.exists(folder.resolve("S-00000-of-00003"));
    fill(RecordWriter.create(folder.resolve("S"), WRITE.withShards(2).withOverwrite(true)), 2);
    assertEquals(ignoresCase ? 2 : 5, names(folder).size());
  }

  @Test
  void losesNothingWhenItOverwritesAFileThatIsBeingRead() throws IOException {
    fill(RecordWriter.create(path), 2);
    RecordReader old = RecordReader.open(path);
    Path written = path;
    try {
      fill(RecordWriter.create(path, WRITE.withOverwrite(true)), 3);
    } catch (AccessDeniedException e) {
      assertEquals(OS.WINDOWS, OS.current());
      written = Path.of(e.getMessage().split("open elsewhere.*; the finished file is ")[1]);
    }
    assertEquals("0 1", text(old));
    assertEquals("0 1 2", text(RecordReader.open(written)));
  }

  @Test
  void refusesOptionsThatDoNotGoTogether() {
    assertFails(
        IllegalArgumentException.class,
        "a level needs",
        () -> RecordWriter.create(path, WRITE.withLevel(6)));
    assertFails(
        IllegalArgumentException.class, "is empty", () -> RecordReader.open(List.of(), READ));
    assertFails(
        IllegalArgumentException.class,
        "only a RecordReader",
        () -> RandomAccessReader.open(List.of(path), READ.withFollow(true)));
  }

  @Test
  void followsALogAsItIsFlushed() throws IOException {
    try (RecordWriter writer = RecordWriter.append(path);
        RecordReader reader = RecordReader.open(path, READ.withFollow(true))) {
      for (int i = 0; i < 3; i++) {
        writer.write(record(i));
        assertNull(reader.read());
        writer.flush();
        assertArrayEquals(record(i), reader.read());
      }
      writer.write(new byte[1 << 20]);
      assertNull(reader.read());
      writer.abort();
    }
    assertEquals("0 1 2", text(RecordReader.open(path)));
  }

  @Test
  void cutsAnIncompleteTailOnlyIfAsked() throws IOException {
    fill(RecordWriter.create(path), 3);
    Files.write(path, Arrays.copyOf(Files.readAllBytes(path), 48));
    assertFails(DataLossException.class, "incomplete tail", () -> RecordWriter.append(path));
    fill(
        RecordWriter.append(
            path, AppendOptions.DEFAULT.withSync(false).withCutIncompleteTail(skipped::add)),
        1);
    assertEquals("0 1 0", text(RecordReader.open(path)));
    assertEquals(
        List.of(34L, 14L), List.of(skipped.getFirst().offset(), skipped.getFirst().size()));
  }

  @Test
  void salvagesAndReportsEachRange() throws IOException {
    fill(RecordWriter.create(path), 6);
    byte[] bytes = Files.readAllBytes(path);
    bytes[17] ^= 4;
    bytes[4 * 17 + 12] ^= 1;
    Files.write(path, bytes);
    assertEquals("0 2 3 5", text(RecordReader.open(path, READ.withSalvage(skipped::add))));
    assertEquals(
        path + ": skipped 17 bytes at byte 17: length checksum mismatch",
        skipped.getFirst().toString());
    assertEquals(path.toString(), skipped.get(1).file());
    assertEquals("payload checksum mismatch", skipped.get(1).cause());

    ReadOptions strict =
        READ.withSalvage(range -> {
          throw new ArithmeticException("too much");
        });
    assertFails(ArithmeticException.class, "too much", () -> text(RecordReader.open(path, strict)));
  }

  @Test
  void readsByNumberFromManyThreads() throws IOException {
    fill(RecordWriter.create(path, WRITE.withShardBytes(50_000).withIndex(true)), 20_000);
    RandomAccessReader reader = RandomAccessReader.open(RecordFiles.find(path + "-*"), READ);
    assertEquals(20_000, reader.size());
    IntStream.range(0, 20_000)
        .parallel()
        .forEach(i -> {
          try {
            assertArrayEquals(new byte[][] {record(i), record(7)}, reader.read(new long[] {i, 7}));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    assertThrows(IndexOutOfBoundsException.class, () -> reader.read(20_000));
    assertThrows(IndexOutOfBoundsException.class, () -> reader.read(-1));
    reader.close();
    reader.close();
    assertFails(IllegalStateException.class, "closed", () -> reader.read(0));
  }

  @Test
  void writesAnIndexAndRefusesItOnceStale() throws IOException {
    Path index = folder.resolve("list");
    fill(RecordWriter.create(path), 2);
    assertEquals(2, RecordReader.count(path));
    assertEquals(2, RandomAccessReader.writeIndex(path, index, WRITE));
    assertFails(
        IllegalArgumentException.class,
        "its own record file",
        () -> RandomAccessReader.writeIndex(path, path, WRITE.withOverwrite(true)));
    assertEquals("0 17\n17 17\n", Files.readString(index));
    fill(RecordWriter.append(path), 1);
    assertFails(
        IOException.class,
        "does not fit",
        () -> RandomAccessReader.open(List.of(path), READ.withIndex(index)));
  }

  @Test
  void saysThatACompressedFileNeedsConverting() throws IOException {
    fill(RecordWriter.create(path, WRITE.withCompression(Compression.ZLIB)), 2);
    assertEquals(2, RecordReader.count(path));
    assertFails(IOException.class, "convert it", () -> RandomAccessReader.open(path));
    assertFails(IOException.class, "convert it", () -> RecordWriter.append(path));
  }
}
