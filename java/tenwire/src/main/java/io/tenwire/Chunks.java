package io.tenwire;

import java.nio.ByteBuffer;

/** Bytes that the native library asks for a chunk at a time, so that no array is ever pinned. */
abstract class Chunks {
  abstract long size();

  /**
   * Fills what remains of {@code target} with the bytes from {@code offset} on, and may change its
   * position and order. The target can be native memory that is valid only during the call.
   */
  abstract void copyTo(long offset, ByteBuffer target);
}
