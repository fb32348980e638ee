package io.tenwire.spark;

import java.util.Arrays;

/** Offsets or sizes, as they are gathered. */
final class LongList {
  private long[] values = new long[16];
  private int size;

  void add(long value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, 2 * size);
    }
    values[size++] = value;
  }

  int size() {
    return size;
  }

  /** Returns the values, and starts again with none. */
  long[] take() {
    long[] taken = Arrays.copyOf(values, size);
    size = 0;
    return taken;
  }

  /** The same for the ends of things, which become offsets from 0. */
  long[] takeAsOffsets() {
    long[] offsets = new long[size + 1];
    System.arraycopy(values, 0, offsets, 1, size);
    size = 0;
    return offsets;
  }
}
