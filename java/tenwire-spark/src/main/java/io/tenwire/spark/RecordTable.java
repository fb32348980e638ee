package io.tenwire.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The files under some paths. Listing them and finding their partitions is left to Spark. */
final class RecordTable implements SupportsRead {
  private final String name;
  private final HadoopFsRelation relation;
  private final SparkSession spark;
  private final Splitter splitter = new Splitter();

  /** Infers the schema if it is null. */
  RecordTable(
      SparkSession spark, List<String> paths, CaseInsensitiveStringMap options, StructType schema) {
    this.spark = spark;
    WriteCheck.addTo(spark);
    name = "tenwire " + String.join(",", paths);
    Dataset<Row> files =
        spark
            .read()
            .format(TenwireFileFormat.class.getName())
            .options(options.asCaseSensitiveMap())
            .schema(schema)
            .load(paths.toArray(new String[0]));
    relation = (HadoopFsRelation) ((LogicalRelation) files.queryExecution().analyzed()).relation();
    // Refuses an unknown option value or type now, not when the table is first used.
    Options checked = new Options(relation.options());
    Columns columns = new Columns(relation.dataSchema(), relation.dataSchema(), checked, false);
    if (schema != null) {
      Inference.checkMatches(
          asJava(((PartitioningAwareFileIndex) relation.location()).allFiles()),
          columns,
          checked,
          spark.sessionState().newHadoopConfWithOptions(relation.options()));
    }
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Column[] columns() {
    return Arrays.stream(relation.schema().fields())
        .map(field ->
            Column.create(
                field.name(),
                field.dataType(),
                field.nullable(),
                /* comment= */ null,
                field.metadata().json()))
        .toArray(Column[]::new);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new RecordScanBuilder(spark, relation, splitter);
  }
}
