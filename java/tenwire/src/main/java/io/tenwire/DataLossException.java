package io.tenwire;

import java.io.IOException;

/** A record file is damaged. The message names the file, the record, its offset and the cause. */
public final class DataLossException extends IOException {
  private static final long serialVersionUID = 1L;

  DataLossException(String message) {
    super(message);
  }
}
