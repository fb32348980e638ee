package io.tenwire;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A borrowed list of byte strings. */
abstract class ByteStrings {
  static ByteStrings of(byte[][] arrays) {
    for (int i = 0; i < arrays.length; i++) {
      if (arrays[i] == null) {
        throw new NullPointerException("byte string " + i + " is null");
      }
    }
    return new InArrays(arrays);
  }

  /**
   * The {@code count} slices of {@code bytes} that are listed in {@code table} from {@code first}.
   */
  static ByteStrings of(ByteBuffer bytes, long[] table, int first, int count) {
    return new InSlices(bytes, table, first, count);
  }

  /** One string: what remains in {@code bytes}. */
  static ByteStrings of(ByteBuffer bytes) {
    return of(bytes.slice(), new long[] {bytes.remaining()}, 0, 1);
  }

  /** The part of {@code bytes} that a slice, as {@link Native} defines it, stands for. */
  static ByteBuffer slice(ByteBuffer bytes, long slice) {
    return bytes.slice((int) (slice >>> 32), (int) slice);
  }

  abstract int count();

  abstract int size(int index);

  /** A new buffer over one string, without a copy. */
  abstract ByteBuffer get(int index);

  void copyPart(int index, int from, int length, ByteBuffer target) {
    target.put(get(index).limit(from + length).position(from));
  }

  void copyTo(int index, byte[] target, int at) {
    get(index).get(target, at, size(index));
  }

  /** A view of {@code count} strings from {@code first} on. */
  final ByteStrings range(int first, int count) {
    ByteStrings all = this;
    return new ByteStrings() {
      @Override
      int count() {
        return count;
      }

      @Override
      int size(int index) {
        return all.size(first + index);
      }

      @Override
      ByteBuffer get(int index) {
        return all.get(first + index);
      }
    };
  }

  byte[] copy(int index) {
    byte[] bytes = new byte[size(index)];
    copyTo(index, bytes, 0);
    return bytes;
  }

  final byte[][] toArrays() {
    byte[][] arrays = new byte[count()][];
    for (int i = 0; i < arrays.length; i++) {
      arrays[i] = copy(i);
    }
    return arrays;
  }

  /** All strings back to back, which are {@code size} bytes. Fast only if read in order. */
  Chunks joined(long size) {
    return new Chunks() {
      private int index;
      private long start; // Of that string.

      @Override
      long size() {
        return size;
      }

      @Override
      void copyTo(long offset, ByteBuffer target) {
        if (offset < start) {
          index = 0;
          start = 0;
        }
        for (long at = offset; target.hasRemaining(); ) {
          long end = start + ByteStrings.this.size(index);
          if (at < end) {
            int length = (int) Math.min(end - at, target.remaining());
            copyPart(index, (int) (at - start), length, target);
            at += length;
          } else {
            start = end;
            index++;
          }
        }
      }
    };
  }

  /** The same strings in Arrow's layout, copied unless they have it. */
  Packed pack() {
    long[] offsets = new long[count() + 1];
    for (int i = 0; i < count(); i++) {
      offsets[i + 1] = offsets[i] + size(i);
    }
    byte[] bodies = new byte[Math.toIntExact(offsets[count()])];
    joined(bodies.length).copyTo(0, ByteBuffer.wrap(bodies));
    return new Packed(bodies, offsets);
  }

  /** String i is {@code bodies} from {@code offsets[i]} up to the next offset. The first is 0. */
  static final class Packed extends ByteStrings {
    final byte[] bodies;
    final long[] offsets;

    Packed(byte[] bodies, long[] offsets) {
      this.bodies = bodies;
      this.offsets = offsets;
    }

    @Override
    int count() {
      return offsets.length - 1;
    }

    @Override
    int size(int index) {
      return (int) (offsets[index + 1] - offsets[index]);
    }

    @Override
    ByteBuffer get(int index) {
      return ByteBuffer.wrap(bodies, (int) offsets[index], size(index)).slice();
    }

    @Override
    Chunks joined(long size) {
      return Numbers.of(bodies).slice(0, size);
    }

    @Override
    Packed pack() {
      return this;
    }
  }

  private static final class InArrays extends ByteStrings {
    private final byte[][] arrays;

    InArrays(byte[][] arrays) {
      this.arrays = arrays;
    }

    @Override
    int count() {
      return arrays.length;
    }

    @Override
    int size(int index) {
      return arrays[index].length;
    }

    @Override
    ByteBuffer get(int index) {
      return ByteBuffer.wrap(arrays[index]);
    }

    @Override
    void copyPart(int index, int from, int length, ByteBuffer target) {
      target.put(arrays[index], from, length);
    }

    @Override
    void copyTo(int index, byte[] target, int at) {
      System.arraycopy(arrays[index], 0, target, at, arrays[index].length);
    }
  }

  private static final class InSlices extends ByteStrings {
    private final ByteBuffer bytes;
    private final long[] table;
    private final int first;
    private final int count;

    InSlices(ByteBuffer bytes, long[] table, int first, int count) {
      this.bytes = bytes;
      this.table = table;
      this.first = first;
      this.count = count;
    }

    @Override
    int count() {
      return count;
    }

    @Override
    int size(int index) {
      return (int) table[first + index];
    }

    @Override
    ByteBuffer get(int index) {
      return slice(bytes, table[first + index]);
    }

    @Override
    byte[] copy(int index) {
      if (!bytes.hasArray()) {
        return super.copy(index);
      }
      int start = bytes.arrayOffset() + (int) (table[first + index] >>> 32);
      return Arrays.copyOfRange(bytes.array(), start, start + size(index));
    }
  }
}
