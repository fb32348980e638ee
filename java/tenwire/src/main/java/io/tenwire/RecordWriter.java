package io.tenwire;

import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Writes a TFRecord file, a set of shards or a stream, in a fixed amount of memory whatever the
 * size of the records.
 *
 * <pre>{@code
 * try (RecordWriter writer = RecordWriter.create(path)) {
 *   writer.write(Example.builder().put("volume", volume).put("label", 3L).build());
 *   writer.commit();
 * }
 * }</pre>
 *
 * <p>The file appears under its name at {@link #commit}, and not before. The first {@link
 * IOException} removes what was written, and later calls throw one with it as the cause. A record
 * that is refused with an {@link IllegalArgumentException} leaves the writer usable. Once
 * committed, aborted or closed, the writer throws {@link IllegalStateException}.
 *
 * <p>Thread-safe: calls take turns. A record's data is borrowed only during the call.
 */
public final class RecordWriter implements Closeable, Flushable {
  private static final int BATCH_BYTES = 32 << 10;

  private final String name;
  private final Port port;
  private final Handle handle;

  /** Small records wait here, since a native call costs more than writing one of them. */
  private final Tape tape;

  private Throwable failure;

  /** The schema that the native library has; null for none. */
  private Schema schema;

  private RecordWriter(String name, Port port, long address) {
    Tape waiting = new Tape(0);
    this.name = name;
    this.port = port;
    this.tape = waiting;
    // Only files are finished for a writer that was dropped; the caller's stream is left alone.
    LongConsumer abandoned = port.hasStream() ? _ -> {} : writer -> abandon(name, waiting, writer);
    this.handle = new Handle(this, address, Native::freeWriter, abandoned);
  }

  /**
   * Starts a new file, with the default options.
   *
   * @param path the file; a pipe or a device is written directly
   * @return the writer
   * @throws IOException if the file exists or its folder cannot be written
   */
  public static RecordWriter create(Path path) throws IOException {
    return create(path, WriteOptions.DEFAULT);
  }

  /**
   * Starts a new file.
   *
   * @param path the file; a pipe or a device is written directly
   * @param options compression, shards, and whether to overwrite
   * @return the writer
   * @throws IOException if the file may not be replaced or its folder cannot be written
   */
  public static RecordWriter create(Path path, WriteOptions options) throws IOException {
    return new RecordWriter(
        path.toString(), Port.of(null), options.createWriter(Utf8.encode(path)));
  }

  /**
   * Starts writing to a stream, with the default options.
   *
   * @param out the stream
   * @return the writer
   * @throws IOException if the writer cannot be set up
   */
  public static RecordWriter create(OutputStream out) throws IOException {
    return create(out, WriteOptions.DEFAULT);
  }

  /**
   * Starts writing to a stream. The writer flushes it at the commit and never closes it, since
   * closing is what publishes a file in an object store. The stream's exceptions reach the caller
   * unchanged.
   *
   * @param out the stream, which needs no buffer
   * @param options the compression
   * @return the writer
   * @throws IOException if the writer cannot be set up
   */
  public static RecordWriter create(OutputStream out, WriteOptions options) throws IOException {
    return new RecordWriter("the output stream", Port.to(out), options.createWriter(null));
  }

  /**
   * Starts writing to a channel, as {@link #create(OutputStream, WriteOptions)} does to a stream.
   *
   * @param channel a channel in blocking mode
   * @param options the compression
   * @return the writer
   * @throws IOException if the writer cannot be set up
   */
  public static RecordWriter create(WritableByteChannel channel, WriteOptions options)
      throws IOException {
    return create(Channels.newOutputStream(channel), options);
  }

  /**
   * Adds to a file, with the default options.
   *
   * @param path the file
   * @return the writer
   * @throws IOException if the file cannot be appended to
   */
  public static RecordWriter append(Path path) throws IOException {
    return append(path, AppendOptions.DEFAULT);
  }

  /**
   * Adds to an uncompressed file, or starts it, for logs that are read while they grow. Records go
   * to the file itself. A failure or an abort cuts it back to where the last {@link #flush} left
   * it, or else to its old length.
   *
   * @param path the file
   * @param options whether to sync, and to cut off an incomplete last record
   * @return the writer
   * @throws IOException if a header or the last record is damaged, the file is compressed, or
   *     another writer is appending to it
   */
  public static RecordWriter append(Path path, AppendOptions options) throws IOException {
    Port port = Port.of(options.cutIncompleteTail);
    long address =
        Native.appendWriter(
            Utf8.encode(path), port, options.sync, options.cutIncompleteTail != null);
    return new RecordWriter(path.toString(), port, address);
  }

  /**
   * Appends a {@link Tensor}, an {@link Example} or another message as one record.
   *
   * @param message the record
   * @throws IOException if writing fails
   */
  public void write(Message message) throws IOException {
    add(message::recordForFile);
  }

