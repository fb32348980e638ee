package io.tenwire.spark;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeFiltering;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.In;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** One read of a table, after Spark has pruned its columns and partitions. */
final class RecordScan implements Batch, SupportsReportStatistics, SupportsRuntimeFiltering {
  private static final List<DataType> PRUNABLE =
      List.of(DataTypes.IntegerType, DataTypes.LongType, DataTypes.DateType, DataTypes.StringType);

  final HadoopFsRelation relation;

  private final Reading reading;
  private final Planner planner;
  private InputPartition[] tasks;

  RecordScan(HadoopFsRelation relation, Reading reading, Planner planner) {
    this.relation = relation;
    this.reading = reading;
    this.planner = planner;
  }

  /** The partition columns that a join can prune: those whose values are equal only if alike. */
  @Override
  public NamedReference[] filterAttributes() {
    return Arrays.stream(relation.partitionSchema().fields())
        .filter(field -> PRUNABLE.contains(field.dataType()) && field.name().matches("\\w+"))
        .map(field -> Expressions.column(field.name()))
        .toArray(NamedReference[]::new);
  }

  @Override
  public synchronized void filter(Filter[] filters) {
    StructType partitions = relation.partitionSchema();
    for (Filter filter : filters) {
      if (filter instanceof In in && partitions.getFieldIndex(in.attribute()).isDefined()) {
        int column = partitions.fieldIndex(in.attribute());
        Set<Object> values = new HashSet<>();
        Arrays.stream(in.values())
            .map(CatalystTypeConverters::convertToCatalyst)
            .forEach(values::add);
        planner.retain(
            row -> values.contains(row.get(column, partitions.fields()[column].dataType())));
        tasks = null;
      }
    }
  }

  /** Lets Spark use one exchange for two reads of the same. */
  @Override
  public boolean equals(Object other) {
    return other instanceof RecordScan scan
        && scan.relation == relation
        && scan.readSchema().equals(readSchema())
        && scan.planner.plansLike(planner);
  }

  @Override
  public int hashCode() {
    return readSchema().hashCode();
  }

  @Override
  public StructType readSchema() {
    return reading.schema();
  }

  @Override
  public String description() {
    return "Tenwire, " + planner.files() + " files, ReadSchema: " + readSchema().catalogString();
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return new CustomMetric[] {new SkippedBytes()};
  }

  @Override
  public synchronized InputPartition[] planInputPartitions() {
    if (tasks == null) {
      tasks = planner.plan().toArray(new InputPartition[0]);
    }
    return tasks;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new TaskReader.Factory(reading);
  }

  @Override
  public Statistics estimateStatistics() {
    return new Statistics() {
      @Override
      public OptionalLong sizeInBytes() {
        return OptionalLong.of(planner.estimatedBytes());
      }

      @Override
      public OptionalLong numRows() {
        return OptionalLong.empty();
      }
    };
  }
}
