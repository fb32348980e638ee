package io.tenwire.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.Iterator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.ForeachFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Spark jobs that move bytes with no format and no checksum. */
final class SparkLimits {
  private SparkLimits() {}

  /** Writes the bytes of Spark's own rows. */
  static void dump(Dataset<Row> frame, String folder) {
    rowsOf(frame).foreachPartition(rows -> dump(rows, folder));
  }

  /** The same inside a write of no lines, which Spark sets up and commits as for any source. */
  static void dumpAndCommit(Dataset<Row> frame, String folder) {
    JavaRDD<String> none =
        rowsOf(frame)
            .mapPartitions(rows -> {
              dump(rows, folder);
              return Collections.emptyIterator();
            });
    frame.sparkSession().createDataset(none.rdd(), Encoders.STRING()).write().text(folder);
  }

  /** Reads through each file that a source of Spark's own has listed. */
  static void skim(SparkSession spark, String path) {
    ForeachFunction<Row> skim =
        row -> {
          byte[] chunk = new byte[256 << 10];
          try (InputStream in = SparkProtobuf.files().open(new Path(row.getString(0)))) {
            for (int count = 0; count >= 0; ) {
              count = in.read(chunk);
            }
          }
        };
    spark.read().format("binaryFile").load(path).select("path").foreach(skim);
  }

  private static JavaRDD<InternalRow> rowsOf(Dataset<Row> frame) {
    return frame.queryExecution().toRdd().toJavaRDD();
  }

  private static void dump(Iterator<InternalRow> rows, String folder) throws IOException {
    try (OutputStream out = SparkProtobuf.create(folder)) {
      while (rows.hasNext()) {
        ((UnsafeRow) rows.next()).writeToStream(out, null);
      }
    }
  }
}
