package io.tenwire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;

/** How to read record files. Immutable. */
public final class ReadOptions {
  /** Admits every record that fits a Java array, and takes any damage for an error. */
  public static final ReadOptions DEFAULT = new ReadOptions(new Draft());

  final int maxRecordBytes;
  final Consumer<SkippedRange> salvage;
  final boolean follow;
  final boolean allowMissingShards;
  final Path index;
  final String name;
  final long firstRecord;
  final long firstOffset;

  /** The same fields while they change, with their defaults. */
  private static final class Draft {
    int maxRecordBytes = Tape.MAX_ARRAY_LENGTH;
    Consumer<SkippedRange> salvage;
    boolean follow;
    boolean allowMissingShards;
    Path index;
    String name = "the input stream";
    long firstRecord;
    long firstOffset;
  }

  private ReadOptions(Draft draft) {
    maxRecordBytes = draft.maxRecordBytes;
    salvage = draft.salvage;
    follow = draft.follow;
    allowMissingShards = draft.allowMissingShards;
    index = draft.index;
    name = draft.name;
    firstRecord = draft.firstRecord;
    firstOffset = draft.firstOffset;
  }

  /**
   * Sets the size above which a record is an error.
   *
   * @param bytes the limit, 0 or more
   * @return the changed options
   */
  public ReadOptions withMaxRecordBytes(int bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("the record size limit is negative: " + bytes);
    }
    return with(draft -> draft.maxRecordBytes = bytes);
  }

  /**
   * Makes a {@link RecordReader} go on after damage, with the next intact record.
   *
   * @param report is told of each range of bytes that was passed over; what it throws ends the
   *     reading
   * @return the changed options
   */
  public ReadOptions withSalvage(Consumer<SkippedRange> report) {
    return with(draft -> draft.salvage = Objects.requireNonNull(report));
  }

  /**
   * Makes a {@link RecordReader} follow an uncompressed log that is still growing. A partly written
   * record at the end of the last file is taken as not there yet, and the end is not final: read
   * again later for more.
   *
   * @param follow whether to follow
   * @return the changed options
   */
  public ReadOptions withFollow(boolean follow) {
    return with(draft -> draft.follow = follow);
  }

  /**
   * Sets whether an incomplete set of shards is read instead of refused.
   *
   * @param allow whether to read it
   * @return the changed options
   */
  public ReadOptions withAllowMissingShards(boolean allow) {
    return with(draft -> draft.allowMissingShards = allow);
  }

  /**
   * Names the index for a {@link RandomAccessReader} of one file, in place of the file's name plus
   * {@code .idx}.
   *
   * @param index the index file
   * @return the changed options
   */
  public ReadOptions withIndex(Path index) {
    return with(draft -> draft.index = Objects.requireNonNull(index));
  }

  /**
   * Sets what messages call a stream.
   *
   * @param name such as its URL
   * @return the changed options
   */
  public ReadOptions withName(String name) {
    return with(draft -> draft.name = Objects.requireNonNull(name));
  }

  /**
   * Says that a stream begins further on in an uncompressed file, as at a {@link RecordRun}, so
   * that messages name places in that file.
   *
   * @param record the number of its first record
   * @param offset where that starts
   * @return the changed options
   */
  public ReadOptions withStart(long record, long offset) {
    if (record < 0 || offset < 0) {
      throw new IllegalArgumentException("the start is negative");
    }
    return with(draft -> {
      draft.firstRecord = record;
      draft.firstOffset = offset;
    });
  }

  long openReader(byte[][] paths) throws IOException {
    return Native.openReader(
        paths,
        maxRecordBytes,
        salvage != null,
        follow,
        allowMissingShards,
        name.getBytes(UTF_8),
        firstRecord,
        firstOffset);
  }

  private ReadOptions with(Consumer<Draft> change) {
    Draft draft = new Draft();
    draft.maxRecordBytes = maxRecordBytes;
    draft.salvage = salvage;
    draft.follow = follow;
    draft.allowMissingShards = allowMissingShards;
    draft.index = index;
    draft.name = name;
    draft.firstRecord = firstRecord;
    draft.firstOffset = firstOffset;
    change.accept(draft);
    return new ReadOptions(draft);
  }
}
