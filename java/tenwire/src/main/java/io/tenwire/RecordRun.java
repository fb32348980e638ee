package io.tenwire;

import java.io.IOException;
import java.io.Serializable;

/**
 * Records that follow one another in an uncompressed file, for readers that share it. Only their
 * headers were checked.
 *
 * <p>A header in the middle of a file may belong to a file that is stored in a payload, and only
 * the chain of headers from the start tells. To follow that chain on many machines, let each {@link
 * #guess} it in one stretch. A guess is right if it begins where the chain before it ends.
 */
public final class RecordRun implements Serializable {
  // Not a record class: Spark tasks return it, and Kryo cannot serialize a record class.
  private static final long serialVersionUID = 1;

  /** A file that can be read at any offset. */
  public interface File {
    /**
     * Reads some bytes.
     *
     * @param position where in the file
     * @param buffer where to put them
     * @param offset where in the buffer
     * @param length how many at most
     * @return how many, at least 1; or -1 at the end
     * @throws IOException if reading fails
     */
    int read(long position, byte[] buffer, int offset, int length) throws IOException;
  }

  /** The offset of the first record. */
  private final long begin;

  /** The offset after the last. */
  private final long end;

  /** Their number. */
  private final long records;

  private RecordRun(File file, long size, long from, long to, boolean guess) throws IOException {
    if (size < 0 || from < 0 || to < 0) {
      throw new IllegalArgumentException("a size or an offset is negative");
    }
    Reply reply = new Reply(Native.findRun(Port.at(file), size, from, to, guess));
    begin = reply.word();
    end = reply.word();
    records = reply.word();
  }

  /**
   * Follows the headers from a record.
   *
   * @param file the file
   * @param size its size
   * @param begin where a record starts
   * @param to the run ends at the first record that starts here or later, or with the file
   * @return the run; if there is damage, it ends short of {@code to}
   * @throws IOException if reading fails
   */
  public static RecordRun follow(File file, long size, long begin, long to) throws IOException {
    return new RecordRun(file, size, begin, to, false);
  }

  /**
   * Finds the first run in a stretch that reaches its end.
   *
   * @param file the file
   * @param size its size
   * @param from where to start looking
   * @param to as for {@link #follow}
   * @return the run; an empty one at {@code to} if none is found, or the file is compressed
   * @throws IOException if reading fails
   */
  public static RecordRun guess(File file, long size, long from, long to) throws IOException {
    return new RecordRun(file, size, from, to, true);
  }

  /**
   * Returns where the first record starts.
   *
   * @return the offset
   */
  public long begin() {
    return begin;
  }

  /**
   * Returns where the last record ends.
   *
   * @return the offset
   */
  public long end() {
    return end;
  }

  /**
   * Returns the number of records.
   *
   * @return the number
   */
  public long records() {
    return records;
  }
}
