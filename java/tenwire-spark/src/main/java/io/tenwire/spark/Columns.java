package io.tenwire.spark;

import io.tenwire.FeatureSpec;
import io.tenwire.RecordType;
import io.tenwire.Schema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** How all columns of a read or a write are stored. What cannot be is refused here, at planning. */
final class Columns implements Serializable {
  private static final long serialVersionUID = 1;

  final ArrayList<Layout> layouts = new ArrayList<>();
  final StructType wanted;
  final RecordType recordType;
  final boolean inferred;

  /** Whether an array may be a feature list of single values, as it may for spark-tfrecord. */
  final boolean arraysMayBeSteps;

  /** Whether a feature that is not among the columns is an error. */
  private final boolean complete;

  private transient Schema schema;

  Columns(StructType all, StructType wanted, Options options, boolean inferred) {
    List<Layout> others = new ArrayList<>();
    for (StructField field : all.fields()) {
      others.add(new Layout(field, options));
    }
    for (StructField field : wanted.fields()) {
      layouts.add(others.get(all.fieldIndex(field.name())));
    }
    boolean steps = others.stream().anyMatch(layout -> layout.inSteps);
    recordType =
        options.recordType != null
            ? options.recordType
            : steps ? RecordType.SEQUENCE_EXAMPLE : RecordType.EXAMPLE;
    this.wanted = wanted;
    this.inferred = inferred;
    // With this record type, leaving out the feature lists is what was asked for.
    complete = inferred && wanted.size() == all.size() && options.recordType != RecordType.EXAMPLE;
    arraysMayBeSteps =
        !inferred
            && recordType == RecordType.SEQUENCE_EXAMPLE
            && layouts.stream().anyMatch(Layout::isList);
    for (String name : options.tensors.keySet()) {
      if (Arrays.stream(all.fieldNames()).noneMatch(name::equalsIgnoreCase)) {
        throw new IllegalArgumentException(
            "the option " + Options.TENSOR_PREFIX + name + " names no column");
      }
    }
    check(others);
  }

  static Columns toWrite(StructType schema, Options options) {
    Columns columns = new Columns(schema, schema, options, false);
    if (columns.layouts.stream().allMatch(layout -> layout.stored == null)) {
      throw new IllegalArgumentException("there is no column with a type to write");
    }
    return columns;
  }

  static boolean isWholeRecord(RecordType type) {
    return type == RecordType.TENSOR || type == RecordType.OTHER;
  }

  synchronized Schema schema() {
    if (schema == null) {
      schema = toSchema();
    }
    return schema;
  }

  /** Whether the only column is each record's bytes, which then need no decoding. */
  boolean isRaw() {
    return recordType == RecordType.OTHER
        && layouts.size() == 1
        && layouts.getFirst().type instanceof BinaryType;
  }

  private Schema toSchema() {
    List<FeatureSpec> features =
        layouts.stream()
            .filter(layout -> layout.stored != null)
            .map(layout -> layout.toSpec(recordType))
            .toList();
    if (isWholeRecord(recordType)) {
      return features.isEmpty() ? Schema.raw() : Schema.of(recordType, features);
    }
    // One split may lack all selected columns, so Inference.checkMatches samples the whole table.
    Schema schema =
        Schema.of(recordType, features)
            .withSchemaMatchCheck(false)
            .withRecordTypeCheck(!arraysMayBeSteps);
    return complete ? schema.complete() : schema;
  }

  private void check(List<Layout> all) {
    if (isWholeRecord(recordType) && all.size() != 1) {
      throw new IllegalArgumentException(
          "with this recordType a record is one column, but there are " + all.size());
    }
    for (Layout layout : all) {
      if (layout.inSteps && recordType != RecordType.SEQUENCE_EXAMPLE) {
        throw layout.refusal(
            "a feature list needs recordType=SequenceExample; or declare it as a tensor");
      } else if (recordType == RecordType.TENSOR && layout.tensor == null) {
        throw layout.refusal("recordType=TensorProto needs its dtype and shape declared");
      } else if (recordType == RecordType.OTHER
          && (layout.stored != Element.STRING || layout.depth != 0)) {
        throw layout.refusal("recordType=ByteArray needs a binary column");
      }
    }
  }
}
