package io.tenwire.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The format {@code tenwire}. Spark makes one of these for each read. */
public final class TenwireSource implements FileDataSourceV2 {
  private Table inferred;

  /** Called by Spark. */
  public TenwireSource() {}

  @Override
  public String shortName() {
    return "tenwire";
  }

  @Override
  public Class<? extends FileFormat> fallbackFileFormat() {
    WriteCheck.addTo(SparkSession.active());
    return TenwireFileFormat.class;
  }

  @Override
  public Table getTable(CaseInsensitiveStringMap options) {
    return getTable(options, null);
  }

  @Override
  public Table getTable(CaseInsensitiveStringMap options, StructType schema) {
    return new RecordTable(
        SparkSession.active(), asJava(getPaths(options)), getOptionsWithoutPaths(options), schema);
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return inferred != null ? inferred : getTable(new CaseInsensitiveStringMap(options), schema);
  }

  // The field of the Scala trait, in which it keeps the table whose schema it has inferred.

  @Override
  public Table org$apache$spark$sql$execution$datasources$v2$FileDataSourceV2$$t() {
    return inferred;
  }

  @Override
  public void org$apache$spark$sql$execution$datasources$v2$FileDataSourceV2$$t_$eq(Table table) {
    inferred = table;
  }
}
