package io.tenwire;

import java.util.Arrays;
import java.util.Objects;

/**
 * One feature of many records, in Apache Arrow's layout. A <i>cell</i> is its value in one row, or
 * in one step of a feature list. With only {@link #values}, cell i is the i-th slice of their first
 * axis, and belongs to row i.
 *
 * <p>A column has no native state. It borrows the arrays that it is given, and returns them as they
 * are, without a copy.
 */
public final class Column {
  // As tenwire::Column::Storage.
  private static final int BY_VALUE = 0;
  private static final int LIST = 1;
  private static final int TENSOR = 2;

  private final Tensor values;
  private int storage = BY_VALUE;

  // Each may be null. None changes once a method has returned the column.
  private long[] offsets;
  private long[] stepOffsets;
  private byte[] validity;
  private long[] shapes;
  private long[] shapeOffsets;

  private Column(Tensor values) {
    this.values = values;
  }

  /**
   * Makes a column. It is stored as {@link Example.Builder} would store each cell: in a list if
   * that is exact, and otherwise as a serialized tensor.
   *
   * @param values with a first axis for the cells
   * @return the column
   */
  public static Column of(Tensor values) {
    if (values.shape().length == 0) {
      throw new IllegalArgumentException("the values are a scalar, with no axis for the rows");
    }
    return new Column(values);
  }

  /**
   * Makes a column of byte strings that lie back to back, without an array for each.
   *
   * @param bytes the strings
   * @param offsets string i is the bytes from {@code offsets[i]} up to {@code offsets[i + 1]}; the
   *     first is 0. They are copied.
   * @return the column
   */
  public static Column ofStrings(byte[] bytes, long[] offsets) {
    long[] own = checked(offsets).clone();
    for (int i = 0; i < own.length; i++) {
      if (i == 0 ? own[0] != 0 : own[i] < own[i - 1] || own[i] > bytes.length) {
        throw new IllegalArgumentException("the offsets must ascend from 0, within the bytes");
      }
    }
    return new Column(Tensor.ofDecoded(DType.STRING, new long[] {own.length - 1}, bytes, own));
  }

  /**
   * Lets cells differ in length.
   *
   * @param offsets cell i is the values from {@code offsets[i]} up to {@code offsets[i + 1]}
   * @return the changed column
   */
  public Column withOffsets(long[] offsets) {
    Column column = copy();
    column.offsets = checked(offsets);
    return column;
  }

  /**
   * Gives each cell a shape of its own. The column needs flat values, and offsets.
   *
   * @param shapes the dimensions of all cells
   * @param offsets cell i has those from {@code offsets[i]} up to {@code offsets[i + 1]}
   * @return the changed column
   */
  public Column withShapes(long[] shapes, long[] offsets) {
    Column column = copy();
    column.shapes = Objects.requireNonNull(shapes, "shapes");
    column.shapeOffsets = checked(offsets);
    return column;
  }

  /**
   * Makes the column a feature list of a SequenceExample.
   *
   * @param offsets row i has the cells from {@code offsets[i]} up to {@code offsets[i + 1]}
   * @return the changed column
   */
  public Column withStepOffsets(long[] offsets) {
    Column column = copy();
    column.stepOffsets = checked(offsets);
    return column;
  }

  /**
   * Lets rows lack the feature.
   *
   * @param validity a bit for each row, the lowest first, that is 0 if it does
   * @return the changed column
   */
  public Column withValidity(byte[] validity) {
    Column column = copy();
    column.validity = Objects.requireNonNull(validity, "validity");
    return column;
  }

  /**
   * Stores each cell as a serialized tensor, even if a list could hold it.
   *
   * @return the changed column
   */
  public Column asTensors() {
    Column column = copy();
    column.storage = TENSOR;
    return column;
  }

  /**
   * Returns the number of rows.
   *
   * @return the number
   */
  public int rows() {
    long[] outer = stepOffsets != null ? stepOffsets : offsets;
    return outer != null ? outer.length - 1 : Math.toIntExact(values.shape()[0]);
  }

  /**
   * Tells whether a row lacks the feature. Its cell is then empty. If there are no offsets, a
   * decoded cell holds NaN, the minimum of a dtype that has no NaN, or empty strings.
   *
   * @param row from 0
   * @return whether it does
   */
  public boolean isNull(int row) {
    return validity != null && (validity[row >> 3] >> (row & 7) & 1) == 0;
  }

  /**
   * Returns the values of all cells.
   *
   * @return stacked along the first axis; flat for decoded cells that can differ in shape
   */
  public Tensor values() {
    return values;
  }

