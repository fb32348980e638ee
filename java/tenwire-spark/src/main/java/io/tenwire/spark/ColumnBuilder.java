package io.tenwire.spark;

import io.tenwire.Column;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Gathers one column from Spark's rows. */
final class ColumnBuilder {
  final Layout layout;

  private final int ordinal;
  private final boolean scalar;
  private final ValueBuffer values;
  private final LongList cellEnds = new LongList();
  private final LongList stepEnds = new LongList();
  private final LongList shapes = new LongList();
  private final LongList shapeEnds = new LongList();
  private final int mostRows;
  private byte[] validity; // Null until a row is.
  private int cells;

  ColumnBuilder(Layout layout, int ordinal, int mostRows) {
    this.layout = layout;
    this.ordinal = ordinal;
    this.mostRows = mostRows;
    scalar = layout.depth == 0 && !layout.inSteps;
    values = new ValueBuffer(layout);
  }

  /** Returns about how many bytes the column has now. */
  long add(InternalRow source, int row) {
    if (source.isNullAt(ordinal)) {
      addNull(row);
    } else if (scalar) {
      values.add(source, ordinal);
    } else if (layout.inSteps) {
      ArrayData steps = source.getArray(ordinal);
      for (int step = 0; step < steps.numElements(); step++) {
        values.checkNotNull(steps, step);
        addCell(steps, step);
      }
      stepEnds.add(cells);
    } else {
      addCell(source, ordinal);
    }
    return values.bytes() + (long) Long.BYTES * cells;
  }

  /** Returns the column, which is valid until the next row is added, and starts again. */
  Column take() {
    Column column = values.take();
    if (layout.depth > 0) {
      column = column.withOffsets(cellEnds.takeAsOffsets());
    }
    if (layout.tensor != null) {
      column = column.asTensors();
      column =
          layout.depth > 0 ? column.withShapes(shapes.take(), shapeEnds.takeAsOffsets()) : column;
    }
    column = layout.inSteps ? column.withStepOffsets(stepEnds.takeAsOffsets()) : column;
    column = validity != null ? column.withValidity(validity) : column;
    validity = null;
    cells = 0;
    return column;
  }

  private void addNull(int row) {
    if (validity == null) {
      validity = new byte[(mostRows + 7) / 8];
      Arrays.fill(validity, (byte) -1);
    }
    validity[row >> 3] &= (byte) ~(1 << (row & 7));
    if (scalar) {
      values.addBlank();
    } else if (layout.inSteps) {
      stepEnds.add(cells);
    } else {
      endCell();
    }
  }

  private void addCell(SpecializedGetters source, int index) {
    if (layout.depth == 0) {
      values.add(source, index);
      cells++;
      return;
    }
    ArrayData array = source.getArray(index);
    if (layout.tensor == null) {
      values.addAll(array);
    } else {
      long[] shape = layout.tensor.shape.clone();
      if (layout.isFlat()) {
        fitFlat(shape, array.numElements());
        values.addAll(array);
      } else {
        addNested(array, shape, 0);
      }
      for (long size : shape) {
        shapes.add(Math.max(size, 0)); // Inside an empty array, nothing tells a size.
      }
    }
    endCell();
  }

  private void endCell() {
    cells++;
    cellEnds.add(values.count());
    if (layout.tensor != null) {
      shapeEnds.add(shapes.size());
    }
  }

  /** Fills in the size that is not known, if there is one. */
  private void fitFlat(long[] shape, int count) {
    double known = 1;
    int unknown = -1;
    for (int axis = 0; axis < shape.length; axis++) {
      known *= Math.abs(shape[axis]);
      unknown = shape[axis] < 0 ? axis : unknown;
    }
    long rest = unknown < 0 ? 1 : (long) (count / Math.max(known, 1));
    if (rest * known != count) {
      throw layout.refusal("an array of " + count + " elements does not fit " + layout.tensor);
    }
    if (unknown >= 0) {
      shape[unknown] = rest;
    }
  }

  /** The first array along an axis settles its size, if that is not known. */
  private void addNested(ArrayData array, long[] shape, int axis) {
    int count = array.numElements();
    if (shape[axis] >= 0 && shape[axis] != count) {
      throw layout.refusal(
          "expected "
              + shape[axis]
              + " elements along axis "
              + axis
              + " of "
              + layout.tensor
              + ", but found "
              + count);
    }
    shape[axis] = count;
    if (axis + 1 == shape.length) {
      values.addAll(array);
      return;
    }
    for (int i = 0; i < count; i++) {
      values.checkNotNull(array, i);
      addNested(array.getArray(i), shape, axis + 1);
    }
  }
}
