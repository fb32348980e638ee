package io.tenwire.spark;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** A vector over arrays that it does not copy. Each subclass has the getters of its own types. */
abstract class Vector extends ColumnVector {
  private byte[] validity;
  private int rows;

  Vector(DataType type) {
    super(type);
  }

  /** A vector of arrays. */
  static final class Lists extends Vector {
    private final Vector items;
    private final long[] offsets;

    Lists(Vector items, long[] offsets) {
      super(DataTypes.createArrayType(items.dataType()));
      this.items = items;
      this.offsets = offsets;
    }

    @Override
    public ColumnarArray getArray(int row) {
      return isNullAt(row)
          ? null
          : new ColumnarArray(items, (int) offsets[row], (int) (offsets[row + 1] - offsets[row]));
    }

    @Override
    public ColumnVector getChild(int ordinal) {
      return items;
    }
  }

  final Vector withValidity(byte[] validity, int rows) {
    this.validity = validity;
    this.rows = rows;
    return this;
  }

  @Override
  public final boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public final int numNulls() {
    int nulls = 0;
    for (int row = 0; validity != null && row < rows; row++) {
      nulls += isNullAt(row) ? 1 : 0;
    }
    return nulls;
  }

  @Override
  public final boolean isNullAt(int row) {
    return validity != null && (validity[row >> 3] >> (row & 7) & 1) == 0;
  }

  @Override
  public final void close() {}

  @Override
  public final boolean getBoolean(int row) {
    return getLong(row) != 0;
  }

  @Override
  public final byte getByte(int row) {
    return (byte) getLong(row);
  }

  @Override
  public final short getShort(int row) {
    return (short) getLong(row);
  }

  @Override
  public final int getInt(int row) {
    return (int) getLong(row);
  }

  @Override
  public long getLong(int row) {
    throw otherType();
  }

  @Override
  public float getFloat(int row) {
    throw otherType();
  }

  @Override
  public double getDouble(int row) {
    throw otherType();
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    throw otherType();
  }

  @Override
  public UTF8String getUTF8String(int row) {
    throw otherType();
  }

  @Override
  public byte[] getBinary(int row) {
    throw otherType();
  }

  @Override
  public ColumnarArray getArray(int row) {
    throw otherType();
  }

  @Override
  public final ColumnarMap getMap(int row) {
    throw otherType();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw otherType();
  }

  private UnsupportedOperationException otherType() {
    return new UnsupportedOperationException("the vector is of type " + type.simpleString());
  }
}
