package io.tenwire;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * Reads the records of TFRecord files in order, checking both checksums of each. Each file's
 * compression is detected from its content.
 *
 * <pre>{@code
 * try (RecordReader reader = RecordReader.open(path)) {
 *   for (byte[] record : reader) {
 *     Tensor volume = Example.parse(record).tensor("volume");
 *   }
 * }
 * }</pre>
 *
 * <p>Damage of any kind is a {@link DataLossException}, after all records before it. Later reads
 * throw it again. Once closed, the reader throws {@link IllegalStateException}.
 *
 * <p>Thread-safe: calls take turns, and each record goes to one caller.
 */
public final class RecordReader implements Closeable, Iterable<byte[]> {
  private final String name;
  private final Port port;
  private final Handle handle;

  /** Small records, fetched many at a time. A reader of columns needs no room for them. */
  private ByteBuffer batch = ByteBuffer.allocate(0);

  /** The schema that the native library has. */
  private Schema schema;

  /** What the stream threw after the records of the last batch. */
  private final Throwable[] deferred = new Throwable[1];

  private RecordReader(String name, Port port, long address) {
    this.name = name;
    this.port = port;
    this.handle = new Handle(this, address, Native::freeReader, _ -> {});
  }

  /**
   * Opens a file, with the default options.
   *
   * @param path a file, a pipe or a pattern
   * @return the reader
   * @throws IOException if it cannot be opened
   */
  public static RecordReader open(Path path) throws IOException {
    return open(path, ReadOptions.DEFAULT);
  }

  /**
   * Opens a file.
   *
   * @param path a file, a pipe or a pattern
   * @param options limits, and whether to salvage or follow
   * @return the reader
   * @throws IOException if it cannot be opened
   */
  public static RecordReader open(Path path, ReadOptions options) throws IOException {
    return open(List.of(path), options);
  }

  /**
   * Opens files, to read one after another.
   *
   * <p>A path that does not exist and has a {@code *}, {@code ?} or {@code [} is a shell pattern,
   * whose matches are sorted. If a pattern matches a shard such as {@code train-00003-of-00008}, or
   * the list has two of a set, all of that set must exist.
   *
   * @param paths files or patterns
   * @param options limits, and whether to salvage or follow
   * @return the reader
   * @throws IOException if a file or a shard is missing, or a pattern matches nothing
   */
  public static RecordReader open(List<Path> paths, ReadOptions options) throws IOException {
    long address = options.openReader(Utf8.encode(paths));
    return new RecordReader(paths.getFirst().toString(), Port.of(options.salvage), address);
  }

  /**
   * Reads a stream, with the default options.
   *
   * @param in the stream
   * @return the reader
   * @throws IOException if the reader cannot be set up
   */
  public static RecordReader open(InputStream in) throws IOException {
    return open(in, ReadOptions.DEFAULT);
  }

  /**
   * Reads a stream, which the reader never closes. Its exceptions reach the caller of {@link #read}
   * unchanged.
   *
   * @param in the stream, which needs no buffer
   * @param options limits, and whether to salvage or follow
   * @return the reader
   * @throws IOException if the reader cannot be set up
   */
  public static RecordReader open(InputStream in, ReadOptions options) throws IOException {
    return new RecordReader(options.name, Port.from(in, options.salvage), options.openReader(null));
  }

  /**
   * Reads a channel, as {@link #open(InputStream, ReadOptions)} does a stream.
   *
   * @param channel a channel in blocking mode
   * @param options limits, and whether to salvage or follow
   * @return the reader
   * @throws IOException if the reader cannot be set up
   */
  public static RecordReader open(ReadableByteChannel channel, ReadOptions options)
      throws IOException {
    return open(Channels.newInputStream(channel), options);
  }

  /**
   * Counts the records of one file. An uncompressed file is counted from its headers alone, so
   * damage inside a payload goes unseen.
   *
   * @param path the file
   * @return the number of records
   * @throws IOException if the file is damaged or cannot be read
   */
  public static long count(Path path) throws IOException {
    return Native.count(Utf8.encode(path));
  }

  /**
   * Tells how the current file is compressed.
   *
   * @return the compression; {@code NONE} before the first read
   */
  public synchronized Compression compression() {
    return Compression.values()[Native.compression(address())];
  }

