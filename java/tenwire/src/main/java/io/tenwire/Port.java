package io.tenwire;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The caller's stream and handler, as the native library calls them. It is passed to each native
 * call, so native code holds no reference. Bytes go through an array, since the native buffers are
 * valid only during the call and a stream might keep what it is given.
 */
final class Port {
  private static final int FIRST_CHUNK = 2 << 10;
  private static final int CHUNK = 256 << 10;

  private final OutputStream out;
  private final InputStream in;
  private final Consumer<SkippedRange> skips;

  /** Small until a stream proves longer, since clearing a large one costs more than a tiny file. */
  private byte[] chunk;

  /** Whether the caller's code is running inside a native call. Guarded by the owner's monitor. */
  private boolean inside;

  private Port(OutputStream out, InputStream in, Consumer<SkippedRange> skips) {
    this.out = out;
    this.in = in;
    this.skips = skips;
    this.chunk = hasStream() ? new byte[FIRST_CHUNK] : null;
  }

  /** For files. {@code skips} may be null. */
  static Port of(Consumer<SkippedRange> skips) {
    return new Port(null, null, skips);
  }

  static Port to(OutputStream out) {
    return new Port(Objects.requireNonNull(out), null, null);
  }

  static Port from(InputStream in, Consumer<SkippedRange> skips) {
    return new Port(null, Objects.requireNonNull(in), skips);
  }

  static Port at(RecordRun.File file) {
    return from(new Cursor(Objects.requireNonNull(file)), null);
  }

  private static final class Cursor extends InputStream {
    private final RecordRun.File file;
    private long position;

    Cursor(RecordRun.File file) {
      this.file = file;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count = file.read(position, buffer, offset, length);
      position += Math.max(count, 0);
      return count;
    }

    @Override
    public int read() throws IOException {
      throw new IOException("the file gave no bytes before its end");
    }
  }

  boolean hasStream() {
    return out != null || in != null;
  }

  /** A monitor does not keep its own thread out, which could then free an object that is in use. */
  void checkNotInside() {
    if (inside) {
      throw new IllegalStateException("a stream or handler must not call its own reader or writer");
    }
  }

  private interface Action {
    int run() throws IOException;
  }

  private int callOut(Action action) throws IOException {
    inside = true;
    try {
      return action.run();
    } finally {
      inside = false;
    }
  }

  private void expect(int bytes) {
    if (bytes >= chunk.length && chunk.length < CHUNK) {
      chunk = new byte[CHUNK];
    }
  }

  // The native library calls the rest.

  private void write(ByteBuffer bytes) throws IOException {
    expect(bytes.remaining());
    while (bytes.hasRemaining()) {
      int size = Math.min(bytes.remaining(), chunk.length);
      bytes.get(chunk, 0, size);
      callOut(() -> {
        out.write(chunk, 0, size);
        return 0;
      });
    }
  }

  private void flush() throws IOException {
    callOut(() -> {
      out.flush();
      return 0;
    });
  }

  /** Returns 0 at the end. */
  private int read(ByteBuffer room) throws IOException {
    int count = callOut(() -> in.read(chunk, 0, Math.min(room.remaining(), chunk.length)));
    if (count == 0) {
      // Against its contract, but not the end. Reading one byte has to wait.
      int next = callOut(in::read);
      chunk[0] = (byte) next;
      count = next < 0 ? -1 : 1;
    }
    room.put(chunk, 0, Math.max(count, 0));
    expect(count);
    return room.position();
  }

  private void seek(long position) {
    ((Cursor) in).position = position;
  }

  private void skipped(byte[] file, long offset, long size, byte[] cause) throws IOException {
    callOut(() -> {
      skips.accept(
          new SkippedRange(Utf8.decodeMessage(file), offset, size, Utf8.decodeMessage(cause)));
      return 0;
    });
  }
}
