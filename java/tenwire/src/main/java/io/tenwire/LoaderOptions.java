package io.tenwire;

import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;

/** What a {@link Loader} loads, and how. Immutable. */
public final class LoaderOptions {
  /** One epoch in order, a record to a batch, an inferred schema, and a budget of 256 MiB. */
  public static final LoaderOptions DEFAULT = new LoaderOptions(new Values());

  /** For {@link #withEpochs}: no end. */
  public static final long ENDLESS = Long.MAX_VALUE;

  private final Values values;

  /** Does not change once it is in a LoaderOptions. -1 stands for the native library's default. */
  private static final class Values implements Cloneable {
    Schema schema;
    long batchSize = 1;
    boolean dropRemainder;
    long epochs = 1;
    long workers = -1;
    boolean shuffle;
    long seed;
    long shuffleBytes;
    long shard;
    long shards = 1;
    boolean equalShards = true;
    long memoryBudget = -1;
    String position = "";
    ReadOptions reading = ReadOptions.DEFAULT;

    @Override
    protected Values clone() {
      try {
        return (Values) super.clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private LoaderOptions(Values values) {
    this.values = values;
  }

  /**
   * Sets what to decode, in place of an inferred schema.
   *
   * @param schema the schema; {@link Schema#raw} decodes nothing
   * @return the changed options
   */
  public LoaderOptions withSchema(Schema schema) {
    return with(next -> next.schema = Objects.requireNonNull(schema, "schema"));
  }

  /**
   * Sets the size of a batch. The last batch of each epoch may be smaller.
   *
   * @param records 1 or more
   * @return the changed options
   */
  public LoaderOptions withBatchSize(int records) {
    return with(next -> next.batchSize = count(records, "batch size"));
  }

  /**
   * Sets whether the last batch of each epoch is dropped if it is smaller.
   *
   * @param drop whether it is
   * @return the changed options
   */
  public LoaderOptions withDropRemainder(boolean drop) {
    return with(next -> next.dropRemainder = drop);
  }

  /**
   * Sets the number of epochs in a pass.
   *
   * @param epochs 0 or more, or {@link #ENDLESS}
   * @return the changed options
   */
  public LoaderOptions withEpochs(long epochs) {
    return with(next -> next.epochs = count(epochs, "number of epochs"));
  }

  /**
   * Sets the number of threads that read, decode and transform. The batches do not depend on it.
   *
   * @param workers 0 leaves it all to the caller; the default is one for each processor, up to four
   * @return the changed options
   */
  public LoaderOptions withWorkers(int workers) {
    return with(next -> next.workers = count(workers, "number of workers"));
  }

  /**
   * Gives each epoch another order. Uncompressed files are shuffled exactly, across all of them. If
   * any is compressed, the order of the files is shuffled, and their records through a buffer.
   *
   * @param seed what the orders follow from
   * @return the changed options
   */
  public LoaderOptions withShuffleSeed(long seed) {
    return with(next -> {
      next.shuffle = true;
      next.seed = seed;
    });
  }

  /**
   * Sets the size of the buffer that shuffles compressed files.
   *
   * @param bytes at most half of the budget; a quarter by default
   * @return the changed options
   */
  public LoaderOptions withShuffleBytes(long bytes) {
    return with(next -> next.shuffleBytes = count(bytes, "size of the shuffle buffer"));
  }

  /**
   * Takes a part of the data. Loaders that differ only in {@code index} see each record exactly
   * once an epoch between them.
   *
   * @param index from 0
   * @param count the number of parts, which may exceed that of the files
   * @return the changed options
   */
  public LoaderOptions withShard(int index, int count) {
    return with(next -> {
      next.shard = count(index, "shard");
      next.shards = count(count, "number of shards");
    });
  }

  /**
   * Sets whether each shard gets the same number of batches, for which the records are counted
   * once.
   *
   * @param equalShards true by default; if false, each shard gets an equal fraction of the files
   * @return the changed options
   */
  public LoaderOptions withEqualShards(boolean equalShards) {
    return with(next -> next.equalShards = equalShards);
  }

  /**
   * Sets the budget for records that were read, the shuffle buffer, and batches that were not yet
   * returned, on the heap and off it. A batch that needs more is loaded alone. An exact shuffle
   * takes 8 bytes a record besides.
   *
   * @param bytes 1 or more
   * @return the changed options
   */
  public LoaderOptions withMemoryBudget(long bytes) {
    return with(next -> next.memoryBudget = count(bytes, "memory budget"));
  }

  /**
   * Makes the first pass resume where another loader was; see {@link Loader#seek}.
   *
   * @param position what {@link Loader#position} returned
   * @return the changed options
   */
  public LoaderOptions withPosition(String position) {
    return with(next -> next.position = Objects.requireNonNull(position, "position"));
  }

  /**
   * Sets the limit on a record's size, whether shards may be missing, and whether to salvage. The
   * salvage callback runs on the thread that takes a batch.
   *
   * @param reading with nothing else set
   * @return the changed options
   */
  public LoaderOptions withReadOptions(ReadOptions reading) {
    if (reading.follow || reading.index != null) {
      throw new IllegalArgumentException("a loader cannot follow or be given an index");
    }
    return with(next -> next.reading = reading);
  }

  Schema schema() {
    return values.schema;
  }

  Consumer<SkippedRange> salvage() {
    return values.reading.salvage;
  }

  boolean isEndless() {
    return values.epochs == ENDLESS;
  }

  long open(byte[][] paths, Loader.Step step) throws IOException {
    Tape tape = new Tape(256).flag(values.schema != null);
    if (values.schema != null) {
      values.schema.describe(tape);
    }
    tape.word(values.batchSize).flag(values.dropRemainder).word(values.epochs).word(values.workers);
    tape.flag(values.shuffle).word(values.seed).word(values.shuffleBytes);
    tape.word(values.shard).word(values.shards).word(values.memoryBudget).text(values.position);
    tape.word(values.reading.maxRecordBytes).flag(values.reading.allowMissingShards);
    tape.flag(values.equalShards).flag(values.reading.salvage != null);
    return tape.call(
        (words, size, references) -> Native.openLoader(paths, words, size, references, step));
  }

  private static long count(long value, String what) {
    if (value < 0) {
      throw new IllegalArgumentException("the " + what + " is negative: " + value);
    }
    return value;
  }

  private LoaderOptions with(Consumer<Values> change) {
    Values next = values.clone();
    change.accept(next);
    return new LoaderOptions(next);
  }
}