  /**
   * Appends an Example for each row, or a SequenceExample once a column has steps. Columns are
   * stored as {@link Column#of} says, and a key must keep its type from batch to batch.
   *
   * @param batch the columns; if they are refused, none of their rows is written
   * @throws IOException if writing fails
   */
  public synchronized void write(Batch batch) throws IOException {
    writeBatch(batch, schema);
  }

  /**
   * Appends a record for each row, as a schema says. That converts numbers to the type of their
   * list, which rounds a {@code double}. The schema also holds for later batches that are given
   * none.
   *
   * @param batch the columns; if they are refused, none of their rows is written
   * @param schema the types of some or all keys
   * @throws IOException if writing fails
   */
  public synchronized void write(Batch batch, Schema schema) throws IOException {
    writeBatch(batch, Objects.requireNonNull(schema, "schema"));
  }

  /**
   * Appends bytes as one record.
   *
   * @param record the record
   * @throws IOException if writing fails
   */
  public void write(byte[] record) throws IOException {
    write(ByteBuffer.wrap(record));
  }

  /**
   * Appends what remains in a buffer as one record. The buffer is not moved.
   *
   * @param record the record
   * @throws IOException if writing fails
   */
  public void write(ByteBuffer record) throws IOException {
    add(out -> out.word(Tape.RAW).numbers(Numbers.of(record, 1)));
  }

  /**
   * Passes on all records so far, so that a reader of a log, a pipe or a stream sees them. Does not
   * wait for the disk.
   *
   * @throws IOException if writing fails
   */
  @Override
  public synchronized void flush() throws IOException {
    call(writer -> {
      tape.writeTo(writer, port);
      Native.flush(writer, port);
      return null;
    });
  }

  /**
   * Finishes the file and gives it its name.
   *
   * @throws IOException if that fails, or a write had failed
   */
  public synchronized void commit() throws IOException {
    call(writer -> {
      tape.writeTo(writer, port);
      Native.commit(writer, port);
      return null;
    });
    handle.release();
  }

  /** Removes what was written. Does nothing after a commit or a close. */
  public synchronized void abort() {
    port.checkNotInside();
    handle.release();
  }

  /**
   * Frees the writer. This also runs when an exception is on its way, so it never publishes.
   *
   * @throws IOException if neither {@link #commit} nor {@link #abort} came first. The records are
   *     then kept in a finished file that the message names; a stream is left unfinished.
   */
  @Override
  public synchronized void close() throws IOException {
    if (handle.isOpen()) {
      port.checkNotInside();
      // A stream is left unfinished, so that a compressed one cannot pass for whole.
      byte[] kept = port.hasStream() ? new byte[0] : call(writer -> keep(tape, port, writer));
      handle.release();
      throw new IOException(uncommitted(name, kept));
    }
  }

  private synchronized void add(Consumer<Tape> record) throws IOException {
    checkUsable();
    int before = tape.size();
    try {
      record.accept(tape);
    } catch (RuntimeException | Error e) {
      tape.truncate(before);
      throw e;
    }
    if (tape.borrows() || tape.size() >= BATCH_BYTES) {
      checkAccepted(call(writer -> tape.writeTo(writer, port)));
    }
  }

  private void writeBatch(Batch batch, Schema wanted) throws IOException {
    Tape columns = new Tape(1024).flag(wanted != schema);
    batch.describe(wanted != schema ? wanted.describe(columns) : columns);
    byte[] refusal =
        call(writer -> {
          tape.writeTo(writer, port);
          return columns.call((words, size, references) ->
              Native.writeBatch(writer, port, words, size, references));
        });
    schema = wanted;
    checkAccepted(refusal);
  }

  private static void checkAccepted(byte[] refusal) {
    if (refusal != null) {
      throw new IllegalArgumentException(Utf8.decodeMessage(refusal));
    }
  }

  private interface Step {
    byte[] run(long writer) throws IOException;
  }

  /** Whatever a step throws may have cost records, so it ends the writer. */
  private byte[] call(Step step) throws IOException {
    checkUsable();
    try {
      return step.run(handle.address());
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      handle.release();
      throw e;
    }
  }

  private void checkUsable() throws IOException {
    port.checkNotInside();
    if (failure != null) {
      throw new IOException(name + ": the writer has failed: " + failure, failure);
    }
    if (!handle.isOpen()) {
      throw new IllegalStateException(name + ": the writer is closed");
    }
  }

  private static byte[] keep(Tape tape, Port port, long writer) throws IOException {
    tape.writeTo(writer, port);
    return Native.keep(writer, port);
  }

  private static String uncommitted(String name, byte[] kept) {
    return name
        + ": the writer was closed without commit() or abort()"
        + (kept.length == 0 ? "" : "; its records are in " + Utf8.decodeMessage(kept));
  }

  private static void abandon(String name, Tape tape, long writer) {
    String outcome;
    try {
      outcome = uncommitted(name, keep(tape, Port.of(null), writer));
    } catch (IOException e) {
      outcome = e.getMessage();
    }
    System.getLogger("io.tenwire").log(System.Logger.Level.WARNING, outcome);
  }
}
