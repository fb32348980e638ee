package io.tenwire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;

/**
 * Describes records to the native library, so that a single call carries all of one, or many. Small
 * values are copied onto the tape; large ones stay where they are and are listed in {@code
 * references}.
 *
 * <p>The tape is 64-bit little-endian words, and raw bytes are padded to whole words:
 *
 * <pre>
 * record  = RAW bytes | TENSOR tensor | EXAMPLE count feature...
 *         | SEQUENCE count feature... count (text count feature...)... | REQUEST ...
 * text    = size raw
 * longs   = count word...
 * bytes   = (size &lt;&lt; 2 | INLINE) raw | (size &lt;&lt; 2 | DIRECT or HEAP) reference
 * strings = count offset... end bytes
 * tensor  = dtype rank dimension... (strings | bytes)
 * feature = (keySize &lt;&lt; 3 | form) rawKey (nothing | word | bytes | strings | count tensor...)
 * </pre>
 *
 * <p>A request, a schema, a batch and a loader's options are as the methods that describe them say.
 */
final class Tape {
  /** The longest array that every JVM can make. */
  static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  static final int RAW = 0;
  static final int TENSOR = 1;
  static final int EXAMPLE = 2;
  static final int SEQUENCE = 3;
  static final int REQUEST = 4;

  // The forms of a feature.
  static final int UNSET = 0;
  static final int INT64 = 1;
  static final int INT64S = 2;
  static final int FLOAT = 3;
  static final int FLOATS = 4;
  static final int STRINGS = 5;
  static final int TENSORS = 6;

  private static final int INLINE = 0;
  private static final int DIRECT = 1;
  private static final int HEAP = 2;

  /** Above this, a call back into Java costs less than the extra copies. */
  private static final int LARGEST_INLINE = 4096;

  private static final int SMALL_TAPE = 2048;

  /** A tape that has grown past this takes no more values inline, and is not kept for reuse. */
  private static final int LARGE_TAPE = 1 << 20;

  private static final Object[] NO_REFERENCES = {};
  static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

  private byte[] words;
  private int size;
  private Object[] references = NO_REFERENCES;
  private int referenceCount;

  Tape(int capacity) {
    words = new byte[capacity];
  }

  private void clear() {
    truncate(0);
    if (words.length > LARGE_TAPE) {
      words = new byte[0];
    }
  }

  int size() {
    return size;
  }

  /** Whether the tape refers to the caller's data, and so cannot wait. */
  boolean borrows() {
    return referenceCount != 0;
  }

  /** Drops all after the first {@code size} bytes, which must not borrow. */
  void truncate(int size) {
    this.size = size;
    references = NO_REFERENCES;
    referenceCount = 0;
  }

  Tape word(long value) {
    int at = reserve(Long.BYTES);
    WORDS.set(words, at, value);
    return this;
  }

  Tape flag(boolean value) {
    return word(value ? 1 : 0);
  }

  /** Null is taken as empty. */
  Tape longs(long[] values) {
    int count = values == null ? 0 : values.length;
    int at = word(count).reserve((long) count * Long.BYTES);
    for (int i = 0; i < count; i++) {
      WORDS.set(words, at + i * Long.BYTES, values[i]);
    }
    return this;
  }

  Tape bytes(byte[] raw) {
    return word(raw.length).raw(raw);
  }

  Tape text(String text) {
    return bytes(Utf8.encode(text));
  }

  Tape key(String key, int form) {
    int start = size;
    int at = word((long) key.length() << 3 | form).reserve(key.length());
    byte[] room = words;
    int all = 0;
    for (int i = 0; i < key.length(); i++) {
      all |= key.charAt(i);
      room[at + i] = (byte) key.charAt(i);
    }
    if (all < 0x80) {
      return this; // ASCII is its own UTF-8.
    }
    size = start;
    byte[] utf8 = Utf8.encode(key);
    return word((long) utf8.length << 3 | form).raw(utf8);
  }

