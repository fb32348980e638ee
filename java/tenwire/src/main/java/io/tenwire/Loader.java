package io.tenwire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;

/**
 * Turns record files into batches, on several threads and within a budget of memory.
 *
 * <pre>{@code
 * LoaderOptions options = LoaderOptions.DEFAULT.withBatchSize(256).withShuffleSeed(1);
 * try (Loader<Batch> loader = Loader.open(RecordFiles.find("train-*"), options)) {
 *   for (int epoch = 0; epoch < 10; epoch++) {
 *     for (Batch batch : loader) { // Each pass is the next epoch.
 *       long[] labels = batch.longs("label");
 *     }
 *   }
 * }
 * }</pre>
 *
 * <p>An error comes where its batch would have, after all batches before it, and every later call
 * in that pass throws it again. A record that does not fit the schema is an {@link
 * IllegalArgumentException}. Thread-safe: calls take turns, and closing ends a call that is
 * waiting.
 *
 * @param <T> a {@link Batch}, or what the transform makes of one
 */
public final class Loader<T> implements Closeable, Iterable<T> {
  private static final int POLL_MILLIS = 50;

  private final Step step;
  private final Handle handle;
  private final boolean endless;
  private volatile boolean closing;

  // Guarded by this. An iterator is valid only in the pass that it first reads from.
  private long passId;
  private boolean passConsumed; // Whether an iterator has read from the pass, or it has ended.

  private Loader(List<Path> paths, LoaderOptions options, Step step) throws IOException {
    this.step = step;
    this.endless = options.isEndless();
    Schema schema = options.schema();
    try {
      this.handle =
          new Handle(this, options.open(Utf8.encode(paths), step), Native::freeLoader, _ -> {});
      schema =
          schema != null ? schema : Schema.read(new Reply(Native.loaderSchema(handle.address())));
    } finally {
      step.schema.complete(schema);
    }
  }

  /**
   * Starts loading.
   *
   * @param paths regular files, or patterns for them
   * @param options what to load, and how
   * @return the loader
   * @throws IOException if a file cannot be opened
   */
  public static Loader<Batch> open(List<Path> paths, LoaderOptions options) throws IOException {
    return open(paths, options, batch -> batch);
  }

  /**
   * Starts loading with a transform. A result that is a {@link Batch} counts in the budget with its
   * size. Other results are limited by count: at most one more than there are workers wait.
   *
   * @param <T> the transform's result
   * @param paths regular files, or patterns for them
   * @param options what to load, and how
   * @param transform runs on the workers, for several batches at once; what it throws reaches the
   *     caller in that batch's turn
   * @return the loader
   * @throws IOException if a file cannot be opened
   */
  public static <T> Loader<T> open(
      List<Path> paths, LoaderOptions options, Function<Batch, T> transform) throws IOException {
    return open(paths, options, transform, Loader::measureResult);
  }

  /**
   * Starts loading with a transform whose results have a size of their own.
   *
   * @param <T> the transform's result
   * @param paths regular files, or patterns for them
   * @param options what to load, and how
   * @param transform runs on the workers
   * @param sizeOf the bytes that a result holds, for the budget, or -1 if those are unknown
   * @return the loader
   * @throws IOException if a file cannot be opened
   */
  public static <T> Loader<T> open(
      List<Path> paths,
      LoaderOptions options,
      Function<Batch, T> transform,
      ToLongFunction<T> sizeOf)
      throws IOException {
    Objects.requireNonNull(transform, "transform");
    Objects.requireNonNull(sizeOf, "sizeOf");
    return new Loader<>(
        paths, options, Step.of(options, (batch, _) -> transform.apply(batch), sizeOf));
  }

