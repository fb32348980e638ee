package io.tenwire.spark;

import io.tenwire.Batch;
import io.tenwire.Column;
import io.tenwire.RecordType;
import io.tenwire.RecordWriter;
import io.tenwire.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;

/** Writes one file of a task. Spark's commit protocol names it, and publishes or removes it. */
final class FileWriter extends OutputWriter {
  private static final int BATCH_ROWS = 1024;
  private static final long BATCH_BYTES = 512 << 10;

  /** What goes to the executors. */
  static final class Factory extends OutputWriterFactory {
    private static final long serialVersionUID = 1;

    private final Columns columns;
    private final Options options;

    Factory(StructType schema, Options options) {
      this.columns = Columns.toWrite(schema, options);
      this.options = options;
    }

    @Override
    public String getFileExtension(TaskAttemptContext context) {
      return options.fileExtension();
    }

    @Override
    public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
      try {
        return new FileWriter(path, columns, options, context);
      } catch (IOException e) {
        throw Exceptions.throwUnchecked(e);
      }
    }
  }

  private final String path;
  private final RecordType recordType;
  private final boolean raw;
  private final Schema schema;
  private final ColumnBuilder[] builders;
  private final OutputStream out;
  private final RecordWriter writer;
  private int rows;
  private boolean whole = true; // Not inside a call, nor after one that failed.

  private FileWriter(String path, Columns columns, Options options, TaskAttemptContext context)
      throws IOException {
    this.path = path;
    recordType = columns.recordType;
    raw = columns.isRaw();
    schema = Columns.isWholeRecord(recordType) ? null : Schema.of(recordType, List.of());
    builders =
        IntStream.range(0, columns.layouts.size())
            .filter(i -> columns.layouts.get(i).stored != null)
            .mapToObj(i -> new ColumnBuilder(columns.layouts.get(i), i, BATCH_ROWS))
            .toArray(ColumnBuilder[]::new);
    Path file = new Path(path);
    out = Storage.of(file, context.getConfiguration()).create(file, true);
    try {
      writer = RecordWriter.create(out, options.forWriting());
    } catch (IOException | RuntimeException | Error e) {
      out.close();
      throw e;
    }
  }

  @Override
  public void write(InternalRow row) {
    whole = false;
    try {
      if (raw) {
        writeRaw(row);
      } else {
        add(row);
      }
    } catch (IOException e) {
      throw Exceptions.throwUnchecked(e);
    }
    whole = true;
  }

  /** Spark also calls this after a failure, and perhaps twice. */
  @Override
  public void close() {
    try (out) {
      try {
        if (whole) {
          whole = false;
          flush();
          writer.commit();
        }
      } finally {
        writer.abort();
      }
    } catch (IOException e) {
      throw Exceptions.throwUnchecked(e);
    }
  }

  @Override
  public String path() {
    return path;
  }

  private void writeRaw(InternalRow row) throws IOException {
    if (row.isNullAt(0)) {
      throw nullRecord();
    }
    // An UnsafeRow stores bytes as it does text, and only shows the latter without a copy.
    writer.write(
        row instanceof UnsafeRow
            ? row.getUTF8String(0).getByteBuffer()
            : ByteBuffer.wrap(row.getBinary(0)));
  }

  private void add(InternalRow row) throws IOException {
    long bytes = 0;
    for (ColumnBuilder builder : builders) {
      bytes += builder.add(row, rows);
    }
    if (++rows == BATCH_ROWS || bytes >= BATCH_BYTES) {
      flush();
    }
  }

  private RuntimeException nullRecord() {
    return builders[0].layout.refusal("it is the whole record, so it cannot be null");
  }

  private void flush() throws IOException {
    if (rows == 0) {
      return;
    }
    rows = 0;
    if (schema == null) {
      writeWholeRecords(builders[0].take());
      return;
    }
    Batch.Builder batch = Batch.builder();
    for (ColumnBuilder builder : builders) {
      batch.put(builder.layout.key, builder.take());
    }
    writer.write(batch.build(), schema);
  }

  private void writeWholeRecords(Column column) throws IOException {
    if (column.validity() != null) {
      throw nullRecord();
    }
    for (int row = 0; row < column.rows(); row++) {
      if (recordType == RecordType.TENSOR) {
        writer.write(column.cell(row));
      } else {
        int start = (int) column.stringOffsets()[row];
        int length = (int) column.stringOffsets()[row + 1] - start;
        writer.write(ByteBuffer.wrap(column.stringBytes(), start, length));
      }
    }
  }
}
