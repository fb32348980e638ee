package io.tenwire;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a sample of records holds, and the schema that follows from it. Immutable. */
public final class Summary {
  private final RecordType recordType;
  private final long records;
  private final List<FeatureSummary> features;
  private final String refusal; // Why there is no schema, or null.
  private final Schema schema;

  Summary(byte[] words) {
    Reply reply = new Reply(words);
    recordType = RecordType.values()[reply.count()];
    records = reply.word();
    List<FeatureSummary> all = new ArrayList<>();
    for (int left = reply.count(); left > 0; left--) {
      all.add(new FeatureSummary(reply));
    }
    features = List.copyOf(all);
    refusal = reply.text();
    schema = refusal == null ? Schema.read(reply) : null;
  }

  /**
   * Sums up records.
   *
   * @param records any bytes
   * @return the summary
   */
  public static Summary of(List<byte[]> records) {
    Tape tape = new Tape(256).strings(ByteStrings.of(records.toArray(new byte[0][])));
    return new Summary(tape.call(Native::summarize));
  }

  /**
   * Sums up the start of every file: about 10,000 records or 256 MiB in all, and at least one
   * record of each.
   *
   * @param paths files or patterns
   * @return the summary
   * @throws IOException if a file cannot be read
   */
  public static Summary ofFiles(List<Path> paths) throws IOException {
    return new Summary(Native.summarizeFiles(Utf8.encode(paths), -1, false));
  }

  /**
   * Sums up a sample of another size.
   *
   * @param paths files or patterns
   * @param records about how many to read in all, whatever their size
   * @param options whether shards may be missing
   * @return the summary
   * @throws IOException if a file cannot be read
   */
  public static Summary ofFiles(List<Path> paths, long records, ReadOptions options)
      throws IOException {
    return new Summary(
        Native.summarizeFiles(
            Utf8.encode(paths), Math.max(records, 0), options.allowMissingShards));
  }

  /**
   * Returns what the records hold.
   *
   * @return SEQUENCE_EXAMPLE for a mix of those and Examples; OTHER for any other mix
   */
  public RecordType recordType() {
    return recordType;
  }

  /**
   * Returns the size of the sample.
   *
   * @return the number of records
   */
  public long records() {
    return records;
  }

  /**
   * Returns the features and then the lists, each by key.
   *
   * @return for records that are not Examples, one entry under the key {@code record}
   */
  public List<FeatureSummary> features() {
    return features;
  }

  /**
   * Returns the schema of all features that had a kind.
   *
   * @return a {@linkplain Schema#complete complete} schema
   * @throws IllegalArgumentException if a feature had two kinds
   */
  public Schema toSchema() {
    if (schema == null) {
      throw new IllegalArgumentException(refusal);
    }
    return schema;
  }

  /**
   * Lists the features.
   *
   * @return the description
   */
  @Override
  public String toString() {
    return records + " records of " + recordType + " " + features;
  }
}
