package io.tenwire.spark;

import java.io.IOException;
import java.io.Serializable;
import java.util.Collections;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;

/** Reads a file for {@link TenwireFileFormat}. Spark passes batches off as rows there. */
final class WholeFiles extends AbstractFunction1<PartitionedFile, Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1;

  private final Reading reading;
  private final boolean inBatches;
  private final LongAccumulator skippedBytes;
  private transient UnsafeProjection projection; // Each task has its own copy of this object.

  WholeFiles(SparkSession spark, Reading reading) {
    this.reading = reading;
    inBatches = reading.options.flag(FileFormat.OPTION_RETURNING_BATCH(), false);
    skippedBytes = spark.sparkContext().longAccumulator(Reading.SKIPPED_BYTES);
  }

  @Override
  @SuppressWarnings("unchecked")
  public Iterator<InternalRow> apply(PartitionedFile file) {
    long size = FileSplit.mayHaveRecords(file.toPath(), file.length()) ? file.length() : 0;
    FileSplit split = new FileSplit(file.toPath(), 0, size, 0, file.partitionValues());
    try {
      Items items = new Items(reading.open(split, range -> skippedBytes.add(range.size())));
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) _ -> items.close());
      return (Iterator<InternalRow>) (Iterator<?>) items;
    } catch (IOException e) {
      throw Exceptions.throwUnchecked(e);
    }
  }

  private final class Items extends AbstractIterator<Object> {
    private SplitReader reader;
    private java.util.Iterator<?> waiting = Collections.emptyIterator();

    Items(SplitReader reader) {
      this.reader = reader;
    }

    @Override
    public boolean hasNext() {
      try {
        while (!waiting.hasNext() && reader != null) {
          ColumnarBatch batch = reader.next();
          if (batch == null) {
            close();
          } else {
            waiting = inBatches ? Collections.singleton(batch).iterator() : batch.rowIterator();
          }
        }
      } catch (IOException | IllegalArgumentException e) {
        // With ignoreCorruptFiles, Spark would take these for damage, and drop the rest of the
        // file.
        throw Exceptions.throwUnchecked(reading.salvage ? new SparkException(e.toString()) : e);
      }
      return waiting.hasNext();
    }

    @Override
    public Object next() {
      hasNext();
      if (!inBatches && projection == null) {
        projection = UnsafeProjection.create(reading.schema());
      }
      return inBatches ? waiting.next() : projection.apply((InternalRow) waiting.next());
    }

    /** Lets go of all that is large, since the task keeps this to its end. */
    void close() {
      SplitReader closing = reader;
      reader = null;
      waiting = Collections.emptyIterator();
      try {
        if (closing != null) {
          closing.close();
        }
      } catch (IOException e) {
        throw Exceptions.throwUnchecked(e);
      }
    }
  }
}
