package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LoaderPassTest {
  private static final LoaderOptions SHUFFLED =
      LoaderOptions.DEFAULT.withBatchSize(10).withShuffleSeed(1);

  private List<Path> paths;

  @BeforeEach
  void writeFile(@TempDir Path directory) throws IOException {
    paths = List.of(directory.resolve("ids"));
    try (RecordWriter writer = RecordWriter.create(paths.getFirst())) {
      writer.write(Batch.builder().put("id", LongStream.range(0, 100).toArray()).build());
      writer.commit();
    }
  }

  private static List<Long> readPass(Loader<Batch> loader) {
    List<Long> ids = new ArrayList<>();
    for (Batch batch : loader) {
      LongStream.of(batch.longs("id")).forEach(ids::add);
    }
    return ids;
  }

  @Test
  void eachIterationIsTheNextEpoch() throws IOException {
    try (Loader<Batch> whole = Loader.open(paths, SHUFFLED.withEpochs(4));
        Loader<Batch> loader = Loader.open(paths, SHUFFLED)) {
      List<Long> expected = readPass(whole);
      assertNotEquals(expected.subList(0, 100), expected.subList(100, 200));
      assertEquals(expected.subList(0, 100), readPass(loader));
      assertEquals(expected.subList(100, 200), readPass(loader));

      Iterator<Batch> abandoned = loader.iterator();
      abandoned.next();
      String position = loader.position();
      assertEquals(expected.subList(300, 400), readPass(loader));
      assertThrows(ConcurrentModificationException.class, abandoned::hasNext);

      loader.seek(position);
      loader.setEpoch(2);
      assertEquals(expected.subList(210, 300), readPass(loader));
      assertEquals(expected.subList(300, 400), readPass(loader));
      loader.setEpoch(1);
      loader.next();
      assertEquals(expected.subList(110, 200), readPass(loader));
      assertFails(
          IllegalArgumentException.class, "not a loader's position", () -> loader.seek("x"));
    }
  }

  @Test
  void shardsHaveEqualBatchCounts() throws IOException {
    for (int shard = 0; shard < 3; shard++) {
      LoaderOptions options = SHUFFLED.withBatchSize(11).withShard(shard, 3);
      try (Loader<Batch> equal = Loader.open(paths, options);
          Loader<Batch> unequal = Loader.open(paths, options.withEqualShards(false))) {
        assertEquals(4, equal.countBatches());
        assertEquals(shard == 0 ? 4 : 3, unequal.countBatches());
      }
    }
    try (Loader<Batch> endless = Loader.open(paths, SHUFFLED.withEpochs(LoaderOptions.ENDLESS))) {
      assertThrows(IllegalStateException.class, endless::countBatches);
    }
  }

  @Test
  void randomTransformRepeatsAfterAResume() throws IOException {
    List<Long> expected = new ArrayList<>();
    List<Long> resumed = new ArrayList<>();
    String position;
    try (Loader<Long> loader =
        Loader.openWithRandomTransform(paths, SHUFFLED, (_, random) -> random.nextLong())) {
      loader.next();
      position = loader.position();
      loader.forEach(expected::add);
    }
    LoaderOptions options = SHUFFLED.withWorkers(0).withPosition(position);
    try (Loader<Long> loader =
        Loader.openWithRandomTransform(paths, options, (_, random) -> random.nextLong())) {
      loader.forEach(resumed::add);
    }
    assertEquals(expected, resumed);
    assertEquals(9, new HashSet<>(resumed).size());
  }

  @Test
  void salvageSkipsAndCountsCorruptRecords() throws IOException {
    byte[] content = Files.readAllBytes(paths.getFirst());
    content[content.length / 2 + 15] ^= 1;
    Files.write(paths.getFirst(), content);
    List<SkippedRange> ranges = new ArrayList<>();
    try (Loader<Batch> loader =
        Loader.open(
            paths, SHUFFLED.withReadOptions(ReadOptions.DEFAULT.withSalvage(ranges::add)))) {
      assertEquals(99, readPass(loader).size());
      assertEquals(1, loader.skippedRangeCount());
    }
    assertEquals(List.of(content.length / 2L), ranges.stream().map(SkippedRange::offset).toList());

    ReadOptions failing =
        ReadOptions.DEFAULT.withSalvage(_ -> {
          throw new ArithmeticException("stop");
        });
    try (Loader<Batch> loader = Loader.open(paths, SHUFFLED.withReadOptions(failing))) {
      assertFails(ArithmeticException.class, "stop", loader::next);
    }
  }

  @Test
  void resultsOfUnknownSizeAreLimitedByCount() throws Exception {
    AtomicInteger resultCount = new AtomicInteger();
    LoaderOptions options = LoaderOptions.DEFAULT.withWorkers(2);
    try (Loader<Integer> loader = Loader.open(paths, options, _ -> resultCount.incrementAndGet())) {
      loader.next();
      Thread.sleep(300);
      assertTrue(resultCount.get() <= 4, resultCount + " results");
    }
  }
}
