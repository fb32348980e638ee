package io.tenwire;

/** How a whole record file is compressed. */
public enum Compression {
  /** Not at all; TensorFlow's {@code ""}. */
  NONE,
  /** TensorFlow's {@code "GZIP"}. */
  GZIP,
  /** TensorFlow's {@code "ZLIB"}. */
  ZLIB
}
