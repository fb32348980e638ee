package io.tenwire.spark;

import io.tenwire.Batch;
import io.tenwire.Column;
import java.util.Arrays;

/** Shows a decoded column to Spark: its values, inside a vector for each level of arrays. */
final class Vectors {
  /** A value that its column's type cannot hold. */
  static final class Misfit extends Exception {
    private static final long serialVersionUID = 1;

    /** Counts values or cells at first, and rows once it has come through here. */
    final int row;

    Misfit(int row, String cause) {
      super(cause);
      this.row = row;
    }
  }

  private Vectors() {}

  static Vector of(Layout layout, Batch batch) throws Misfit {
    if (layout.stored == null) {
      return new Vector(layout.type) {}.withValidity(
          new byte[(batch.rows() + 7) / 8], batch.rows());
    }
    Column column = batch.column(layout.key);
    Vector vector;
    try {
      vector = Leaves.of(layout, column);
    } catch (Misfit misfit) {
      throw inRow(column, owner(column.offsets(), misfit.row), misfit.getMessage());
    }
    if (layout.tensor != null && layout.depth > 0) {
      checkFirstAxis(layout.tensor, column);
    }
    if (layout.depth == 1) {
      vector = new Vector.Lists(vector, column.offsets());
    }
    for (int axis = layout.depth - 1; layout.depth > 1 && axis >= 0; axis--) {
      vector = new Vector.Lists(vector, offsetsOf(column, axis));
    }
    if (layout.inSteps) {
      vector = new Vector.Lists(vector, column.stepOffsets());
    }
    return vector.withValidity(column.validity(), batch.rows());
  }

  /** The library has checked the other axes. */
  private static void checkFirstAxis(TensorType tensor, Column column) throws Misfit {
    long[] starts = column.shapeOffsets();
    for (int cell = 0; tensor.shape[0] >= 0 && cell + 1 < starts.length; cell++) {
      long[] shape =
          Arrays.copyOfRange(column.shapes(), (int) starts[cell], (int) starts[cell + 1]);
      if (!isNull(column, cell) && shape[0] != tensor.shape[0]) {
        throw inRow(
            column,
            cell,
            "expected "
                + tensor
                + ", but found the shape "
                + Arrays.toString(shape)
                + "; the option "
                + Options.TENSOR_PREFIX
                + "NAME can let a size vary");
      }
    }
  }

  /** Where the arrays along one axis start, for all tensors. A null row has one empty array. */
  private static long[] offsetsOf(Column column, int axis) throws Misfit {
    long[] starts = column.shapeOffsets();
    long[] offsets = new long[starts.length];
    int count = 0;
    for (int cell = 0; cell + 1 < starts.length; cell++) {
      boolean isNull = isNull(column, cell);
      double arrays = isNull && axis > 0 ? 0 : 1;
      for (int outer = 0; !isNull && outer < axis; outer++) {
        arrays *= column.shapes()[(int) starts[cell] + outer];
      }
      // Beside an axis of size 0, the others can claim any size.
      if (count + arrays > column.values().numElements() + (1 << 24)) {
        throw inRow(column, cell, "its shape has too many empty arrays");
      }
      long size = isNull ? 0 : column.shapes()[(int) starts[cell] + axis];
      if (count + arrays >= offsets.length) {
        offsets = Arrays.copyOf(offsets, (int) Math.max(2L * count, count + arrays + 1));
      }
      for (int end = count + (int) arrays; count < end; count++) {
        offsets[count + 1] = offsets[count] + size;
      }
    }
    return offsets;
  }

  private static boolean isNull(Column column, int cell) {
    return column.stepOffsets() == null && column.isNull(cell);
  }

  private static Misfit inRow(Column column, int cell, String cause) {
    return new Misfit(owner(column.stepOffsets(), cell), cause);
  }

  /** The array that has the item with this index. */
  private static int owner(long[] offsets, int index) {
    int owner = offsets == null ? index : 0;
    while (offsets != null && offsets[owner + 1] <= index) {
      owner++;
    }
    return owner;
  }
}
