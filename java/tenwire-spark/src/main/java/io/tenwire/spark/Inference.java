package io.tenwire.spark;

import io.tenwire.Example.Kind;
import io.tenwire.FeatureSpec;
import io.tenwire.FeatureSummary;
import io.tenwire.ReadOptions;
import io.tenwire.RecordReader;
import io.tenwire.RecordType;
import io.tenwire.Summarizer;
import io.tenwire.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The columns of files, from the start of some that are spread over all. */
final class Inference {
  private static final int FILES = 100;
  private static final int RECORDS_FOR_EACH_FILE = 100;
  private static final int MAX_LISTED_FEATURES = 8;

  private Inference() {}

  /** Returns nothing if there are no records. */
  static Optional<StructType> infer(
      List<FileStatus> files, Options options, boolean salvage, Configuration configuration)
      throws IOException {
    if (options.recordType == RecordType.OTHER) {
      return Optional.of(new StructType().add("byteArray", DataTypes.BinaryType));
    }
    Summary summary = sample(files, options.sampleRecords, salvage, configuration);
    if (summary.records() == 0) {
      return Optional.empty();
    }
    checkRecordType(summary.recordType(), options.recordType);
    List<StructField> fields = new ArrayList<>();
    Set<String> keys = new HashSet<>();
    for (FeatureSummary feature : summary.features()) {
      TensorType declared = options.tensors.get(feature.key());
      if (feature.isInSteps()
          ? options.recordType != RecordType.EXAMPLE
          : declared != null || feature.kind() != Kind.UNSET) {
        if (!keys.add(feature.key())) {
          throw new IllegalArgumentException(
              "\""
                  + feature.key()
                  + "\" is both a feature and a feature list; give the read a schema");
        }
        fields.add(toField(feature, declared, options.tensors.containsKey(feature.key())));
      }
    }
    return Optional.of(DataTypes.createStructType(fields));
  }

  /** Throws if the sampled records have none of the columns of a schema that the user gave. */
  static void checkMatches(
      List<FileStatus> files, Columns columns, Options options, Configuration configuration) {
    if (Columns.isWholeRecord(columns.recordType)
        || columns.layouts.stream().allMatch(layout -> layout.stored == null)) {
      return;
    }
    Summary summary;
    try {
      summary = sample(files, 1, false, configuration);
      if (!hasAnyColumn(summary, columns)) {
        summary = sample(files, options.sampleRecords, false, configuration);
      }
    } catch (IOException _) {
      return; // A task reports it, unless the query prunes or salvages that file.
    }
    // A task reports a record of another type, with its location.
    if (Columns.isWholeRecord(summary.recordType()) || hasAnyColumn(summary, columns)) {
      return;
    }
    List<String> found =
        summary.features().stream()
            .filter(feature -> feature.kind() != Kind.UNSET)
            .map(feature ->
                (feature.isInSteps() ? "feature list \"" : "feature \"") + feature.key() + "\"")
            .limit(MAX_LISTED_FEATURES)
            .toList();
    if (!found.isEmpty()) {
      throw new IllegalArgumentException(
          "the schema matches nothing in a sample of "
              + summary.records()
              + " records, which have "
              + String.join(", ", found)
              + "; a feature is a scalar or an array, and a feature list is an array of arrays");
    }
  }

