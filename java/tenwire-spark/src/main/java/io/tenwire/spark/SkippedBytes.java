package io.tenwire.spark;

import org.apache.spark.sql.connector.metric.CustomSumMetric;

/** The metric of what {@code ignoreCorruptFiles} has passed over. */
public final class SkippedBytes extends CustomSumMetric {
  static final String NAME = "skippedBytes";

  /** Called by Spark. */
  public SkippedBytes() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return Reading.SKIPPED_BYTES;
  }
}
