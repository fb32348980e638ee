package io.tenwire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;

/** Borrowed numbers of one width in an array or a buffer, seen as little-endian bytes. */
final class Numbers extends Chunks {
  /** A private Buffer at position 0, or a boolean[]. A ByteBuffer holds little-endian numbers. */
  private final Object data;

  private final int count;
  private final int width;
  private final boolean inNativeMemory;

  private Numbers(Object data, int count, int width, boolean inNativeMemory) {
    this.data = data;
    this.count = count;
    this.width = width;
    this.inNativeMemory = inNativeMemory;
  }

  private static Numbers own(Buffer data, int width, boolean littleEndian) {
    return new Numbers(data, data.limit(), width, littleEndian && data.isDirect());
  }

  static Numbers of(boolean[] values) {
    return new Numbers(values, values.length, 1, false);
  }

  static Numbers of(byte[] values) {
    return own(ByteBuffer.wrap(values).order(LITTLE_ENDIAN), 1, true);
  }

  static Numbers of(char[] values) {
    return own(CharBuffer.wrap(values), Character.BYTES, true);
  }

  static Numbers of(ShortBuffer values) {
    return own(values.slice(), Short.BYTES, values.order() == LITTLE_ENDIAN);
  }

  static Numbers of(IntBuffer values) {
    return own(values.slice(), Integer.BYTES, values.order() == LITTLE_ENDIAN);
  }

  static Numbers of(LongBuffer values) {
    return own(values.slice(), Long.BYTES, values.order() == LITTLE_ENDIAN);
  }

  static Numbers of(FloatBuffer values) {
    return own(values.slice(), Float.BYTES, values.order() == LITTLE_ENDIAN);
  }

  static Numbers of(DoubleBuffer values) {
    return own(values.slice(), Double.BYTES, values.order() == LITTLE_ENDIAN);
  }

  /** The little-endian bytes in a slice of {@code bytes}, as {@link Native} defines one. */
  static Numbers ofSlice(ByteBuffer bytes, long slice) {
    return own(ByteStrings.slice(bytes, slice).order(LITTLE_ENDIAN), 1, true);
  }

  /** The numbers of {@code width} bytes that remain in {@code bytes}, in that buffer's order. */
  static Numbers of(ByteBuffer bytes, int width) {
    // A ragged buffer stays bytes, so that the check against the shape sees its true size.
    if (bytes.order() == LITTLE_ENDIAN || width <= 1 || bytes.remaining() % width != 0) {
      return own(bytes.slice().order(LITTLE_ENDIAN), 1, true);
    }
    if (width == Short.BYTES) {
      return of(bytes.asShortBuffer());
    }
    return width == Integer.BYTES ? of(bytes.asIntBuffer()) : of(bytes.asLongBuffer());
  }

  @Override
  long size() {
    return (long) count * width;
  }

  /** The size of each stored number: 1 if they are kept as bytes. */
  int width() {
    return width;
  }

  boolean isBooleanArray() {
    return data instanceof boolean[];
  }

  /** The array that is exactly these numbers, or null. */
  Object array() {
    if (!(data instanceof Buffer buffer) || !buffer.hasArray()) {
      return null;
    }
    Object array = buffer.array();
    return Array.getLength(array) == count ? array : null;
  }

  /** The numbers in a range of their bytes. Only booleans are copied. */
  Numbers slice(long offset, long size) {
    int first = (int) (offset / width);
    int length = (int) (size / width);
    Object part =
        data instanceof Buffer buffer
            ? buffer.slice(first, length)
            : Arrays.copyOfRange((boolean[]) data, first, first + length);
    return new Numbers(part, length, width, inNativeMemory);
  }

  /** The direct buffer that native code can read in place, or null. */
  Buffer direct() {
    if (!inNativeMemory) {
      return null;
    }
    copyTo(0, ByteBuffer.allocate(count == 0 ? 0 : width)); // Throws if its arena is closed.
    return (Buffer) data;
  }

  @Override
  void copyTo(long offset, ByteBuffer target) {
    int first = (int) (offset / width);
    int length = target.remaining() / width;
    target.order(LITTLE_ENDIAN);
    // A switch on type patterns is slower than this chain.
    if (data instanceof FloatBuffer source) {
      target.asFloatBuffer().put(0, source, first, length);
    } else if (data instanceof ByteBuffer source) {
      target.put(target.position(), source, first, length);
    } else if (data instanceof LongBuffer source) {
      target.asLongBuffer().put(0, source, first, length);
    } else if (data instanceof IntBuffer source) {
      target.asIntBuffer().put(0, source, first, length);
    } else if (data instanceof DoubleBuffer source) {
      target.asDoubleBuffer().put(0, source, first, length);
    } else if (data instanceof ShortBuffer source) {
      target.asShortBuffer().put(0, source, first, length);
    } else if (data instanceof CharBuffer source) {
      target.asCharBuffer().put(0, source, first, length);
    } else {
      copyBooleans((boolean[]) data, first, first + length, target);
    }
  }

  private static void copyBooleans(boolean[] values, int first, int end, ByteBuffer target) {
    int shift = target.position() - first;
    for (int i = first; i < end; i++) {
      target.put(i + shift, (byte) (values[i] ? 1 : 0));
    }
  }

  byte[] toBytes() {
    if (size() > Tape.MAX_ARRAY_LENGTH) {
      throw new IllegalStateException(size() + " bytes are more than a Java array holds");
    }
    byte[] bytes = new byte[(int) size()];
    copyTo(0, ByteBuffer.wrap(bytes));
    return bytes;
  }

  /** The bytes, little-endian. Copies them unless they are stored as such. */
  ByteBuffer asBytes() {
    return (data instanceof ByteBuffer buffer ? buffer.slice() : ByteBuffer.wrap(toBytes()))
        .order(LITTLE_ENDIAN);
  }

  short[] toShorts() {
    ShortBuffer source =
        data instanceof ShortBuffer buffer ? buffer.slice() : asBytes().asShortBuffer();
    short[] values = new short[source.remaining()];
    source.get(values);
    return values;
  }

  int[] toInts() {
    IntBuffer source = data instanceof IntBuffer buffer ? buffer.slice() : asBytes().asIntBuffer();
    int[] values = new int[source.remaining()];
    source.get(values);
    return values;
  }

  long[] toLongs() {
    LongBuffer source =
        data instanceof LongBuffer buffer ? buffer.slice() : asBytes().asLongBuffer();
    long[] values = new long[source.remaining()];
    source.get(values);
    return values;
  }

  float[] toFloats() {
    FloatBuffer source =
        data instanceof FloatBuffer buffer ? buffer.slice() : asBytes().asFloatBuffer();
    float[] values = new float[source.remaining()];
    source.get(values);
    return values;
  }

  double[] toDoubles() {
    DoubleBuffer source =
        data instanceof DoubleBuffer buffer ? buffer.slice() : asBytes().asDoubleBuffer();
    double[] values = new double[source.remaining()];
    source.get(values);
    return values;
  }

  boolean[] toBooleans() {
    ByteBuffer source = asBytes();
    boolean[] values = new boolean[count];
    for (int i = 0; i < count; i++) {
      values[i] = source.get(i) != 0;
    }
    return values;
  }
}
