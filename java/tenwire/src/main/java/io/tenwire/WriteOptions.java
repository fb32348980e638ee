package io.tenwire;

import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * How to write record files. Options that do not go together are refused when the writer is made.
 * Immutable.
 */
public final class WriteOptions {
  /**
   * One file, which must not exist yet and is synced at the commit. It is compressed with gzip if
   * its name ends in {@code .gz}.
   */
  public static final WriteOptions DEFAULT = new WriteOptions(new Draft());

  final boolean overwrite;
  final boolean sync;
  final Compression compression; // Null to follow the file name.
  final int level;
  final int threads;
  final int shards;
  final long shardBytes;
  final String suffix;
  final boolean index;

  /** The same fields while they change, with their defaults. */
  private static final class Draft {
    boolean overwrite;
    boolean sync = true;
    Compression compression;
    int level;
    int threads;
    int shards;
    long shardBytes;
    String suffix = "";
    boolean index;
  }

  private WriteOptions(Draft draft) {
    overwrite = draft.overwrite;
    sync = draft.sync;
    compression = draft.compression;
    level = draft.level;
    threads = draft.threads;
    shards = draft.shards;
    shardBytes = draft.shardBytes;
    suffix = draft.suffix;
    index = draft.index;
  }

  /**
   * Sets whether an existing file or set of shards is replaced at the commit, or refused at the
   * start.
   *
   * @param overwrite whether to replace it
   * @return the changed options
   */
  public WriteOptions withOverwrite(boolean overwrite) {
    return with(draft -> draft.overwrite = overwrite);
  }

  /**
   * Sets whether the commit waits until the file is on the disk, so that it survives a power cut.
   *
   * @param sync whether to wait
   * @return the changed options
   */
  public WriteOptions withSync(boolean sync) {
    return with(draft -> draft.sync = sync);
  }

  /**
   * Sets the compression of each whole file. By default it is gzip if the path, followed by the
   * suffix, ends in {@code .gz}, and otherwise none.
   *
   * @param compression the format
   * @return the changed options
   */
  public WriteOptions withCompression(Compression compression) {
    return with(draft -> draft.compression = Objects.requireNonNull(compression));
  }

  /**
   * Chooses how to compress. The default, 0, uses ISA-L on several threads. 1 to 9 use zlib on one,
   * which is far slower and gives exactly TensorFlow's file; its default is 6.
   *
   * @param level from 0 to 9
   * @return the changed options
   */
  public WriteOptions withLevel(int level) {
    return with(draft -> draft.level = level);
  }

  /**
   * Sets the threads that level 0 compresses on, the caller's included. The file does not depend on
   * it.
   *
   * @param threads the number, or 0 for one on each processor
   * @return the changed options
   */
  public WriteOptions withThreads(int threads) {
    return with(draft -> draft.threads = threads);
  }

  /**
   * Deals the records out in turn to a set of files, named {@code <path>-00000-of-00008}. The set
   * appears only when all are written, and replaces the whole of an older one.
   *
   * @param shards the number of files, or 0 for one plain name
   * @return the changed options
   */
  public WriteOptions withShards(int shards) {
    return with(draft -> draft.shards = shards);
  }

  /**
   * Like {@link #withShards}, but starts a new file rather than pass a size.
   *
   * @param bytes the size before compression, or 0 for no shards
   * @return the changed options
   */
  public WriteOptions withShardBytes(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("the shard size is negative: " + bytes);
    }
    return with(draft -> draft.shardBytes = bytes);
  }

  /**
   * Sets what follows the numbers in the name of a shard.
   *
   * @param suffix such as {@code .tfrecord.gz}
   * @return the changed options
   */
  public WriteOptions withSuffix(String suffix) {
    return with(draft -> draft.suffix = Objects.requireNonNull(suffix));
  }

  /**
   * Sets whether each uncompressed file gets an index for {@link RandomAccessReader}, NVIDIA DALI
   * and the {@code tfrecord} package, named as the file plus {@code .idx}.
   *
   * @param index whether to write them
   * @return the changed options
   */
  public WriteOptions withIndex(boolean index) {
    return with(draft -> draft.index = index);
  }

  long createWriter(byte[] path) throws IOException {
    return Native.createWriter(
        path,
        overwrite,
        sync,
        compression == null ? -1 : compression.ordinal(),
        level,
        threads,
        shards,
        shardBytes,
        Utf8.encode(suffix),
        index);
  }

  private WriteOptions with(Consumer<Draft> change) {
    Draft draft = new Draft();
    draft.overwrite = overwrite;
    draft.sync = sync;
    draft.compression = compression;
    draft.level = level;
    draft.threads = threads;
    draft.shards = shards;
    draft.shardBytes = shardBytes;
    draft.suffix = suffix;
    draft.index = index;
    change.accept(draft);
    return new WriteOptions(draft);
  }
}