  /**
   * Tells whether the current file, as far as it has been read, joins compressed streams in a way
   * that can make TensorFlow stop early without an error. Tenwire reads them all.
   *
   * @return whether it does
   */
  public synchronized boolean tensorFlowMayLoseRecords() {
    return Native.tensorFlowMayLoseRecords(address());
  }

  /**
   * Reads the next record.
   *
   * @return a new array, or null at the end; when following, null means none yet
   * @throws IOException if the file is damaged or cannot be read
   */
  public synchronized byte[] read() throws IOException {
    long reader = addressToRead();
    if (!batch.hasRemaining()) {
      if (batch.capacity() == 0) {
        batch = ByteBuffer.allocate(32 << 10).order(ByteOrder.LITTLE_ENDIAN).limit(0);
      }
      int size = Native.readBatch(reader, port, batch.array());
      if (size == 0) {
        return null;
      }
      if (size < 0) {
        byte[] record = new byte[-size];
        Native.readInto(reader, port, record);
        return record;
      }
      batch.clear().limit(size);
    }
    int start = batch.position() + Integer.BYTES;
    int end = start + batch.getInt(batch.position());
    byte[] record = Arrays.copyOfRange(batch.array(), start, end);
    batch.position(end);
    return record;
  }

  /**
   * Reads the next records as columns. A batch may have fewer rows than asked for at the end,
   * before an error, and just after a call of {@link #read}.
   *
   * @param schema what to decode
   * @param rows the most records to read
   * @return the batch, or null at a clean end
   * @throws IOException if a file is damaged or cannot be read
   * @throws IllegalArgumentException if a record does not fit the schema
   */
  public Batch readBatch(Schema schema, int rows) throws IOException {
    return readBatch(schema, rows, Long.MAX_VALUE);
  }

  /**
   * Like {@link #readBatch(Schema, int)}, with a bound on the size.
   *
   * @param schema what to decode
   * @param rows the most records to read
   * @param bytes the batch ends with the record that reaches this many
   * @return the batch, or null at a clean end
   * @throws IOException if a file is damaged or cannot be read
   */
  public synchronized Batch readBatch(Schema schema, int rows, long bytes) throws IOException {
    long reader = addressToRead();
    if (rows < 1 || bytes < 1) {
      throw new IllegalArgumentException("a batch needs room for one record");
    }
    if (batch.hasRemaining()) {
      return decodeWaiting(schema, rows, bytes);
    }
    if (schema != this.schema) {
      schema
          .describe(new Tape(256))
          .call((words, size, references) -> {
            Native.setSchema(reader, words, size, references);
            return null;
          });
      this.schema = schema;
    }
    Object[] parts = Native.readColumns(reader, port, rows, bytes, deferred);
    return parts == null ? null : Batch.read(schema, parts);
  }

  /**
   * Iterates over the records that have not been read yet.
   *
   * @return an iterator that throws {@link UncheckedIOException} where {@link #read} would throw
   */
  @Override
  public Iterator<byte[]> iterator() {
    return new Lookahead<>(this::read, name + " has no more records");
  }

  /** Closes the file. Waits for a read that another thread has begun. */
  @Override
  public synchronized void close() {
    port.checkNotInside();
    handle.release();
  }

  synchronized void addToSample(long summarizer, int files, long records) throws IOException {
    Native.addToSample(addressToRead(), port, summarizer, files, records);
  }

  private Batch decodeWaiting(Schema schema, int rows, long bytes) throws IOException {
    List<byte[]> waiting = new ArrayList<>();
    for (long left = bytes; batch.hasRemaining() && waiting.size() < rows && left > 0; ) {
      byte[] record = read();
      waiting.add(record);
      left -= record.length;
    }
    try {
      return schema.decode(waiting);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          name + ": counting from the start of this batch, " + e.getMessage(), e);
    }
  }

  private long addressToRead() throws IOException {
    long reader = address();
    Throwable thrown = deferred[0];
    deferred[0] = null;
    if (thrown instanceof RuntimeException exception) {
      throw exception;
    } else if (thrown instanceof Error error) {
      throw error;
    } else if (thrown != null) {
      throw thrown instanceof IOException exception ? exception : new IOException(thrown);
    }
    return reader;
  }

  private long address() {
    port.checkNotInside();
    if (!handle.isOpen()) {
      throw new IllegalStateException(name + ": the reader is closed");
    }
    return handle.address();
  }
}
