package io.tenwire;

import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.StampedLock;

/**
 * Reads records by number from uncompressed files, checking both checksums of each. Records are
 * numbered through all files, from 0, and cost 8 bytes of native memory each.
 *
 * <p>A file's index is used if there is one, and otherwise its headers are scanned. An index that
 * does not fit its file is an {@link IOException}, and so is a compressed file. Damage affects only
 * the calls that meet it.
 *
 * <p>Many threads can read at once. Once closed, the reader throws {@link IllegalStateException}.
 */
public final class RandomAccessReader implements Closeable {
  private final StampedLock lock = new StampedLock();
  private final Handle handle;
  private final long size;

  private RandomAccessReader(long address) {
    this.size = Native.size(address);
    this.handle = new Handle(this, address, Native::freeRandomAccess, _ -> {});
  }

  /**
   * Opens a file, with the default options.
   *
   * @param path a file or a pattern
   * @return the reader
   * @throws IOException if it cannot be opened, or a header is damaged
   */
  public static RandomAccessReader open(Path path) throws IOException {
    return open(List.of(path), ReadOptions.DEFAULT);
  }

  /**
   * Opens files.
   *
   * @param paths files or patterns, as for {@link RecordReader#open(List, ReadOptions)}
   * @param options limits and the index; neither salvage nor follow
   * @return the reader
   * @throws IOException if one cannot be opened, or a header is damaged
   */
  public static RandomAccessReader open(List<Path> paths, ReadOptions options) throws IOException {
    if (options.salvage != null || options.follow) {
      throw new IllegalArgumentException("only a RecordReader can salvage or follow");
    }
    byte[] index = options.index == null ? new byte[0] : Utf8.encode(options.index);
    return new RandomAccessReader(
        Native.openRandomAccess(
            Utf8.encode(paths), index, options.maxRecordBytes, options.allowMissingShards));
  }

  /**
   * Writes the index of an uncompressed file, as NVIDIA DALI and the {@code tfrecord} package read
   * it.
   *
   * @param records the record file
   * @param index the file to write; readers look for the name of {@code records} plus {@code .idx}
   * @param options whether to overwrite and to sync
   * @return the number of records
   * @throws IOException if reading or writing fails, or a header is damaged
   */
  public static long writeIndex(Path records, Path index, WriteOptions options) throws IOException {
    return Native.writeIndex(
        Utf8.encode(records), Utf8.encode(index), options.overwrite, options.sync);
  }

  /**
   * Returns the number of records.
   *
   * @return the number in all files
   */
  public long size() {
    return size;
  }

  /**
   * Reads one record.
   *
   * @param index from 0 to {@code size() - 1}
   * @return a new array
   * @throws IOException if the record is damaged or cannot be read
   */
  public byte[] read(long index) throws IOException {
    return read(new long[] {index})[0];
  }

  /**
   * Reads several records.
   *
   * @param indices each from 0 to {@code size() - 1}
   * @return new arrays, in the order asked for
   * @throws IOException if a record is damaged or cannot be read
   */
  public byte[][] read(long[] indices) throws IOException {
    byte[][] records = new byte[indices.length][];
    long stamp = lock.readLock();
    try {
      if (!handle.isOpen()) {
        throw new IllegalStateException("the reader is closed");
      }
      for (int i = 0; i < records.length; i++) {
        if (indices[i] < 0 || indices[i] >= size) {
          throw new IndexOutOfBoundsException(
              "there is no record " + indices[i] + " among " + size);
        }
        records[i] = Native.readAt(handle.address(), indices[i]);
      }
      return records;
    } finally {
      lock.unlockRead(stamp);
      Reference.reachabilityFence(this);
    }
  }

  /** Closes the files. Waits for reads that other threads have begun. */
  @Override
  public void close() {
    long stamp = lock.writeLock();
    try {
      handle.release();
    } finally {
      lock.unlockWrite(stamp);
      Reference.reachabilityFence(this);
    }
  }
}
