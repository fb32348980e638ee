package io.tenwire;

/**
 * Damaged bytes that were passed over or cut off. In a compressed file the numbers count
 * decompressed bytes. What cannot be decompressed has no size, so a range at the end of such a file
 * may be empty; its cause then says what is lost.
 *
 * @param file the name of the file
 * @param offset the offset of the range, in bytes
 * @param size the size of the range, in bytes
 * @param cause a human-readable description of the corruption at {@code offset}
 */
public record SkippedRange(String file, long offset, long size, String cause) {

  /**
   * Describes the range.
   *
   * @return one line with all its parts
   */
  @Override
  public String toString() {
    return file + ": skipped " + size + " bytes at byte " + offset + ": " + cause;
  }
}
