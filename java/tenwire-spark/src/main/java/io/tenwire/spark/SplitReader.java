package io.tenwire.spark;

import io.tenwire.ReadOptions;
import io.tenwire.RecordReader;
import io.tenwire.SkippedRange;
import io.tenwire.Summary;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.spark.sql.execution.vectorized.ColumnVectorUtils;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one split as batches: the columns of the records, and then the partition columns. */
final class SplitReader implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SplitReader.class);

  private final FileSplit split;
  private final Columns columns;
  private final StructType partitions;
  private final FSDataInputStream in;
  private final RecordReader reader;
  private final BatchSource source;
  private final boolean salvages;

  /** Passes over damage and tells {@code salvage}, unless that is null. */
  SplitReader(
      FileSplit split,
      Columns columns,
      StructType partitions,
      Consumer<SkippedRange> salvage,
      Configuration configuration)
      throws IOException {
    this.split = split;
    this.columns = columns;
    this.partitions = partitions;
    salvages = salvage != null;
    ReadOptions options =
        ReadOptions.DEFAULT
            .withName(split.path().toString())
            .withStart(split.firstRecord(), split.begin());
    if (salvage != null) {
      options = options.withSalvage(salvage.andThen(range -> LOG.warn("{}", range)));
    }
    in = Storage.of(split.path(), configuration).open(split.path());
    try {
      in.seek(split.begin());
      reader = RecordReader.open(new Bounded(in, split), options);
      source = new BatchSource(split, columns, reader);
    } catch (IOException | RuntimeException | Error e) {
      in.close();
      throw e;
    }
  }

  /** Returns null at the end. */
  ColumnarBatch next() throws IOException {
    int count = columns.layouts.size();
    ColumnVector[] vectors = new ColumnVector[count + partitions.size()];
    int rows;
    try {
      rows = source.next(vectors);
    } catch (IllegalArgumentException e) {
      throw columns.inferred ? addInferenceAdvice(e) : e;
    }
    if (rows == 0) {
      return null;
    }
    for (int i = 0; i < partitions.size(); i++) {
      ConstantColumnVector constant =
          new ConstantColumnVector(rows, partitions.fields()[i].dataType());
      ColumnVectorUtils.populate(constant, split.partitionValues(), i);
      vectors[count++] = constant;
    }
    return new ColumnarBatch(vectors, rows);
  }

  @Override
  public void close() throws IOException {
    reader.close();
    in.close();
  }

  /** Says that the schema was inferred, and which column fits the batch that failed too. */
  private IllegalArgumentException addInferenceAdvice(IllegalArgumentException error) {
    String message =
        error.getMessage()
            + "; the schema was inferred from a sample, whose size is the option sampleRecords";
    ReadOptions options = salvages ? ReadOptions.DEFAULT.withSalvage(_ -> {}) : ReadOptions.DEFAULT;
    try {
      in.seek(split.begin());
      try (RecordReader restarted = RecordReader.open(new Bounded(in, split), options)) {
        Summary summary = Summary.of(source.rereadBatch(restarted));
        message += Inference.suggestColumn(summary, columns, error.getMessage());
      }
    } catch (IOException e) {
      error.addSuppressed(e);
    }
    return new IllegalArgumentException(message, error);
  }

  /** Ends with the split. A file that has become shorter must not pass for whole. */
  private static final class Bounded extends FilterInputStream {
    private final FileSplit split;
    private long left;

    Bounded(InputStream in, FileSplit split) {
      super(in);
      this.split = split;
      left = split.end() - split.begin();
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      if (left == 0) {
        return -1;
      }
      int count = in.read(buffer, offset, (int) Math.min(length, left));
      if (count < 0) {
        throw new EOFException(split.path() + ": the file has become shorter since it was listed");
      }
      left -= count;
      return count;
    }
  }
}
