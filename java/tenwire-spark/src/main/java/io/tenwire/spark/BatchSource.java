package io.tenwire.spark;

import io.tenwire.Batch;
import io.tenwire.FeatureSpec;
import io.tenwire.RecordReader;
import io.tenwire.RecordType;
import io.tenwire.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;

/** Decodes the records of a split to vectors, and names the place of whatever does not fit. */
final class BatchSource {
  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 512 << 10; // It stays in the cache.

  private final FileSplit split;
  private final Columns columns;
  private final Schema schema;
  private final RecordReader reader;
  private long firstRecord; // Of the batch.
  private int rows;

  BatchSource(FileSplit split, Columns columns, RecordReader reader) {
    this.split = split;
    this.columns = columns;
    this.reader = reader;
    schema = columns.schema();
    firstRecord = split.firstRecord();
  }

  /** Fills the start of {@code vectors}, and returns their rows; 0 at the end. */
  int next(ColumnVector[] vectors) throws IOException {
    firstRecord += rows;
    if (columns.isRaw()) {
      List<byte[]> whole = readRecords(reader);
      vectors[0] = Leaves.of(whole);
      return whole.size();
    }
    List<byte[]> records = columns.arraysMayBeSteps ? readRecords(reader) : null;
    Batch batch =
        records != null
            ? decode(schema, records)
            : reader.readBatch(schema, BATCH_ROWS, BATCH_BYTES);
    rows = batch == null ? 0 : batch.rows();
    for (int i = 0; rows > 0 && i < columns.layouts.size(); i++) {
      Layout layout = columns.layouts.get(i);
      Vector vector = toVector(layout, batch);
      boolean look = records != null && layout.isList() && vector.hasNull();
      vectors[i] = look ? orSteps(vector, layout, records) : vector;
    }
    return rows;
  }

  /** Reads the current batch's records again, from a reader at the start of the split. */
  List<byte[]> rereadBatch(RecordReader restarted) throws IOException {
    for (long index = split.firstRecord(); index < firstRecord; index++) {
      restarted.read();
    }
    return readRecords(restarted);
  }

  private static List<byte[]> readRecords(RecordReader reader) throws IOException {
    List<byte[]> records = new ArrayList<>();
    byte[] record;
    for (long bytes = 0;
        records.size() < BATCH_ROWS && bytes < BATCH_BYTES && (record = reader.read()) != null;
        bytes += record.length) {
      records.add(record);
    }
    return records;
  }

  private Batch decode(Schema wanted, List<byte[]> records) {
    try {
      return wanted.decode(records);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          split.path() + ": counting from record " + firstRecord + ", " + e.getMessage());
    }
  }

  private Vector toVector(Layout layout, Batch batch) {
    try {
      return Vectors.of(layout, batch);
    } catch (Vectors.Misfit misfit) {
      String cause = layout.refusal(misfit.getMessage()).getMessage();
      throw new IllegalArgumentException(
          split.path() + ": record " + (firstRecord + misfit.row) + ": " + cause);
    }
  }

  /** Where a record lacks the feature, takes the feature list of that name, a value a step. */
  private Vector orSteps(Vector feature, Layout layout, List<byte[]> records) {
    Layout inSteps = layout.asSteps();
    List<FeatureSpec> spec = List.of(inSteps.toSpec(RecordType.SEQUENCE_EXAMPLE));
    Schema stepSchema = Schema.of(RecordType.SEQUENCE_EXAMPLE, spec).withRecordTypeCheck(false);
    Vector steps = toVector(inSteps, decode(stepSchema, records));
    byte[] validity = new byte[(rows + 7) / 8];
    for (int row = 0; row < rows; row++) {
      validity[row >> 3] |=
          (byte) (feature.isNullAt(row) && steps.isNullAt(row) ? 0 : 1 << (row & 7));
    }
    return new Vector(feature.dataType()) {
      @Override
      public ColumnarArray getArray(int row) {
        return (feature.isNullAt(row) ? steps : feature).getArray(row);
      }
    }.withValidity(validity, rows);
  }
}
