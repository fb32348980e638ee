package io.tenwire.spark;

/** Passes checked exceptions through Spark's Scala interfaces, which declare none. */
final class Exceptions {
  private Exceptions() {}

  /**
   * Throws {@code exception} unwrapped, because Spark catches {@code IOException} by its type.
   * Never returns; the return type lets callers write {@code throw throwUnchecked(e)}.
   */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> RuntimeException throwUnchecked(Throwable exception) throws T {
    throw (T) exception;
  }
}
