package io.tenwire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Reads what a native method returns when that is more than numbers: 64-bit little-endian words,
 * and arrays of words or bytes, each after its length. An absent array has the length -1.
 */
final class Reply {
  private final byte[] words;
  private int at;

  Reply(byte[] words) {
    this.words = words;
  }

  long word() {
    at += Long.BYTES;
    return (long) Tape.WORDS.get(words, at - Long.BYTES);
  }

  int count() {
    return (int) word();
  }

  boolean flag() {
    return word() != 0;
  }

  long[] longs() {
    int count = count();
    if (count < 0) {
      return null;
    }
    long[] values = new long[count];
    for (int i = 0; i < count; i++) {
      values[i] = word();
    }
    return values;
  }

  byte[] bytes() {
    int count = count();
    if (count < 0) {
      return null;
    }
    at += count;
    return Arrays.copyOfRange(words, at - count, at);
  }

  String text() {
    byte[] utf8 = bytes();
    return utf8 == null ? null : new String(utf8, UTF_8);
  }
}
