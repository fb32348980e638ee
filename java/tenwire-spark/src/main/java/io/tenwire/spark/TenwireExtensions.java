package io.tenwire.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Registers {@link WriteCheck} with every session. Spark 4.2 does not activate a frame's session
 * while it looks up the source for a write, so {@link WriteCheck#addTo} can miss that session.
 */
public final class TenwireExtensions implements SparkSessionExtensionsProvider {
  /** Called by Spark, through {@link java.util.ServiceLoader}. */
  public TenwireExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectPreCBORule(_ -> new WriteCheck());
    return BoxedUnit.UNIT;
  }
}
