package io.tenwire.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;

/**
 * Checks the options and types of a write while Spark plans it. A file format is asked only after
 * Spark has removed the files to overwrite, so a misspelled option would lose them.
 */
final class WriteCheck extends Rule<LogicalPlan> {
  /**
   * Registers the rule to run last in the optimizer of {@code spark}, where {@link #checkNotRead}
   * can see the scans. This also covers a jar that was added too late for {@link
   * TenwireExtensions}.
   */
  static void addTo(SparkSession spark) {
    ExperimentalMethods methods = spark.experimental();
    synchronized (methods) {
      List<Rule<LogicalPlan>> rules = new ArrayList<>(asJava(methods.extraOptimizations()));
      if (rules.stream().noneMatch(WriteCheck.class::isInstance)) {
        rules.add(new WriteCheck());
        methods.extraOptimizations_$eq(asScala(rules).toSeq());
      }
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof InsertIntoHadoopFsRelationCommand write) {
      if (write.fileFormat() instanceof TenwireFileFormat) {
        Columns.toWrite(dataSchema(write), new Options(write.options())); // Throws if invalid.
      }
      if (write.mode() == SaveMode.Overwrite && !write.dynamicPartitionOverwrite()) {
        checkNotRead(write);
      }
    }
    return plan;
  }

  /** Spark's own check sees only reads through its older interface. */
  private static void checkNotRead(InsertIntoHadoopFsRelationCommand write) {
    for (LogicalPlan leaf : asJava(write.query().collectLeaves())) {
      if (leaf instanceof DataSourceV2ScanRelation read
          && read.scan() instanceof RecordScan scan
          && write.staticPartitions().isEmpty()) {
        Path output = outputOf(write);
        if (scan.relation.location().rootPaths().contains(output)) {
          throw new IllegalArgumentException(
              output + ": overwriting would remove these files before they are read");
        }
      }
    }
  }

  private static Path outputOf(InsertIntoHadoopFsRelationCommand write) {
    Path path = write.outputPath();
    try {
      return path.getFileSystem(
              SparkSession.active().sessionState().newHadoopConfWithOptions(write.options()))
          .makeQualified(path);
    } catch (IOException e) {
      throw Exceptions.throwUnchecked(e);
    }
  }

  private static StructType dataSchema(InsertIntoHadoopFsRelationCommand write) {
    List<Attribute> partitions = asJava(write.partitionColumns());
    StructType schema = new StructType();
    for (Attribute column : asJava(write.outputColumns())) {
      if (partitions.stream().noneMatch(other -> other.exprId().equals(column.exprId()))) {
        schema = schema.add(column.name(), column.dataType(), true, column.metadata());
      }
    }
    return schema;
  }
}
