package io.tenwire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/**
 * The native methods. Where one takes both {@code array} and {@code direct}, the bytes are in the
 * array unless it is null. A <i>slice</i> is a long with an offset in its upper half and a size in
 * its lower. For {@code words}, {@code size} and {@code references} see {@link Tape}.
 */
final class Native {
  static final int SMALL_REPLY = 160;

  // Values of absl::StatusCode.
  private static final int INVALID_ARGUMENT = 3;
  private static final int NOT_FOUND = 5;
  private static final int ALREADY_EXISTS = 6;
  private static final int PERMISSION_DENIED = 7;
  private static final int DATA_LOSS = 15;

  static {
    NativeLibrary.load();
  }

  private Native() {}

  /** Called by the library as it loads. */
  static void checkVersion(String library) {
    if (!library.equals(BuildInfo.VERSION)) {
      throw new UnsatisfiedLinkError(
          "it is of release " + library + ", but this jar is " + BuildInfo.VERSION);
    }
  }

  /** Returns the names, each ended by a zero byte. */
  static native byte[] findFiles(byte[][] patterns, boolean allowMissingShards) throws IOException;

  static native int elementSize(int dtype);

  static native int componentSize(int dtype);

  /**
   * Checks that a shape fits data of {@code size} bytes, or strings. Puts what precedes the
   * elements of the serialized tensor in {@code header} and returns its length; returns 0 for
   * numbers that are too many for an array.
   */
  static int tensorHeader(int dtype, long size, long[] shape, byte[] header) {
    int rank = shape.length;
    return tensorHeader(
        dtype,
        size,
        rank,
        rank > 0 ? shape[0] : 0,
        rank > 1 ? shape[1] : 0,
        rank > 2 ? shape[2] : 0,
        rank > 3 ? shape[3] : 0,
        shape,
        header);
  }

  private static native int tensorHeader(
      int dtype,
      long size,
      int rank,
      long first,
      long second,
      long third,
      long fourth,
      long[] shape,
      byte[] header);

  /** What precedes a string of a tensor: its bytes from the lowest on, and their count on top. */
  static native long stringPrefix(int size);

  static native int measure(byte[] words, int size, Object[] references);

  static native byte[] serialize(byte[] words, int size, Object[] references);

  /** Returns the bytes written, or -1 if there is not enough room. */
  static native int serializeTo(
      byte[] words,
      int size,
      Object[] references,
      byte[] array,
      ByteBuffer direct,
      int offset,
      int room);

  /**
   * Returns a {@link Reply}, in {@code small} if it fits its {@link #SMALL_REPLY} bytes: the dtype;
   * whether the elements were decoded; the dimensions; and a slice for each string, or one for all
   * numbers. The slices are of the reply if they were decoded, and else of the input. A {@code
   * dtype} of 0 accepts any, and a negative {@code maxFillBytes} is the default.
   */
  static native byte[] parseTensor(
      byte[] array,
      ByteBuffer direct,
      int offset,
      int length,
      int dtype,
      long maxFillBytes,
      byte[] small);

  /**
   * Returns the number of features, and for each: the slice of its key; {@code count << 3 | inPlace
   * << 2 | kind}; and its values. Those are one slice if {@code inPlace}, and otherwise a long
   * each: an integer, the bits of a float, or a slice. Then for each feature list: the slice of its
   * key, the number of steps, and each step as a feature without its key.
   */
  static native long[] parseExample(
      byte[] array, ByteBuffer direct, int offset, int length, boolean withLists);

  static native int recordType(byte[] array, ByteBuffer direct, int offset, int length);

  /** Returns a {@link Reply}. */
  static native byte[] parseResponse(byte[] array, ByteBuffer direct, int offset, int length);

  /** Takes a schema, and returns the type of its records. */
  static native int checkSchema(byte[] words, int size, Object[] references);

  /** Takes a schema and records, and returns what {@link Batch#read} takes. */
  static native Object[] decode(byte[] words, int size, Object[] references);

  /** Takes a schema and a batch, and returns a {@link Reply} of the records. */
  static native byte[] encode(byte[] words, int size, Object[] references);

  /** Takes records. Both return a {@link Reply}. */
  static native byte[] summarize(byte[] words, int size, Object[] references);

  /** A negative {@code records} is the default sample. */
  static native byte[] summarizeFiles(byte[][] paths, long records, boolean allowMissingShards)
      throws IOException;

  static native long createSummarizer();