  /**
   * Returns one cell, without a copy.
   *
   * @param index from 0
   * @return the cell, with its own shape
   */
  public Tensor cell(int index) {
    long[] shape = values.shape();
    long first = offsets == null ? index : offsets[index];
    long count = offsets == null ? 1 : offsets[index + 1] - first;
    if (shapes != null) {
      shape = Arrays.copyOfRange(shapes, (int) shapeOffsets[index], (int) shapeOffsets[index + 1]);
    } else if (offsets == null) {
      shape = Arrays.copyOfRange(shape, 1, shape.length);
    } else {
      shape[0] = count;
    }
    return values.slice(first, count, shape);
  }

  /**
   * Returns all values of an INT64 column.
   *
   * @return the column's own array, if it has one
   */
  public long[] longs() {
    return values.dtype() == DType.INT64 && values.array() instanceof long[] array
        ? array
        : values.toLongArray();
  }

  /**
   * Returns all values of a FLOAT column.
   *
   * @return the column's own array, if it has one
   */
  public float[] floats() {
    return values.dtype() == DType.FLOAT && values.array() instanceof float[] array
        ? array
        : values.toFloatArray();
  }

  /**
   * Returns all values of a STRING column, back to back.
   *
   * @return as for {@link #ofStrings}; the column's own array, if it has one
   */
  public byte[] stringBytes() {
    return values.packedStrings().bodies;
  }

  /**
   * Returns where the values of a STRING column start among their bytes.
   *
   * @return as for {@link #ofStrings}; the column's own array, if it has one
   */
  public long[] stringOffsets() {
    return values.packedStrings().offsets;
  }

  /**
   * Returns the dimensions of all cells.
   *
   * @return as for {@link #withShapes}; null unless each cell has a shape of its own
   */
  public long[] shapes() {
    return shapes;
  }

  /**
   * Returns where cells start among the dimensions.
   *
   * @return as for {@link #withShapes}; null unless each cell has a shape of its own
   */
  public long[] shapeOffsets() {
    return shapeOffsets;
  }

  /**
   * Returns where cells start among the values.
   *
   * @return as for {@link #withOffsets}; null if all cells have one shape
   */
  public long[] offsets() {
    return offsets;
  }

  /**
   * Returns where rows start among the cells.
   *
   * @return as for {@link #withStepOffsets}; null unless this is a feature list
   */
  public long[] stepOffsets() {
    return stepOffsets;
  }

  /**
   * Returns which rows have the feature.
   *
   * @return as for {@link #withValidity}; null if all do
   */
  public byte[] validity() {
    return validity;
  }

  /**
   * Describes the column without its values.
   *
   * @return the description
   */
  @Override
  public String toString() {
    return rows() + " rows of " + values;
  }

  /** Takes the parts that jni/columns.cc lists from {@code first} on. */
  static Column read(FeatureSpec spec, long[] shape, Object[] parts, int first) {
    Column column =
        new Column(Tensor.ofDecoded(spec.dtype(), shape, parts[first], (long[]) parts[first + 1]));
    column.storage = spec.form() == FeatureSpec.Form.TENSOR ? TENSOR : LIST;
    column.offsets = (long[]) parts[first + 2];
    column.stepOffsets = (long[]) parts[first + 3];
    column.shapes = (long[]) parts[first + 4];
    column.shapeOffsets = (long[]) parts[first + 5];
    column.validity = (byte[]) parts[first + 6];
    return column;
  }

  long memory() {
    long words = 0;
    for (long[] part : Arrays.asList(offsets, stepOffsets, shapes, shapeOffsets)) {
      words += part == null ? 0 : part.length;
    }
    return values.memory() + words * Long.BYTES;
  }

  void describe(Tape tape) {
    values.describe(tape);
    tape.longs(offsets).longs(stepOffsets).longs(shapes).longs(shapeOffsets);
    tape.bytes(validity == null ? new byte[0] : validity).word(storage);
  }

  private static long[] checked(long[] offsets) {
    if (offsets.length == 0) {
      throw new IllegalArgumentException("there must be one more offset than there are cells");
    }
    return offsets;
  }

  private Column copy() {
    Column copy = new Column(values);
    copy.storage = storage;
    copy.offsets = offsets;
    copy.stepOffsets = stepOffsets;
    copy.validity = validity;
    copy.shapes = shapes;
    copy.shapeOffsets = shapeOffsets;
    return copy;
  }
}
