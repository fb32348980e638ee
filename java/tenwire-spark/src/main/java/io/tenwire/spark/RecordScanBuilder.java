package io.tenwire.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.FileScanBuilder;
import scala.collection.immutable.Seq;

/** Collects which columns and partitions a query needs. */
final class RecordScanBuilder extends FileScanBuilder implements SupportsPushDownLimit {
  private final SparkSession spark;
  private final HadoopFsRelation relation;
  private Splitter splitter;
  private List<Expression> filters = List.of();

  RecordScanBuilder(SparkSession spark, HadoopFsRelation relation, Splitter splitter) {
    super(spark, (PartitioningAwareFileIndex) relation.location(), relation.dataSchema());
    this.spark = spark;
    this.relation = relation;
    this.splitter = splitter;
  }

  /**
   * They only prune partitions, and Spark applies them all again. The inherited method would lose
   * Python's.
   */
  @Override
  public Seq<Expression> pushFilters(Seq<Expression> all) {
    filters = asJava(all).stream().filter(RecordScanBuilder::canEvaluateOnDriver).toList();
    return all;
  }

  private static boolean canEvaluateOnDriver(Expression filter) {
    return filter.deterministic()
        && !filter.exists(part -> part instanceof Unevaluable && !(part instanceof Attribute));
  }

  /** A look at the first rows should not wait for a pass over the files. */
  @Override
  public boolean pushLimit(int limit) {
    splitter = null;
    return false;
  }

  @Override
  public Scan build() {
    Reading reading =
        ((TenwireFileFormat) relation.fileFormat())
            .reading(
                spark,
                relation.dataSchema(),
                relation.partitionSchema(),
                readDataSchema(),
                relation.options(),
                spark.sessionState().newHadoopConfWithOptions(relation.options()));
    Seq<PartitionDirectory> directories =
        relation
            .location()
            .listFiles(asScala(filters).toSeq(), asScala(List.<Expression>of()).toSeq());
    return new RecordScan(
        relation, reading, new Planner(spark, asJava(directories), splitter, reading));
  }
}
