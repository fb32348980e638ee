package io.tenwire.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * The source as Spark's older interface has it. As for its own file sources, Spark uses this to
 * write, since only this one has all save modes, and to read tables and streams.
 */
public final class TenwireFileFormat implements FileFormat {
  private boolean inferred;

  /** Called by Spark. */
  public TenwireFileFormat() {}

  @Override
  public Option<StructType> inferSchema(
      SparkSession spark, Map<String, String> given, Seq<FileStatus> files) {
    Options options = new Options(given);
    inferred = true;
    try {
      Optional<StructType> schema =
          Inference.infer(
              asJava(files),
              options,
              Reading.salvages(spark, options),
              spark.sessionState().newHadoopConfWithOptions(given));
      return Option.apply(schema.orElse(null));
    } catch (IOException e) {
      throw Exceptions.throwUnchecked(e);
    }
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession spark, Job job, Map<String, String> given, StructType schema) {
    return new FileWriter.Factory(schema, new Options(given));
  }

  @Override
  public boolean supportBatch(SparkSession spark, StructType schema) {
    return true;
  }

  @Override
  public boolean isSplitable(SparkSession spark, Map<String, String> given, Path path) {
    return false; // Spark would choose the offsets, where no task can know a header to be real.
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType all,
      StructType partitions,
      StructType wanted,
      Seq<Filter> filters,
      Map<String, String> given,
      Configuration configuration) {
    return new WholeFiles(spark, reading(spark, all, partitions, wanted, given, configuration));
  }

  Reading reading(
      SparkSession spark,
      StructType all,
      StructType partitions,
      StructType wanted,
      Map<String, String> given,
      Configuration configuration) {
    Options options = new Options(given);
    Columns columns = new Columns(all, wanted, options, inferred);
    return new Reading(spark, options, columns, partitions, configuration);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof TenwireFileFormat;
  }

  @Override
  public int hashCode() {
    return getClass().hashCode();
  }

  @Override
  public String toString() {
    return "Tenwire";
  }
}
