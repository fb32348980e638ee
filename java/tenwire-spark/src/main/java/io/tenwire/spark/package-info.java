/**
 * The Spark data source {@code tenwire}. Its users name only the format; docs/spark.md has the
 * options.
 */
package io.tenwire.spark;