  Tape numbers(Numbers values) {
    Buffer direct = values.direct();
    return direct == null || isSmall(values) ? chunks(values) : refer(values, DIRECT, direct);
  }

  Tape strings(ByteStrings values) {
    int count = values.count();
    word(count);
    int at = reserve((count + 1L) * Long.BYTES);
    long end = 0;
    WORDS.set(words, at, end);
    for (int i = 0; i < count; i++) {
      end += values.size(i);
      WORDS.set(words, at + (i + 1) * Long.BYTES, end);
    }
    return count == 1 && end > LARGEST_INLINE
        ? numbers(Numbers.of(values.get(0), 1))
        : chunks(values.joined(end));
  }

  /** Adds a raw record of a header and a payload, or returns false if the payload is not small. */
  boolean rawIfSmall(byte[] header, int headerLength, Numbers payload) {
    if (!isSmall(payload)) {
      return false;
    }
    int length = (int) payload.size();
    int at = word(RAW).word((headerLength + length) << 2 | INLINE).reserve(headerLength + length);
    System.arraycopy(header, 0, words, at, headerLength);
    payload.copyTo(0, ByteBuffer.wrap(words, at + headerLength, length));
    return true;
  }

  /** A native method that reads a tape. */
  interface Method<T, E extends Exception> {
    T call(byte[] words, int size, Object[] references) throws E;
  }

  <T, E extends Exception> T call(Method<T, E> method) throws E {
    return method.call(words, size, references);
  }

  int measure() {
    return Native.measure(words, size, references);
  }

  /** Uses up the tape. */
  byte[] serialize() {
    // Java makes a small array far faster than JNI does. The tape is read before it is overwritten.
    int length =
        borrows() || size > SMALL_TAPE
            ? -1
            : Native.serializeTo(words, size, references, words, null, 0, words.length);
    return length < 0 ? Native.serialize(words, size, references) : Arrays.copyOf(words, length);
  }

  int serializeTo(ByteBuffer target) {
    if (target.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    ByteBuffer room = target.slice();
    Input.checkAlive(room);
    byte[] array = room.hasArray() ? room.array() : null;
    int offset = array == null ? 0 : room.arrayOffset();
    int written = Native.serializeTo(words, size, references, array, room, offset, room.limit());
    if (written < 0) {
      throw new BufferOverflowException();
    }
    target.position(target.position() + written);
    return written;
  }

  /** Writes all records and empties the tape. Returns what {@link Native#write} does. */
  byte[] writeTo(long writer, Port port) throws IOException {
    try {
      return Native.write(writer, port, words, size, references);
    } finally {
      clear();
    }
  }

  private Tape raw(byte[] bytes) {
    int at = reserve(bytes.length);
    System.arraycopy(bytes, 0, words, at, bytes.length);
    return this;
  }

  private boolean isSmall(Chunks bytes) {
    return bytes.size() <= (size < LARGE_TAPE ? LARGEST_INLINE : 64);
  }

  private Tape chunks(Chunks bytes) {
    if (!isSmall(bytes)) {
      return refer(bytes, HEAP, bytes);
    }
    int length = (int) bytes.size();
    word(length << 2 | INLINE);
    int at = reserve(length);
    bytes.copyTo(0, ByteBuffer.wrap(words, at, length));
    return this;
  }

  private Tape refer(Chunks bytes, int place, Object reference) {
    if (referenceCount == references.length) {
      references = Arrays.copyOf(references, 2 * referenceCount + 2);
    }
    references[referenceCount] = reference;
    return word(bytes.size() << 2 | place).word(referenceCount++);
  }

  /** Makes room for whole words that hold {@code length} bytes, and returns where they start. */
  private int reserve(long length) {
    int at = size;
    long end = at + ((length + 7) & -8L);
    if (end > words.length) {
      if (end > MAX_ARRAY_LENGTH) {
        throw new IllegalArgumentException("the record has too many values; split it");
      }
      words = Arrays.copyOf(words, (int) Math.min(Math.max(end, 2L * at), MAX_ARRAY_LENGTH));
    }
    size = (int) end;
    return at;
  }
}
