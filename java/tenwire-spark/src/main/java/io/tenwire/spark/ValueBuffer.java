package io.tenwire.spark;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import io.tenwire.Column;
import io.tenwire.Tensor;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.bitset.BitSetMethods;
import org.apache.spark.unsafe.types.UTF8String;

/** The scalars of one column, converted to the type that they are stored as. */
final class ValueBuffer {
  private static final int MOST_BYTES = Integer.MAX_VALUE - 16;

  // Above these magnitudes the type skips integers, so only a declared type may round a value.
  private static final double FLOAT32_INTEGER_LIMIT = 0x1p24;
  private static final double FLOAT64_INTEGER_LIMIT = 0x1p53;

  private final Layout layout;
  private final Element from;
  private final Element to;
  private final int width;
  private final DecimalType decimal; // Or null.
  private final LongList stringEnds = new LongList();
  private byte[] bytes = new byte[64];
  private int size;

  ValueBuffer(Layout layout) {
    this.layout = layout;
    from = layout.inSpark;
    to = layout.stored;
    width = to == Element.STRING ? 0 : to.dtype.elementSize();
    decimal = layout.leaf instanceof DecimalType type ? type : null;
  }

  int count() {
    return width == 0 ? stringEnds.size() : size / width;
  }

  long bytes() {
    return size + (long) Long.BYTES * stringEnds.size();
  }

  /** Adds one that is not null. */
  void add(SpecializedGetters source, int index) {
    if (from == Element.INT64) {
      addInteger(source.getLong(index));
    } else if (from == Element.FLOAT32 && to == from) {
      long at = reserve(Float.BYTES);
      Platform.putFloat(bytes, at, source.getFloat(index));
    } else if (from == Element.INT32) {
      addInteger(source.getInt(index));
    } else {
      addOther(source, index);
    }
  }

  /** Adds the stand-in for a null row. */
  void addBlank() {
    if (width == 0) {
      stringEnds.add(size);
    } else {
      reserve(width);
      Arrays.fill(bytes, size - width, size, (byte) 0);
    }
  }

  void addAll(ArrayData array) {
    int count = array.numElements();
    if (from == to && width > 0 && decimal == null && array instanceof UnsafeArrayData packed) {
      Object base = packed.getBaseObject();
      int header = UnsafeArrayData.calculateHeaderPortionInBytes(count);
      // Its header is the count and then a bit for each null. The elements are already as stored.
      if (!BitSetMethods.anySet(
          base, packed.getBaseOffset() + Long.BYTES, header / Long.BYTES - 1)) {
        long at = reserve((long) count * width);
        Platform.copyMemory(base, packed.getBaseOffset() + header, bytes, at, (long) count * width);
        return;
      }
    }
    for (int i = 0; i < count; i++) {
      checkNotNull(array, i);
      add(array, i);
    }
  }

  void checkNotNull(ArrayData array, int index) {
    if (array.isNullAt(index)) {
      throw layout.refusal("an array has a null, which only a whole column can be");
    }
  }

  /** Returns the values, which are valid until the next is added, and starts again with none. */
  Column take() {
    ByteBuffer values = ByteBuffer.wrap(bytes, 0, size).order(ByteOrder.LITTLE_ENDIAN);
    size = 0;
    return width == 0
        ? Column.ofStrings(bytes, stringEnds.takeAsOffsets())
        : Column.of(Tensor.of(to.dtype, values));
  }

  private void addOther(SpecializedGetters source, int index) {
    switch (from) {
      case BOOL -> addInteger(source.getBoolean(index) ? 1 : 0);
      case INT8 -> addInteger(source.getByte(index));
      case INT16 -> addInteger(source.getShort(index));
      case FLOAT32 -> addReal(source.getFloat(index));
      case FLOAT64 -> {
        if (decimal == null) {
          addDouble(source.getDouble(index));
        } else {
          addDecimal(source.getDecimal(index, decimal.precision(), decimal.scale()));
        }
      }
      default -> {
        UTF8String string =
            layout.leaf instanceof StringType
                ? source.getUTF8String(index)
                : UTF8String.fromBytes(source.getBinary(index));
        long at = reserve(string.numBytes());
        string.writeToMemory(bytes, at);
        stringEnds.add(size);
      }
    }
  }

  private void addInteger(long value) {
    if (value < to.min || value > to.max) {
      throw layout.refusal(value + " is out of the range of " + to);
    }
    long at = reserve(width);
    Platform.putLong(
        bytes, at, value); // Its low bytes come first, and the next overwrites the rest.
  }

  private void addDouble(double value) {
    addReal(value);
    if (Math.abs(value) > FLOAT32_INTEGER_LIMIT
        && layout.tensor == null
        && (float) value != value) {
      throw createRoundingError(BigDecimal.valueOf(value), (float) value);
    }
  }

  /** Compares with the decimal itself, because its conversion to a double can round it too. */
  private void addDecimal(Decimal value) {
    double converted = value.toDouble();
    addReal(converted);
    double limit = to == Element.FLOAT64 ? FLOAT64_INTEGER_LIMIT : FLOAT32_INTEGER_LIMIT;
    if (Math.abs(converted) < limit || (layout.tensor != null && layout.mayRound)) {
      return;
    }
    double stored = to == Element.FLOAT64 ? converted : (float) converted;
    BigDecimal exact = value.toJavaBigDecimal();
    if (exact.abs().compareTo(new BigDecimal(limit)) > 0
        && exact.compareTo(new BigDecimal(stored)) != 0) {
      throw createRoundingError(exact, stored);
    }
  }

  private IllegalArgumentException createRoundingError(BigDecimal value, double stored) {
    String advice =
        to == Element.FLOAT64
            ? "cast the column to long or string to store it exactly, or to double to round it"
            : "set the option exactDoubles to store it as float64, or cast the column to float to round it";
    return layout.refusal(
        "%s would round %s to %s; %s"
            .formatted(to, value.toPlainString(), new BigDecimal(stored).toPlainString(), advice));
  }

  private void addReal(double value) {
    long at = reserve(width);
    double stored = value;
    if (to == Element.FLOAT64) {
      Platform.putDouble(bytes, at, value);
    } else if (to == Element.FLOAT32) {
      stored = (float) value;
      Platform.putFloat(bytes, at, (float) value);
    } else {
      short bits = Halves.toBits(to, value);
      stored = Halves.toFloat(to, bits);
      Platform.putShort(bytes, at, bits);
    }
    if (Double.isInfinite(stored) && Double.isFinite(value)) {
      String advice = layout.tensor == null ? "; the option exactDoubles stores it as it is" : "";
      throw layout.refusal(value + " is out of the range of " + to + advice);
    }
    if (!layout.mayRound && stored != value && !Double.isNaN(value)) {
      throw layout.refusal(
          "its metadata says "
              + layout.tensor
              + ", which would round "
              + value
              + "; declare it with the option "
              + Options.TENSOR_PREFIX
              + layout.key);
    }
  }

  /** Returns where to put that many bytes, with room for a long after them. May move the array. */
  private long reserve(long more) {
    long end = size + more;
    if (end + Long.BYTES > bytes.length) {
      if (end > MOST_BYTES) {
        throw layout.refusal("a row has 2 GiB or more, which TensorFlow cannot read");
      }
      bytes =
          Arrays.copyOf(bytes, (int) Math.min(Math.max(end, 2L * size), MOST_BYTES) + Long.BYTES);
    }
    long at = BYTE_ARRAY_OFFSET + (long) size;
    size = (int) end;
    return at;
  }
}