  /**
   * Starts loading with a transform that draws random numbers. Its generator is seeded from the
   * shuffle seed, the epoch, the shard and the batch, so the results are the same after a resume
   * and for any number of workers. They are limited as by {@link #open(List, LoaderOptions,
   * Function)}.
   *
   * @param <T> the transform's result
   * @param paths regular files, or patterns for them
   * @param options what to load, and how
   * @param transform runs on the workers
   * @return the loader
   * @throws IOException if a file cannot be opened
   */
  public static <T> Loader<T> openWithRandomTransform(
      List<Path> paths, LoaderOptions options, BiFunction<Batch, RandomGenerator, T> transform)
      throws IOException {
    Objects.requireNonNull(transform, "transform");
    return new Loader<>(paths, options, Step.of(options, transform, Loader::measureResult));
  }

  private static long measureResult(Object result) {
    return result instanceof Batch batch ? batch.memory() : -1;
  }

  /**
   * Waits for the next batch.
   *
   * @return the batch, or null at the end of the pass
   * @throws IOException if a file is damaged or cannot be read, or the thread is interrupted, which
   *     loses no batch
   */
  @SuppressWarnings("unchecked") // The step makes only results of the transform.
  public T next() throws IOException {
    step.checkNotInside();
    synchronized (this) {
      while (!Native.awaitBatch(address(), POLL_MILLIS)) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("interrupted while waiting for a batch");
        }
      }
      T batch = (T) Native.nextBatch(address());
      passConsumed |= batch == null;
      return batch;
    }
  }

  /**
   * Iterates over a pass. If the current pass has ended, or another iterator has read from it, the
   * next pass starts and that iterator throws {@link ConcurrentModificationException}. An {@link
   * IOException} is wrapped in an {@link java.io.UncheckedIOException}. Its {@code hasNext} takes a
   * batch, which then counts for {@link #position}.
   *
   * @return the iterator
   */
  @Override
  public Iterator<T> iterator() {
    return new Lookahead<>(new PassReader(), "the pass has no more batches");
  }

  /**
   * Abandons the current pass, and starts the next one at the epoch after that of the last batch.
   * If nothing was taken from the current pass, the position stays.
   */
  public void startNextPass() {
    changePass(() -> Native.startNextPass(address()));
  }

  /**
   * Starts a pass at an epoch. A restored position in that epoch stays, until a batch is taken.
   *
   * @param epoch from 0
   */
  public void setEpoch(long epoch) {
    if (epoch < 0) {
      throw new IllegalArgumentException("epoch is negative: " + epoch);
    }
    changePass(() -> Native.setEpoch(address(), epoch));
  }

  /**
   * Resumes the pass that a position is from. The files' content, the shuffle and the shard must be
   * the same.
   *
   * @param position what {@link #position} returned
   */
  public void seek(String position) {
    changePass(() -> Native.seekLoader(address(), position.getBytes(UTF_8)));
  }

  /**
   * Returns the number of batches in a whole pass. The records are counted once.
   *
   * @return the count
   * @throws IOException if a file is damaged or cannot be read
   * @throws IllegalStateException if the epochs are endless
   */
  public long countBatches() throws IOException {
    step.checkNotInside();
    if (endless) {
      throw new IllegalStateException("a loader with endless epochs has no batch count");
    }
    synchronized (this) {
      return Native.countBatches(address());
    }
  }

  /**
   * Returns the point after the last batch that was taken. After the end of a pass of one epoch,
   * that is the start of the next epoch.
   *
   * @return a line of text for {@link #seek} or {@link LoaderOptions#withPosition}
   */
  public String position() {
    return readState().position();
  }

  /**
   * Returns the epoch of the last batch that was taken, or before one, that at which the pass
   * starts.
   *
   * @return its number, from 0
   */
  public long epoch() {
    return readState().epoch();
  }

  /**
   * Returns the most that has counted against the budget at once in this pass, as of the last
   * batch.
   *
   * @return the number of bytes
   */
  public long peakMemory() {
    return readState().peakMemory();
  }

  /**
   * Returns how many corrupt ranges have been skipped in this pass, when salvaging.
   *
   * @return the count
   */
  public long skippedRangeCount() {
    return readState().skippedRangeCount();
  }

  /**
   * Returns the schema that was given or inferred.
   *
   * @return the schema
   */
  public Schema schema() {
    return step.schema.join();
  }

  /** Stops the threads, after the transforms that are running, and frees all memory. */
  @Override
  public void close() {
    step.checkNotInside();
    closing = true;
    synchronized (this) {
      // Any call in progress has ended, and later ones fail.
    }
    // This waits for running transforms, which must not hold up those failures.
    synchronized (handle) {
      handle.release();
    }
    Reference.reachabilityFence(this);
  }

  private record State(String position, long epoch, long peakMemory, long skippedRangeCount) {}

  private State readState() {
    step.checkNotInside();
    synchronized (this) {
      Reply reply = new Reply(Native.loaderState(address()));
      return new State(reply.text(), reply.word(), reply.word(), reply.word());
    }
  }

  private void changePass(Runnable change) {
    step.checkNotInside();
    synchronized (this) {
      change.run();
      passId++;
      passConsumed = false;
    }
  }

  /** Reads one pass for an iterator. */
  private final class PassReader implements Lookahead.Source<T> {
    private long readerPassId = -1;
    private boolean ended;

    @Override
    public T next() throws IOException {
      step.checkNotInside();
      synchronized (Loader.this) {
        if (ended) {
          return null;
        }
        if (readerPassId < 0 && passConsumed) {
          startNextPass();
        } else if (readerPassId >= 0 && readerPassId != passId) {
          throw new ConcurrentModificationException("the loader has started another pass");
        }
        T batch = Loader.this.next();
        readerPassId = passId;
        passConsumed = true;
        ended = batch == null;
        return batch;
      }
    }
  }

  private long address() {
    if (closing) {
      throw new IllegalStateException("the loader is closed");
    }
    return handle.address();
  }

  /**
   * What the workers call. It must not refer to the loader, which could then never be collected.
   */
  static final class Step {
    private final CompletableFuture<Schema> schema = new CompletableFuture<>();
    private final ThreadLocal<Boolean> inside = new ThreadLocal<>();
    private final ClassLoader classes = Thread.currentThread().getContextClassLoader();
    private final Consumer<SkippedRange> salvage;
    private final BiFunction<Batch, RandomGenerator, ?> transform;
    private final ToLongFunction<Object> sizeOf;

    private Step(
        Consumer<SkippedRange> salvage,
        BiFunction<Batch, RandomGenerator, ?> transform,
        ToLongFunction<Object> sizeOf) {
      this.salvage = salvage;
      this.transform = transform;
      this.sizeOf = sizeOf;
    }

    @SuppressWarnings("unchecked") // sizeOf is given only results of the transform.
    static <T> Step of(
        LoaderOptions options,
        BiFunction<Batch, RandomGenerator, T> transform,
        ToLongFunction<T> sizeOf) {
      return new Step(options.salvage(), transform, (ToLongFunction<Object>) sizeOf);
    }

    /** Called by the native library. Sets {@code size[0]} to the result's bytes, or to -1. */
    Object apply(Object[] parts, long seed, long[] size) {
      if (Thread.currentThread().getContextClassLoader() == null) {
        Thread.currentThread().setContextClassLoader(classes); // A native thread has none.
      }
      Batch batch = Batch.read(schema.join(), parts);
      inside.set(true);
      try {
        Object result = transform.apply(batch, new SplittableRandom(seed));
        size[0] = sizeOf.applyAsLong(Objects.requireNonNull(result, "the transform returned null"));
        return result;
      } finally {
        inside.remove();
      }
    }

    /** Called by the native library, inside {@link Loader#next}. */
    void report(byte[] encodedRange) {
      Reply reply = new Reply(encodedRange);
      inside.set(true);
      try {
        salvage.accept(new SkippedRange(reply.text(), reply.word(), reply.word(), reply.text()));
      } finally {
        inside.remove();
      }
    }

    void checkNotInside() {
      if (inside.get() != null) {
        throw new IllegalStateException(
            "a transform or a salvage callback cannot use its own loader");
      }
    }
  }
}
