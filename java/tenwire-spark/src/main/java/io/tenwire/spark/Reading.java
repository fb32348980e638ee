package io.tenwire.spark;

import io.tenwire.SkippedRange;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;

/** All that the tasks of one scan need, but for their splits. */
final class Reading implements Serializable {
  static final String SKIPPED_BYTES = "damaged bytes skipped";

  private static final long serialVersionUID = 1;

  final Options options;
  final boolean salvage;
  final boolean ignoreMissingFiles;
  final Broadcast<SerializableConfiguration> configuration;

  private final Columns columns;
  private final StructType partitions;

  Reading(
      SparkSession spark,
      Options options,
      Columns columns,
      StructType partitions,
      Configuration configuration) {
    this.options = options;
    this.columns = columns;
    this.partitions = partitions;
    this.configuration =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .broadcast(new SerializableConfiguration(configuration));
    salvage = salvages(spark, options);
    ignoreMissingFiles =
        options.flag("ignoreMissingFiles", spark.sessionState().conf().ignoreMissingFiles());
  }

  static boolean salvages(SparkSession spark, Options options) {
    return options.flag("ignoreCorruptFiles", spark.sessionState().conf().ignoreCorruptFiles());
  }

  /** The columns of each batch. */
  StructType schema() {
    return new StructType(
        Stream.of(columns.wanted, partitions)
            .flatMap(part -> Arrays.stream(part.fields()))
            .toArray(StructField[]::new));
  }

  SplitReader open(FileSplit split, Consumer<SkippedRange> skipped) throws IOException {
    return new SplitReader(
        split, columns, partitions, salvage ? skipped : null, configuration.value().value());
  }
}
