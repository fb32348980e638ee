package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LoaderTest {
  private static final long[] IDS = LongStream.range(0, 1000).toArray();
  private static final LoaderOptions TENS = LoaderOptions.DEFAULT.withBatchSize(10);

  private List<Path> paths;

  @BeforeEach
  void writeShards(@TempDir Path folder) throws IOException {
    try (RecordWriter writer =
        RecordWriter.create(folder.resolve("ids"), WriteOptions.DEFAULT.withShardBytes(9000))) {
      writer.write(Batch.builder().put("id", IDS).build());
      writer.commit();
    }
    paths = RecordFiles.find(folder + "/ids-*");
  }

  @Test
  void takesEveryOption() throws IOException {
    assertArrayEquals(IDS, load(TENS));
    assertEquals(2 * 994, load(TENS.withBatchSize(7).withDropRemainder(true).withEpochs(2)).length);
    LoaderOptions shuffled = TENS.withShuffleSeed(-1).withShuffleBytes(10).withMemoryBudget(99);
    long[] order = load(shuffled.withWorkers(0));
    assertFalse(Arrays.equals(IDS, order));
    assertArrayEquals(order, load(shuffled.withWorkers(6)));
    assertArrayEquals(
        IDS,
        LongStream.range(0, 7)
            .flatMap(i -> LongStream.of(load(shuffled.withShard((int) i, 7))))
            .sorted()
            .toArray());
    try (Loader<Batch> loader = Loader.open(paths, shuffled.withEpochs(LoaderOptions.ENDLESS))) {
      loader.next();
      assertArrayEquals(
          Arrays.copyOfRange(order, 10, 1000), load(shuffled.withPosition(loader.position())));
      for (int i = 0; i < 100; i++) {
        loader.next();
      }
      assertEquals(1, loader.epoch());
      assertEquals("Schema[id: FIXED INT64 []]", loader.schema().toString());
    }
    try (Loader<Batch> loader = Loader.open(paths, TENS.withSchema(Schema.raw()))) {
      assertEquals(
          3, Example.parse(loader.next().tensor("record").toByteArrays()[3]).longValue("id"));
    }
    assertFails(
        IllegalArgumentException.class,
        "no shard 2",
        () -> Loader.open(paths, TENS.withShard(2, 2)));
    assertThrows(NoSuchFileException.class, () -> Loader.open(List.of(Path.of("absent")), TENS));
    assertFails(
        IOException.class,
        "limit",
        () -> Loader.open(paths, TENS.withReadOptions(ReadOptions.DEFAULT.withMaxRecordBytes(3))));
  }

  @Test
  void aTransformsExceptionComesInItsTurn() throws IOException {
    Error failure = new AssertionError("batch 5");
    for (int workers : new int[] {0, 3}) {
      try (Loader<Long> loader =
          Loader.open(
              paths,
              TENS.withWorkers(workers),
              batch -> {
                assertEquals(
                    workers != 0, Thread.currentThread().getName().equals("tenwire-loader"));
                if (batch.longs("id")[0] == 50) {
                  throw failure;
                }
                return batch.longs("id")[0];
              })) {
        for (long id = 0; id < 50; id += 10) {
          assertEquals(id, loader.next());
        }
        assertSame(failure, assertThrows(Error.class, loader::next));
        assertSame(failure, assertThrows(Error.class, loader::next));
        assertEquals(50, load(TENS.withPosition(loader.position()))[0]);
      }
    }
  }

  @Test
  void countsTheSizeOfATransformsResults() throws Exception {
    AtomicInteger made = new AtomicInteger();
    LoaderOptions options = TENS.withWorkers(6).withMemoryBudget(100 << 20);
    try (Loader<Integer> loader =
        Loader.open(paths, options, batch -> made.incrementAndGet(), result -> 30 << 20)) {
      loader.next();
      Thread.sleep(100);
      assertTrue(made.get() <= 4, made + " were made");
      assertTrue(loader.peakMemory() >= 30 << 20, loader.peakMemory() + " bytes");
    }
  }

  @Test
  void aWaitingCallEndsWithAnInterruptOrAClose() throws Exception {
    CompletableFuture<String> release = new CompletableFuture<>();
    Loader<String> loader = Loader.open(paths, TENS, batch -> release.join());
    Thread.currentThread().interrupt();
    assertThrows(InterruptedIOException.class, loader::next);
    assertTrue(Thread.interrupted());
    FutureTask<String> waiting = new FutureTask<>(loader::next);
    new Thread(waiting).start();
    Thread closer = new Thread(loader::close);
    closer.start();
    assertFails(ExecutionException.class, "closed", waiting::get);
    closer.join(200); // It now waits for the transform.
    assertFails(IllegalStateException.class, "closed", loader::next);
    release.complete("done");
    closer.join();
    loader.close();
    assertEquals(0, workers());
  }

  @Test
  void aTransformCannotUseItsLoader() throws IOException {
    CompletableFuture<Loader<Batch>> own = new CompletableFuture<>();
    try (Loader<Batch> loader =
        Loader.open(
            paths,
            TENS,
            batch -> {
              own.join().close();
              return batch;
            })) {
      own.complete(loader);
      assertFails(IllegalStateException.class, "its own loader", loader::next);
    }
  }

  @Test
  void aForgottenLoaderIsStopped() throws Exception {
    Loader.open(paths, TENS.withEpochs(LoaderOptions.ENDLESS)).next();
    while (workers() != 0) {
      System.gc();
      Thread.sleep(10);
    }
    try (Loader<Batch> loader = Loader.open(paths, TENS.withEpochs(0))) {
      assertNull(loader.next());
    }
  }

  @Test
  void memoryAndThreadsStayFlat() throws Exception {
    List<String> command =
        Checks.java(
            "-Xms128m",
            "-Xmx128m",
            "-XX:+AlwaysPreTouch",
            "-XX:TieredStopAtLevel=1",
            LoaderSoak.class.getName(),
            paths.getFirst().getParent().toString());
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, child.waitFor(), output);
  }

  static long workers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("tenwire-loader"))
        .count();
  }

  private long[] load(LoaderOptions options) {
    try (Loader<Batch> loader = Loader.open(paths, options)) {
      return StreamSupport.stream(loader.spliterator(), false)
          .flatMapToLong(batch -> LongStream.of(batch.longs("id")))
          .toArray();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