  private static boolean hasAnyColumn(Summary summary, Columns columns) {
    for (FeatureSummary feature : summary.features()) {
      for (Layout layout : columns.layouts) {
        if (layout.key.equals(feature.key())
            && (layout.inSteps == feature.isInSteps()
                || (columns.arraysMayBeSteps && layout.isList()))) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Returns the advice to append to {@code error}: a column for the feature that it names, which
   * fits both {@code columns} and {@code batch}. It is empty if {@code batch} has no such feature.
   */
  static String suggestColumn(Summary batch, Columns columns, String error) {
    for (FeatureSummary feature : batch.features()) {
      if (!error.contains("\"" + feature.key() + "\"") || feature.kind() == Kind.UNSET) {
        continue;
      }
      Layout sampled =
          columns.layouts.stream()
              .filter(layout -> layout.key.equals(feature.key()))
              .findFirst()
              .orElse(null);
      String column = describeFittingColumn(feature, sampled);
      return column == null
          ? "; no column type fits both the sample and this record, so select the other columns"
          : "; to read this record too, pass a schema with " + column;
    }
    return "";
  }

  /** Returns null if no column fits. {@code sampled} is null if the sample lacked the feature. */
  private static String describeFittingColumn(FeatureSummary feature, Layout sampled) {
    FeatureSpec spec;
    try {
      spec = feature.toSpec();
    } catch (IllegalArgumentException _) {
      return null; // It has two kinds.
    }
    boolean isBytes = feature.kind() == Kind.BYTES;
    Element list = isBytes ? Element.STRING : Element.of(spec.dtype()).orElseThrow();
    if (sampled != null
        && (sampled.inSteps != feature.isInSteps()
            || list != (sampled.tensor != null ? Element.STRING : sampled.stored))) {
      return null;
    }
    String name = "`" + feature.key().replace("`", "``") + "` ";
    int steps = feature.isInSteps() ? 1 : 0;
    TensorType tensor =
        sampled == null ? toTensor(spec) : mergeTensorTypes(sampled.tensor, toTensor(spec));
    if (tensor != null) {
      DataType type = arrays(tensor.element.sparkType, steps + tensor.shape.length);
      return name
          + type.simpleString()
          + " and the option "
          + Options.TENSOR_PREFIX
          + feature.key()
          + "="
          + tensor;
    }
    boolean isText =
        isBytes
            && feature.content() == FeatureSummary.Content.TEXT
            && (sampled == null
                || (sampled.tensor == null && sampled.leaf.equals(DataTypes.StringType)));
    boolean isScalar =
        steps == 0
            && feature.minLength() == 1
            && feature.maxLength() == 1
            && (sampled == null || !sampled.isList());
    return name
        + arrays(isText ? DataTypes.StringType : list.sparkType, isScalar ? 0 : steps + 1)
            .simpleString();
  }

  /** Returns null unless both are tensors with one dtype and rank. */
  private static TensorType mergeTensorTypes(TensorType first, TensorType second) {
    if (first == null
        || second == null
        || first.element != second.element
        || first.shape.length != second.shape.length) {
      return null;
    }
    long[] shape = new long[first.shape.length];
    Arrays.setAll(shape, axis -> first.shape[axis] == second.shape[axis] ? first.shape[axis] : -1);
    return new TensorType(first.element, shape, first.inSteps);
  }

  private static Summary sample(
      List<FileStatus> all, long sampleRecords, boolean salvage, Configuration configuration)
      throws IOException {
    List<FileStatus> files = new ArrayList<>(all);
    files.removeIf(file -> !FileSplit.mayHaveRecords(file.getPath(), file.getLen()));
    files.sort(Comparator.comparing(FileStatus::getPath));
    long wanted = sampleRecords < 0 ? FILES : 1 + (sampleRecords - 1) / RECORDS_FOR_EACH_FILE;
    int count = (int) Math.min(files.size(), wanted);
    try (Summarizer sample = Summarizer.create()) {
      // Empty files, which are not zero bytes if they are compressed, may fill the first pass.
      for (int pass = 0; pass < 2 && sample.summary().records() == 0; pass++) {
        for (int i = 0; i < count; i++) {
          Path path = files.get((int) (i * (files.size() - 1L) / Math.max(count - 1, 1))).getPath();
          ReadOptions reading = ReadOptions.DEFAULT.withName(path.toString());
          try (FSDataInputStream in = Storage.of(path, configuration).open(path);
              RecordReader reader =
                  RecordReader.open(in, salvage ? reading.withSalvage(_ -> {}) : reading)) {
            sample.add(reader, count, sampleRecords);
          }
        }
        count = files.size();
      }
      return sample.summary();
    }
  }

  private static void checkRecordType(RecordType found, RecordType named) {
    if (Columns.isWholeRecord(found) ? found != named : named == RecordType.TENSOR) {
      throw new IllegalArgumentException(
          switch (found) {
            case TENSOR -> "the records are bare tensors; read them with recordType=TensorProto";
            case OTHER -> "not all records are Examples; read them with recordType=ByteArray";
            case EXAMPLE, SEQUENCE_EXAMPLE ->
                "the records are Examples, unlike what recordType says";
          });
    }
  }

  private static StructField toField(FeatureSummary feature, TensorType declared, boolean named) {
    if (declared == null && feature.kind() == Kind.UNSET) {
      return DataTypes.createStructField(feature.key(), arrays(DataTypes.BinaryType, 2), true);
    }
    TensorType tensor = named ? declared : toTensor(feature.toSpec());
    int steps = feature.isInSteps() ? 1 : 0;
    if (tensor != null) {
      int rank = tensor.shape.length;
      return new StructField(
          feature.key(),
          arrays(
              tensor.element.sparkType,
              steps + (tensor.unknownSizes() == 0 ? Math.min(rank, 1) : rank)),
          true,
          new MetadataBuilder().putString(TensorType.METADATA, tensor.toString()).build());
    }
    DataType leaf =
        feature.kind() != Kind.BYTES
            ? Element.of(feature.toSpec().dtype()).orElseThrow().sparkType
            : feature.content() == FeatureSummary.Content.TEXT
                ? DataTypes.StringType
                : DataTypes.BinaryType;
    boolean scalar = steps == 0 && feature.minLength() == 1 && feature.maxLength() == 1;
    return DataTypes.createStructField(feature.key(), arrays(leaf, scalar ? 0 : steps + 1), true);
  }

  /** Returns null for lists, and for tensors that Spark has no type for. */
  private static TensorType toTensor(FeatureSpec spec) {
    Optional<Element> element = Element.of(spec.dtype());
    return spec.form() == FeatureSpec.Form.TENSOR && spec.shape().isPresent() && element.isPresent()
        ? new TensorType(element.get(), spec.shape().get(), spec.isInSteps())
        : null;
  }

  private static DataType arrays(DataType leaf, int depth) {
    return depth == 0 ? leaf : DataTypes.createArrayType(arrays(leaf, depth - 1));
  }
}
