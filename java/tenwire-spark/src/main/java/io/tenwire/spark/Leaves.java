package io.tenwire.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenwire.Column;
import io.tenwire.spark.Vectors.Misfit;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;

/** The values of a decoded column as a vector of Spark's scalars, once all are known to fit. */
final class Leaves {
  private Leaves() {}

  static Vector of(Layout layout, Column column) throws Misfit {
    if (layout.stored == Element.STRING) {
      if (layout.leaf instanceof StringType) {
        checkText(column.stringBytes(), column.stringOffsets());
      }
      return new Strings(layout.leaf, column.stringBytes(), column.stringOffsets());
    }
    if (layout.stored.isInteger()) {
      return integers(layout, column);
    }
    if (layout.leaf instanceof DecimalType type) {
      return decimals(layout, type, column);
    }
    return layout.stored == Element.FLOAT64
        ? doubles(layout, column.values().toDoubleArray())
        : new Floats(layout.leaf, floats(layout.stored, column));
  }

  static Vector of(List<byte[]> records) {
    return new Vector(DataTypes.BinaryType) {
      @Override
      public byte[] getBinary(int row) {
        return records.get(row);
      }
    };
  }

  private static Vector integers(Layout layout, Column column) throws Misfit {
    Element stored = layout.stored;
    long[] values = stored == Element.INT64 ? column.longs() : widen(stored, column);
    long min = stored == Element.UINT64 ? 0 : layout.inSpark.min;
    long max = layout.inSpark.max;
    if (stored == Element.UINT64 || min > stored.min || max < stored.max) {
      for (int i = 0; i < values.length; i++) {
        if ((values[i] < min || values[i] > max) && !isPlaceholder(column, i)) {
          throw outOfRange(i, stored.min == 0 ? Long.toUnsignedString(values[i]) : values[i]);
        }
      }
    }
    return new Longs(layout.leaf, values);
  }

  /** Whether the value at {@code index} is the NaN or the minimum that fills a null scalar. */
  private static boolean isPlaceholder(Column column, int index) {
    return column.offsets() == null && column.stepOffsets() == null && column.isNull(index);
  }

  private static long[] widen(Element stored, Column column) {
    ByteBuffer bytes = column.values().asByteBuffer();
    int size = stored.dtype.elementSize();
    long mask = stored.min == 0 ? -1L >>> (Long.SIZE - Byte.SIZE * size) : -1L;
    long[] values = new long[bytes.remaining() / size];
    for (int i = 0; i < values.length; i++) {
      long value =
          switch (size) {
            case 1 -> bytes.get(i);
            case 2 -> bytes.getShort(2 * i);
            case 4 -> bytes.getInt(4 * i);
            default -> bytes.getLong(8 * i);
          };
      values[i] = value & mask;
    }
    return values;
  }

  private static float[] floats(Element stored, Column column) {
    if (stored == Element.FLOAT32) {
      return column.floats();
    }
    ByteBuffer bytes = column.values().asByteBuffer();
    float[] values = new float[bytes.remaining() / Short.BYTES];
    for (int i = 0; i < values.length; i++) {
      values[i] = Halves.toFloat(stored, bytes.getShort(Short.BYTES * i));
    }
    return values;
  }

  private static Vector doubles(Layout layout, double[] values) throws Misfit {
    for (int i = 0; layout.inSpark == Element.FLOAT32 && i < values.length; i++) {
      if (Float.isInfinite((float) values[i]) && Double.isFinite(values[i])) {
        throw outOfRange(i, values[i]);
      }
    }
    return new Doubles(layout.leaf, values);
  }

  /** Goes by the shortest digits, so that 0.1 is not 0.100000001. */
  private static Vector decimals(Layout layout, DecimalType type, Column column) throws Misfit {
    double[] wide = layout.stored == Element.FLOAT64 ? column.values().toDoubleArray() : null;
    float[] narrow = wide == null ? floats(layout.stored, column) : null;
    Decimal[] values = new Decimal[wide != null ? wide.length : narrow.length];
    for (int i = 0; i < values.length; i++) {
      if (isPlaceholder(column, i)) {
        continue;
      }
      String digits = wide != null ? Double.toString(wide[i]) : Float.toString(narrow[i]);
      if (!Double.isFinite(wide != null ? wide[i] : narrow[i])) {
        throw outOfRange(i, digits);
      }
      values[i] = Decimal.apply(new BigDecimal(digits));
      if (!values[i].changePrecision(type.precision(), type.scale())) {
        throw outOfRange(i, digits);
      }
    }
    return new Vector(type) {
      @Override
      public Decimal getDecimal(int row, int precision, int scale) {
        return isNullAt(row) ? null : values[row];
      }
    };
  }

  private static void checkText(byte[] bytes, long[] offsets) throws Misfit {
    int bits = 0;
    for (byte each : bytes) {
      bits |= each;
    }
    if (bits >= 0) {
      return; // All of it is ASCII.
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    CharBuffer room = CharBuffer.allocate(bytes.length);
    ByteBuffer text = ByteBuffer.wrap(bytes);
    for (int i = 0; i + 1 < offsets.length; i++) {
      if (decoder.reset().decode(text.limit((int) offsets[i + 1]), room, true).isError()) {
        throw new Misfit(i, "the bytes are not UTF-8; read them as binary");
      }
    }
  }

  private static Misfit outOfRange(int index, Object value) {
    return new Misfit(index, value + " is out of its range");
  }

  private static final class Longs extends Vector {
    private final long[] values;

    Longs(DataType type, long[] values) {
      super(type);
      this.values = values;
    }

    @Override
    public long getLong(int row) {
      return values[row];
    }

    @Override
    public long[] getLongs(int row, int count) {
      return Arrays.copyOfRange(values, row, row + count);
    }
  }

  private static final class Floats extends Vector {
    private final float[] values;

    Floats(DataType type, float[] values) {
      super(type);
      this.values = values;
    }

    @Override
    public float getFloat(int row) {
      return values[row];
    }

    @Override
    public float[] getFloats(int row, int count) {
      return Arrays.copyOfRange(values, row, row + count);
    }

    @Override
    public double getDouble(int row) {
      return values[row];
    }
  }

  private static final class Doubles extends Vector {
    private final double[] values;

    Doubles(DataType type, double[] values) {
      super(type);
      this.values = values;
    }

    @Override
    public float getFloat(int row) {
      return (float) values[row];
    }

    @Override
    public double getDouble(int row) {
      return values[row];
    }
  }

  private static final class Strings extends Vector {
    private final byte[] bytes;
    private final long[] offsets;

    Strings(DataType type, byte[] bytes, long[] offsets) {
      super(type);
      this.bytes = bytes;
      this.offsets = offsets;
    }

    @Override
    public UTF8String getUTF8String(int row) {
      int start = (int) offsets[row];
      return isNullAt(row)
          ? null
          : UTF8String.fromBytes(bytes, start, (int) offsets[row + 1] - start);
    }

    @Override
    public byte[] getBinary(int row) {
      return isNullAt(row)
          ? null
          : Arrays.copyOfRange(bytes, (int) offsets[row], (int) offsets[row + 1]);
    }
  }
}
