package io.tenwire;

import io.tenwire.Example.Kind;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;

/** The values under one key of an Example. Callers check the kind before they ask for them. */
final class Feature {
  static final Feature UNSET = new Feature(Kind.UNSET, Tape.UNSET, 0, 0, null);

  final Kind kind;
  final int count;
  private final int form; // As on the tape.
  private final long bits; // Of a single number.
  private final Object values; // Numbers, ByteStrings or Tensor[], as the form says.

  private Feature(Kind kind, int form, int count, long bits, Object values) {
    this.kind = kind;
    this.form = form;
    this.count = count;
    this.bits = bits;
    this.values = values;
  }

  static Feature ofLong(long value) {
    return new Feature(Kind.INT64, Tape.INT64, 1, value, null);
  }

  static Feature ofLongs(LongBuffer values) {
    return new Feature(Kind.INT64, Tape.INT64S, values.remaining(), 0, Numbers.of(values));
  }

  static Feature ofFloat(float value) {
    return new Feature(Kind.FLOAT, Tape.FLOAT, 1, Float.floatToRawIntBits(value), null);
  }

  static Feature ofFloats(Numbers values) {
    return new Feature(Kind.FLOAT, Tape.FLOATS, (int) (values.size() / Float.BYTES), 0, values);
  }

  static Feature ofStrings(ByteStrings values) {
    return new Feature(Kind.BYTES, Tape.STRINGS, values.count(), 0, values);
  }

  static Feature ofTensors(List<Tensor> values) {
    return new Feature(Kind.BYTES, Tape.TENSORS, values.size(), 0, values.toArray(new Tensor[0]));
  }

  /** The {@code count} values that {@link Native#parseExample} lists from {@code first} on. */
  static Feature ofTable(Kind kind, ByteBuffer record, long[] table, int first, int count) {
    return switch (kind) {
      case BYTES -> ofStrings(ByteStrings.of(record, table, first, count));
      case INT64 ->
          count == 1 ? ofLong(table[first]) : ofLongs(LongBuffer.wrap(table, first, count));
      case FLOAT -> {
        if (count == 1) {
          yield new Feature(kind, Tape.FLOAT, 1, table[first], null);
        }
        int[] bits = new int[count];
        for (int i = 0; i < count; i++) {
          bits[i] = (int) table[first + i];
        }
        yield ofFloats(Numbers.of(IntBuffer.wrap(bits)));
      }
      case UNSET -> UNSET;
    };
  }

  Feature require(String key, Kind wanted) {
    if (kind != wanted) {
      throw new IllegalArgumentException(
          Example.name(key) + ": expected " + wanted + ", but found " + this);
    }
    return this;
  }

  long longValue() {
    return values == null ? bits : longs()[0];
  }

  long[] longs() {
    return values == null ? new long[] {bits} : ((Numbers) values).toLongs();
  }

  float floatValue() {
    return values == null ? Float.intBitsToFloat((int) bits) : floats()[0];
  }

  float[] floats() {
    return values == null ? new float[] {floatValue()} : ((Numbers) values).toFloats();
  }

  ByteStrings strings() {
    if (form == Tape.STRINGS) {
      return (ByteStrings) values;
    }
    byte[][] serialized = new byte[count][];
    for (int i = 0; i < count; i++) {
      serialized[i] = ((Tensor[]) values)[i].serialize();
    }
    return ByteStrings.of(serialized);
  }

  Tensor[] tensors(String key, ParseOptions options) {
    Tensor[] tensors = new Tensor[count];
    try {
      for (int i = 0; i < count; i++) {
        tensors[i] =
            form == Tape.TENSORS
                ? options.check(((Tensor[]) values)[i])
                : Tensor.parse(((ByteStrings) values).get(i), options);
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(Example.name(key) + ": " + e.getMessage(), e);
    }
    return tensors;
  }

  void describe(String key, Tape tape) {
    tape.key(key, form);
    switch (form) {
      case Tape.INT64, Tape.FLOAT -> tape.word(bits);
      case Tape.INT64S, Tape.FLOATS -> tape.numbers((Numbers) values);
      case Tape.STRINGS -> tape.strings((ByteStrings) values);
      case Tape.TENSORS -> {
        tape.word(count);
        for (Tensor tensor : (Tensor[]) values) {
          tensor.describe(tape);
        }
      }
      default -> {} // Tape.UNSET has no values.
    }
  }

  @Override
  public String toString() {
    return kind == Kind.UNSET ? kind.toString() : kind + "[" + count + "]";
  }
}
