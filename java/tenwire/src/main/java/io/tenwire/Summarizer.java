package io.tenwire;

import java.io.Closeable;
import java.io.IOException;

/**
 * Sums up a sample from several readers, for files that {@link Summary#ofFiles} cannot open.
 *
 * <p>Thread-safe: calls take turns. Once closed, it throws {@link IllegalStateException}.
 */
public final class Summarizer implements Closeable {
  private final Handle handle;

  /** Whether a reader's stream may be running inside a native call. */
  private boolean adding;

  private Summarizer() {
    handle = new Handle(this, Native.createSummarizer(), Native::freeSummarizer, _ -> {});
  }

  /**
   * Starts an empty sample.
   *
   * @return the summarizer
   */
  public static Summarizer create() {
    return new Summarizer();
  }

  /**
   * Adds one file's share of the sample, which is at least one record.
   *
   * @param reader a reader that has not been read from
   * @param files how many files share the sample
   * @param records about how many records it has in all, whatever their size; or -1 for 10,000
   *     records or 256 MiB
   * @throws IOException if the file is damaged or cannot be read
   */
  public synchronized void add(RecordReader reader, int files, long records) throws IOException {
    long address = address();
    adding = true;
    try {
      reader.addToSample(address, Math.max(files, 1), records);
    } finally {
      adding = false;
    }
  }

  /**
   * Sums up what was added so far.
   *
   * @return the summary
   */
  public synchronized Summary summary() {
    return new Summary(Native.finishSummary(address()));
  }

  /** Frees the summarizer. */
  @Override
  public synchronized void close() {
    checkNotInside();
    handle.release();
  }

  private long address() {
    checkNotInside();
    if (!handle.isOpen()) {
      throw new IllegalStateException("the summarizer is closed");
    }
    return handle.address();
  }

  private void checkNotInside() {
    if (adding) {
      throw new IllegalStateException("a stream must not call the summarizer that reads it");
    }
  }
}