  static native void addToSample(long reader, Port port, long summarizer, int files, long records)
      throws IOException;

  /** Returns a {@link Reply}, as {@link #summarize} does. */
  static native byte[] finishSummary(long summarizer);

  static native void freeSummarizer(long summarizer);

  /** Returns a {@link Reply} of the run's begin, end and records. */
  static native byte[] findRun(Port file, long size, long from, long to, boolean guess)
      throws IOException;

  static native long openLoader(
      byte[][] paths, byte[] words, int size, Object[] references, Loader.Step step)
      throws IOException;

  static native boolean awaitBatch(long loader, int millis);

  /** Returns what the step made, or null at the end. */
  static native Object nextBatch(long loader) throws IOException;

  static native void startNextPass(long loader);

  static native void setEpoch(long loader, long epoch);

  static native void seekLoader(long loader, byte[] position);

  static native long countBatches(long loader) throws IOException;

  static native byte[] loaderSchema(long loader);

  /** Returns a {@link Reply} of the position, the epoch and the peak of memory. */
  static native byte[] loaderState(long loader);

  static native void freeLoader(long loader);

  /** With no path, writes to the port's stream. */
  static native long createWriter(
      byte[] path,
      boolean overwrite,
      boolean sync,
      int compression,
      int level,
      int threads,
      int shards,
      long shardBytes,
      byte[] suffix,
      boolean index)
      throws IOException;

  static native long appendWriter(byte[] path, Port port, boolean sync, boolean cut)
      throws IOException;

  /**
   * Writes the records of a tape. If the last is refused before its first byte, returns why, and
   * the writer stays usable. After an exception it must not be used.
   */
  static native byte[] write(long writer, Port port, byte[] words, int size, Object[] references)
      throws IOException;

  /** The same for a flag, a schema if it is set, and a batch. Otherwise the last schema holds. */
  static native byte[] writeBatch(
      long writer, Port port, byte[] words, int size, Object[] references) throws IOException;

  static native void flush(long writer, Port port) throws IOException;

  static native void commit(long writer, Port port) throws IOException;

  /** Returns where the records are; empty for a pipe or a stream. */
  static native byte[] keep(long writer, Port port) throws IOException;

  static native void freeWriter(long writer);

  /** With no paths, reads the port's stream. */
  static native long openReader(
      byte[][] paths,
      int maxRecordBytes,
      boolean salvage,
      boolean follow,
      boolean allowMissingShards,
      byte[] name,
      long firstRecord,
      long firstOffset)
      throws IOException;

  /**
   * Fills {@code batch} with small records, each after its length as a little-endian int, and
   * returns the bytes used: 0 at the end. For a large record, returns minus its size instead.
   */
  static native int readBatch(long reader, Port port, byte[] batch) throws IOException;

  static native void readInto(long reader, Port port, byte[] record) throws IOException;

  /** Takes the schema for {@link #readColumns}. */
  static native void setSchema(long reader, byte[] words, int size, Object[] references);

  /**
   * Returns what {@link Batch#read} takes, or null at the end. What the stream threw after those
   * records is left in {@code deferred[0]}.
   */
  static native Object[] readColumns(
      long reader, Port port, int rows, long bytes, Throwable[] deferred) throws IOException;

  static native int compression(long reader);

  static native boolean tensorFlowMayLoseRecords(long reader);

  static native void freeReader(long reader);

  static native long count(byte[] path) throws IOException;

  static native long writeIndex(byte[] records, byte[] index, boolean overwrite, boolean sync)
      throws IOException;

  static native long openRandomAccess(
      byte[][] paths, byte[] index, int maxRecordBytes, boolean allowMissingShards)
      throws IOException;

  static native long size(long reader);

  static native byte[] readAt(long reader, long index) throws IOException;

  static native void freeRandomAccess(long reader);

  /** Called by the native library to make the exception for a status. */
  private static Exception error(int code, byte[] utf8, boolean aboutFile) {
    String message = Utf8.decodeMessage(utf8);
    if (!aboutFile || code == INVALID_ARGUMENT) {
      return new IllegalArgumentException(message);
    }
    return switch (code) {
      case NOT_FOUND -> new NoSuchFileException(null, null, message);
      case ALREADY_EXISTS -> new FileAlreadyExistsException(null, null, message);
      case PERMISSION_DENIED -> new AccessDeniedException(null, null, message);
      case DATA_LOSS -> new DataLossException(message);
      default -> new IOException(message);
    };
  }
}
