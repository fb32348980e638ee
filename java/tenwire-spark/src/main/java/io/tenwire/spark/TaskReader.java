package io.tenwire.spark;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Iterator;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.slf4j.LoggerFactory;

/** Reads the splits of one task, one after another. */
final class TaskReader implements PartitionReader<ColumnarBatch> {
  /** What goes to the executors. */
  record Factory(Reading reading) implements PartitionReaderFactory {

    @Override
    public boolean supportColumnarReads(InputPartition task) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition task) {
      return new TaskReader(reading, ((Planner.Task) task).splits.iterator());
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition task) {
      throw new UnsupportedOperationException("the scan has told Spark that it is columnar");
    }
  }

  private final Reading reading;
  private final Iterator<FileSplit> splits;
  private SplitReader reader;
  private ColumnarBatch batch;
  private long skippedBytes;

  private TaskReader(Reading reading, Iterator<FileSplit> splits) {
    this.reading = reading;
    this.splits = splits;
  }

  @Override
  public boolean next() throws IOException {
    batch = null;
    while (reader == null || (batch = reader.next()) == null) {
      close();
      if (!splits.hasNext()) {
        return false;
      }
      open(splits.next());
    }
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return batch;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return new CustomTaskMetric[] {
      new CustomTaskMetric() {
        @Override
        public String name() {
          return SkippedBytes.NAME;
        }

        @Override
        public long value() {
          return skippedBytes;
        }
      }
    };
  }

  @Override
  public void close() throws IOException {
    InputFileBlockHolder.unset();
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  private void open(FileSplit split) throws IOException {
    InputFileBlockHolder.set(
        split.path().toUri().toString(), split.begin(), split.end() - split.begin());
    try {
      reader = reading.open(split, range -> skippedBytes += range.size());
    } catch (FileNotFoundException e) {
      if (!reading.ignoreMissingFiles) {
        throw e;
      }
      LoggerFactory.getLogger(TaskReader.class).warn("Skipped a missing file: {}", split.path());
    }
  }
}
