package io.tenwire;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Something that serializes to a Protocol Buffers message: a {@link Tensor}, an {@link Example}, a
 * {@link SequenceExample} or a {@link PredictRequest}.
 *
 * <p>A message of 2<sup>31</sup> bytes or more is refused with an {@link IllegalArgumentException}
 * before any of it is written, since TensorFlow could not read it.
 */
public abstract sealed class Message permits Tensor, Example, SequenceExample, PredictRequest {
  Message() {}

  /**
   * Serializes into a new array.
   *
   * @return the bytes that TensorFlow would write
   */
  public byte[] serialize() {
    return tape().serialize();
  }

  /**
   * Returns the size of the serialized form, without making it.
   *
   * @return the size in bytes
   */
  public int serializedSize() {
    return tape().measure();
  }

  /**
   * Serializes into a buffer, and advances its position. The buffer's byte order does not matter.
   *
   * @param target a heap or direct buffer
   * @return the number of bytes written
   * @throws java.nio.BufferOverflowException if there is not enough room; nothing is written then
   */
  public int serializeTo(ByteBuffer target) {
    return tape().serializeTo(target);
  }

  /**
   * Compares bit for bit, so a NaN equals itself and 0.0 does not equal -0.0. Serializes both.
   *
   * @param other any object
   * @return whether it is a message of the same class with the same serialized form
   */
  @Override
  public final boolean equals(Object other) {
    return other == this
        || (getClass().isInstance(other)
            && Arrays.equals(serialize(), ((Message) other).serialize()));
  }

  @Override
  public final int hashCode() {
    return Arrays.hashCode(serialize());
  }

  /** Describes this as a whole record. */
  abstract void record(Tape tape);

  /** The same for a writer, which also takes the serialized bytes as a raw record. */
  void recordForFile(Tape tape) {
    record(tape);
  }

  private Tape tape() {
    Tape tape = new Tape(256);
    record(tape);
    return tape;
  }
}
