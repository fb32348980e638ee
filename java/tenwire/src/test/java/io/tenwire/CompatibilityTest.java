package io.tenwire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Reads what release 0.1.0 stored. tests/compatibility/test_stored_data.py describes the data. */
final class CompatibilityTest {
  private static final Path RELEASE_DIRECTORY =
      Path.of(System.getProperty("tenwire.corpus")).resolveSibling("compatibility/0.1.0");
  private static final int RECORD_COUNT = 120;

  @Test
  void readsEveryRecordOfEveryDataset() throws IOException {
    for (String pattern : List.of("plain", "gzip", "zlib", "shards-*", "gzip_shards-*")) {
      LongStream.Builder ids = LongStream.builder();
      for (Path path : findFiles(pattern)) {
        try (RecordReader reader = RecordReader.open(path)) {
          for (byte[] record = reader.read(); record != null; record = reader.read()) {
            ids.add(verifyRecord(record));
          }
        }
      }
      assertArrayEquals(
          LongStream.range(0, RECORD_COUNT).toArray(), ids.build().sorted().toArray(), pattern);
    }
  }

  @Test
  void readsRecordsThroughTheStoredIndex() throws IOException {
    ReadOptions options = ReadOptions.DEFAULT.withIndex(RELEASE_DIRECTORY.resolve("plain.idx"));
    try (RandomAccessReader reader = RandomAccessReader.open(findFiles("plain"), options)) {
      assertEquals(RECORD_COUNT, reader.size());
      for (int index = RECORD_COUNT - 1; index >= 0; index--) {
        assertEquals(index, verifyRecord(reader.read(index)));
      }
    }
  }

  @Test
  void resumesEveryPosition() throws IOException {
    List<String> lines = Files.readAllLines(RELEASE_DIRECTORY.resolve("positions.jsonl"));
    assertEquals(20, lines.size());
    for (String line : lines) {
      LoaderOptions options =
          LoaderOptions.DEFAULT
              .withBatchSize(getInt(line, "batch_size"))
              .withEpochs(getInt(line, "epochs"))
              .withShard(getInt(line, "shard"), getInt(line, "shards"))
              .withPosition(getField(line, "position"));
      if (!getField(line, "shuffle_seed").equals("null")) {
        options = options.withShuffleSeed(getInt(line, "shuffle_seed"));
      }
      LongStream.Builder ids = LongStream.builder();
      try (Loader<Batch> loader = Loader.open(findFiles(getField(line, "pattern")), options)) {
        for (Batch batch : loader) {
          LongStream.of(batch.longs("id")).forEach(ids);
        }
      }
      long[] expectedIds =
          Arrays.stream(getField(line, "remaining_ids").split(", "))
              .mapToLong(Long::parseLong)
              .toArray();
      assertArrayEquals(expectedIds, ids.build().toArray(), line);
    }
  }

  private static List<Path> findFiles(String pattern) throws IOException {
    return RecordFiles.find(RELEASE_DIRECTORY + "/" + pattern);
  }

  /** Checks feature x of a serialized Example, and returns its id. */
  private static long verifyRecord(byte[] record) {
    Example example = Example.parse(record);
    long id = example.longValue("id");
    Tensor x = example.tensor("x");
    assertArrayEquals(new long[] {2, 3}, x.shape());
    assertArrayEquals(
        IntStream.range(0, 6).mapToDouble(i -> 6 * id + i).toArray(), x.toDoubleArray());
    return id;
  }

  /** Returns the value of {@code key} in a line of JSON, without its quotes or brackets. */
  private static String getField(String line, String key) {
    Matcher matcher =
        Pattern.compile("\"" + key + "\": (?:\"([^\"]*)\"|\\[([^]]*)]|(\\w+))").matcher(line);
    assertTrue(matcher.find(), key);
    return matcher.group(matcher.start(1) >= 0 ? 1 : matcher.start(2) >= 0 ? 2 : 3);
  }

  private static int getInt(String line, String key) {
    return Integer.parseInt(getField(line, key));
  }
}
