package io.tenwire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** A serialized message in a form that the native library can read: an array or a direct buffer. */
final class Input {
  /** The message, from position 0. */
  final ByteBuffer bytes;

  /** The array behind {@link #bytes}, or null if that is direct. */
  final byte[] array;

  final int offset;

  /** Takes what remains in {@code buffer}. Only a read-only heap buffer has to be copied. */
  Input(ByteBuffer buffer) {
    bytes =
        buffer.isDirect() || buffer.hasArray()
            ? buffer.slice()
            : ByteBuffer.allocate(buffer.remaining()).put(buffer.duplicate()).flip();
    checkAlive(bytes);
    array = bytes.hasArray() ? bytes.array() : null;
    offset = array == null ? 0 : bytes.arrayOffset();
  }

  /** Throws if the buffer's memory was freed with its arena, which native code could not tell. */
  static void checkAlive(ByteBuffer buffer) {
    if (buffer.limit() > 0) {
      buffer.get(0);
    }
  }

  /** The hash code of the text in a slice, without making it if it is ASCII. */
  int hash(long slice) {
    int hash = 0;
    int all = array == null ? -1 : 0;
    for (int i = 0, start = offset + (int) (slice >>> 32); array != null && i < (int) slice; i++) {
      hash = 31 * hash + array[start + i];
      all |= array[start + i];
    }
    return all >= 0 ? hash : text(slice).hashCode();
  }

  /** Whether a slice holds {@code text}. */
  boolean holds(long slice, String text) {
    int start = offset + (int) (slice >>> 32);
    int differs = array == null ? -1 : text.length() ^ (int) slice;
    for (int i = 0; differs == 0 && i < text.length(); i++) {
      differs = text.charAt(i) ^ array[start + i];
    }
    return differs == 0 || text(slice).equals(text);
  }

  /** The text in a slice that is known to be UTF-8. */
  String text(long slice) {
    return array == null
        ? UTF_8.decode(ByteStrings.slice(bytes, slice)).toString()
        : new String(array, offset + (int) (slice >>> 32), (int) slice, UTF_8);
  }
}
