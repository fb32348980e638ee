package io.tenwire;

import java.util.Objects;
import java.util.function.Consumer;

/** How to append to a record file. Immutable. */
public final class AppendOptions {
  /** Refuses an incomplete last record, and syncs at the commit. */
  public static final AppendOptions DEFAULT = new AppendOptions(true, null);

  final boolean sync;
  final Consumer<SkippedRange> cutIncompleteTail;

  private AppendOptions(boolean sync, Consumer<SkippedRange> cutIncompleteTail) {
    this.sync = sync;
    this.cutIncompleteTail = cutIncompleteTail;
  }

  /**
   * Sets whether the commit waits until the records are on the disk.
   *
   * @param sync whether to wait
   * @return the changed options
   */
  public AppendOptions withSync(boolean sync) {
    return new AppendOptions(sync, cutIncompleteTail);
  }

  /**
   * Cuts off a last record that was only partly written, as after a crash.
   *
   * @param report is told of the bytes before they are cut; if it throws, they stay
   * @return the changed options
   */
  public AppendOptions withCutIncompleteTail(Consumer<SkippedRange> report) {
    return new AppendOptions(sync, Objects.requireNonNull(report));
  }
}
