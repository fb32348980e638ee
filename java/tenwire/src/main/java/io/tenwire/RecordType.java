package io.tenwire;

import java.nio.ByteBuffer;

/** What a record holds, which a TFRecord file does not say. */
public enum RecordType {
  /** An {@link Example}. */
  EXAMPLE,
  /** A {@link SequenceExample}. */
  SEQUENCE_EXAMPLE,
  /** A {@link Tensor}. */
  TENSOR,
  /** Anything else. */
  OTHER;

  /**
   * Judges a record by its form. This is stricter than parsing, which skips unknown fields: a
   * record with feature lists is never {@link #EXAMPLE}.
   *
   * @param record any bytes
   * @return the type
   */
  public static RecordType of(byte[] record) {
    return values()[Native.recordType(record, ByteBuffer.wrap(record), 0, record.length)];
  }
}
