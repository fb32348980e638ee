package io.tenwire;

import java.lang.ref.Cleaner;
import java.util.function.LongConsumer;

/**
 * Owns one native object. Its owner uses it only while holding a lock, which orders every call
 * before or after the release, and keeps itself reachable meanwhile.
 */
final class Handle {
  private static final Cleaner CLEANER = Cleaner.create();

  private final LongConsumer free;
  private final Cleaner.Cleanable backstop;
  private volatile long address;

  /**
   * If {@code owner} is collected before the release, {@code abandoned} runs and the object is
   * freed. Neither function may refer to the owner.
   */
  Handle(Object owner, long address, LongConsumer free, LongConsumer abandoned) {
    this.address = address;
    this.free = free;
    this.backstop = CLEANER.register(owner, () -> release(abandoned));
  }

  boolean isOpen() {
    return address != 0;
  }

  long address() {
    return address;
  }

  /** Frees the object, unless that is done. */
  void release() {
    release(_ -> {});
    backstop.clean();
  }

  private void release(LongConsumer before) {
    long released = address;
    address = 0;
    if (released != 0) {
      try {
        before.accept(released);
      } finally {
        free.accept(released);
      }
    }
  }
}
