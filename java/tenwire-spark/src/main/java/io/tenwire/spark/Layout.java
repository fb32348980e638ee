package io.tenwire.spark;

import io.tenwire.FeatureSpec;
import io.tenwire.RecordType;
import java.io.Serializable;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;

/**
 * How one column is stored. A <i>cell</i> is a feature's value in a row, or in a step of a feature
 * list: a list, or a tensor.
 */
final class Layout implements Serializable {
  private static final long serialVersionUID = 1;

  final String key;

  @SuppressWarnings("serial") // DataType is not Serializable, but all of its subclasses are.
  final DataType type;

  /** The type inside all arrays. */
  @SuppressWarnings("serial")
  final DataType leaf;

  /** What holds that type. Null for the type that has only nulls, which is not stored. */
  final Element inSpark;

  final Element stored;

  /** Null for a list. */
  final TensorType tensor;

  /** Metadata travels through unions and the like, so it alone must not change a value. */
  final boolean mayRound;

  final boolean inSteps;

  /** The levels of arrays in a cell. A tensor has one for each axis, or just one if it is flat. */
  final int depth;

  Layout(StructField field, Options options) {
    key = field.name();
    type = field.dataType();
    DataType inner = type;
    int arrays = 0;
    for (; inner instanceof ArrayType array; arrays++) {
      inner = array.elementType();
    }
    leaf = inner;
    inSpark = Element.of(leaf);
    if (inSpark == null && !(type instanceof NullType)) {
      throw refusal("TFRecords have no such type; cast it to numbers, strings or arrays of them");
    }
    tensor = declared(field, options, arrays);
    mayRound = tensor == null || options.tensors.containsKey(key);
    inSteps = tensor == null ? arrays == 2 : tensor.inSteps;
    depth = arrays - (inSteps ? 1 : 0);
    stored = tensor != null ? tensor.element : inSpark == null ? null : inSpark.list();
    check();
  }

  private Layout(Layout list) {
    key = list.key;
    type = list.type;
    leaf = list.leaf;
    inSpark = list.inSpark;
    stored = list.stored;
    tensor = null;
    mayRound = true;
    inSteps = true;
    depth = 0;
  }

  /** Whether it is an array that is stored as one list. */
  boolean isList() {
    return tensor == null && !inSteps && depth == 1;
  }

  /** The same array as a feature list with one value in each step. */
  Layout asSteps() {
    return new Layout(this);
  }

  boolean isFlat() {
    return tensor != null && depth != tensor.shape.length;
  }

  /** The feature to decode. Arrays always get offsets, so that a null row takes no room. */
  FeatureSpec toSpec(RecordType recordType) {
    FeatureSpec spec;
    if (tensor != null) {
      long[] shape = tensor.shape.clone();
      if (shape.length > 0) {
        shape[0] = -1;
      }
      spec = FeatureSpec.tensor(key, stored.dtype, shape);
    } else {
      spec =
          depth == 0
              ? FeatureSpec.fixed(key, stored.dtype)
              : FeatureSpec.variable(key, stored.dtype);
    }
    spec = inSteps ? spec.inSteps() : spec;
    return Columns.isWholeRecord(recordType) ? spec : spec.optional();
  }

  IllegalArgumentException refusal(String cause) {
    return new IllegalArgumentException(
        "column \"" + key + "\" of type " + type.simpleString() + ": " + cause);
  }

  private TensorType declared(StructField field, Options options, int arrays) {
    if (options.recordType == RecordType.OTHER) {
      return null;
    }
    if (options.tensors.containsKey(key)) {
      return options.tensors.get(key);
    }
    if (field.metadata().contains(TensorType.METADATA)) {
      return TensorType.parse(
          field.metadata().getString(TensorType.METADATA),
          "the metadata of column \"" + key + "\"");
    }
    if (options.exactDoubles && inSpark == Element.FLOAT64 && arrays <= 2) {
      return new TensorType(inSpark, arrays == 0 ? new long[0] : new long[] {-1}, arrays == 2);
    }
    return null;
  }

  private void check() {
    if (tensor == null) {
      if (depth > 1) {
        throw refusal("only a tensor has this many axes; declare it with " + option());
      }
    } else if (inSpark == null || inSpark.list() != stored.list()) {
      throw refusal("it cannot hold " + tensor + "; cast it, or change " + option());
    } else if (isFlat() && (depth != 1 || tensor.shape.length == 0 || tensor.unknownSizes() > 1)) {
      throw refusal(tensor + " needs an array for each axis, or one flat array and at most one -1");
    }
  }

  private String option() {
    return "the option " + Options.TENSOR_PREFIX + key;
  }
}
