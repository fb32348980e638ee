package io.tenwire.spark;

import java.io.Serializable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;

/** Whole records of one file, with the values of its partition columns. */
record FileSplit(Path path, long begin, long end, long firstRecord, InternalRow partitionValues)
    implements Serializable {

  /** Indexes lie beside their record files, but have no records. */
  static boolean mayHaveRecords(Path path, long size) {
    return size > 0 && !path.getName().endsWith(".idx");
  }
}
