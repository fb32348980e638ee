package io.tenwire;

import java.util.Arrays;

/**
 * Puts each string of a tensor after the prefix that the native library gives for its size. The
 * strings are then copied once, where a trip through native memory would take three.
 */
final class StringPrefixes {
  private static final long[] SHORT = new long[1024];

  static {
    Arrays.setAll(SHORT, Native::stringPrefix);
  }

  private StringPrefixes() {}

  /** Returns the header and then the strings, or null if no array can hold them. */
  static byte[] join(byte[] header, int headerLength, ByteStrings strings) {
    long length = headerLength;
    for (int i = 0; i < strings.count(); i++) {
      int size = strings.size(i);
      length += (prefixOf(size) >>> 56) + size;
    }
    if (length > Tape.MAX_ARRAY_LENGTH) {
      return null;
    }
    byte[] proto = new byte[(int) length];
    System.arraycopy(header, 0, proto, 0, headerLength);
    for (int i = 0, at = headerLength; i < strings.count(); i++) {
      int size = strings.size(i);
      at = put(prefixOf(size), proto, at);
      strings.copyTo(i, proto, at);
      at += size;
    }
    return proto;
  }

  private static long prefixOf(int size) {
    return size < SHORT.length ? SHORT[size] : Native.stringPrefix(size);
  }

  /** Returns the end of the prefix. What it writes past that is overwritten next. */
  private static int put(long prefix, byte[] proto, int at) {
    int length = (int) (prefix >>> 56);
    if (at <= proto.length - Long.BYTES) {
      Tape.WORDS.set(proto, at, prefix);
    } else {
      for (int i = 0; i < length; i++) {
        proto[at + i] = (byte) (prefix >>> Byte.SIZE * i);
      }
    }
    return at + length;
  }
}
