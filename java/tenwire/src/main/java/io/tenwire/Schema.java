package io.tenwire;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * The features of a dataset's records, as the columns of a {@link Batch} hold them. Immutable, with
 * no native state.
 */
public final class Schema {
  private final List<FeatureSpec> features;
  private final RecordType recordType;
  private final boolean complete;
  private final boolean inferred;
  private final DecodeOptions decoding;

  /** As tenwire::DecodeOptions. {@code maxFillBytes} is negative for the default. */
  private record DecodeOptions(
      long maxFillBytes, boolean checkRecordType, boolean checkSchemaMatch) {
    static final DecodeOptions DEFAULT = new DecodeOptions(-1, true, true);
  }

  private Schema(
      List<FeatureSpec> features,
      RecordType type,
      boolean complete,
      boolean inferred,
      DecodeOptions decoding) {
    this.features = List.copyOf(features);
    this.complete = complete;
    this.inferred = inferred;
    this.decoding = decoding;
    Tape tape = describe(new Tape(256), type);
    this.recordType = RecordType.values()[tape.call(Native::checkSchema)];
  }

  /**
   * Makes the schema of Examples, or of SequenceExamples if a feature is in steps. Features that it
   * lacks are left out when reading.
   *
   * @param features with distinct keys
   * @return the schema
   * @throws IllegalArgumentException if a feature could not be decoded
   */
  public static Schema of(FeatureSpec... features) {
    return of(RecordType.EXAMPLE, Arrays.asList(features));
  }

  /**
   * Makes the schema of any type of record.
   *
   * @param type for TENSOR and OTHER, the whole record is the only feature: a tensor, or one string
   * @param features with distinct keys
   * @return the schema
   */
  public static Schema of(RecordType type, List<FeatureSpec> features) {
    return new Schema(features, type, false, false, DecodeOptions.DEFAULT);
  }

  /**
   * Returns the schema of records that are not parsed.
   *
   * @return one string, under the key {@code record}
   */
  public static Schema raw() {
    return of(RecordType.OTHER, List.of(FeatureSpec.fixed("record", DType.STRING)));
  }

  /**
   * Infers a {@linkplain #complete complete} schema from the start of every file.
   *
   * @param paths files or patterns
   * @return the schema of their {@link Summary}
   * @throws IOException if a file cannot be read
   */
  public static Schema infer(List<Path> paths) throws IOException {
    return Summary.ofFiles(paths).toSchema();
  }

  /**
   * Makes a feature that the schema lacks an error, when reading and when writing.
   *
   * @return the changed schema
   */
  public Schema complete() {
    return new Schema(features, recordType, true, inferred, decoding);
  }

  /**
   * Sets the fill limit of a whole batch: the bytes that may be made up for null cells of a fixed
   * shape, and for tensors that spell out fewer values than their shape holds.
   *
   * @param bytes the limit, 0 or more; 1 GiB by default
   * @return the changed schema
   */
  public Schema withMaxFillBytes(long bytes) {
    long limit = ParseOptions.DEFAULT.withMaxFillBytes(bytes).maxFillBytes;
    return withDecoding(
        new DecodeOptions(limit, decoding.checkRecordType, decoding.checkSchemaMatch));
  }

  /**
   * Sets whether it is an error if a record is another message type, or has a feature list under
   * the key of a missing feature, or the reverse. It is by default.
   *
   * @param check false to treat the features of such a record as missing
   * @return the changed schema
   */
  public Schema withRecordTypeCheck(boolean check) {
    return withDecoding(new DecodeOptions(decoding.maxFillBytes, check, decoding.checkSchemaMatch));
  }

  /**
   * Sets whether {@link RecordReader#readBatch} and {@link Loader} fail if no sampled record has
   * any feature of this schema. They do by default.
   *
   * @param check false to read a rare feature alone
   * @return the changed schema
   */
  public Schema withSchemaMatchCheck(boolean check) {
    return withDecoding(new DecodeOptions(decoding.maxFillBytes, decoding.checkRecordType, check));
  }

  /**
   * Returns whether the schema was inferred from a sample, or selected from one that was. The error
   * for a record that does not fit then says so, and prints a {@link FeatureSpec} that fits.
   *
   * @return whether it was
   */
  public boolean isInferred() {
    return inferred;
  }

  /**
   * Keeps some features, and leaves all others out when reading.
   *
   * @param keys in the order wanted
   * @return the narrower schema
   * @throws NoSuchElementException for an unknown key
   */
  public Schema select(String... keys) {
    List<FeatureSpec> selected = new ArrayList<>();
    for (String key : keys) {
      selected.add(
          features.stream()
              .filter(feature -> feature.key().equals(key))
              .findFirst()
              .orElseThrow(
                  () -> new NoSuchElementException("the schema has no " + Example.name(key))));
    }
    return new Schema(selected, recordType, false, inferred, decoding);
  }

  /**
   * Returns the features.
   *
   * @return an unmodifiable list
   */
  public List<FeatureSpec> features() {
    return features;
  }

  /**
   * Returns what the records hold.
   *
   * @return their type
   */
  public RecordType recordType() {
    return recordType;
  }

  /**
   * Decodes records to columns. {@link RecordReader#readBatch} and {@link Loader} do it straight
   * from files.
   *
   * @param records the serialized records
   * @return a batch with a column for each feature
   * @throws IllegalArgumentException for the first record that does not fit
   */
  public Batch decode(List<byte[]> records) {
    Tape tape = describe(new Tape(256)).strings(ByteStrings.of(records.toArray(new byte[0][])));
    return Batch.read(this, tape.call(Native::decode));
  }

  /**
   * Encodes columns to records. {@link RecordWriter#write(Batch, Schema)} does it straight to a
   * file.
   *
   * @param batch the columns
   * @return a record for each row
   * @throws IllegalArgumentException if a column does not fit
   */
  public List<byte[]> encode(Batch batch) {
    Reply reply = new Reply(batch.describe(describe(new Tape(256))).call(Native::encode));
    List<byte[]> records = new ArrayList<>(batch.rows());
    for (int i = 0; i < batch.rows(); i++) {
      records.add(reply.bytes());
    }
    return records;
  }

  /**
   * Lists the features.
   *
   * @return the description
   */
  @Override
  public String toString() {
    return "Schema" + features;
  }

  static Schema read(Reply reply) {
    RecordType type = RecordType.values()[reply.count()];
    List<FeatureSpec> features = new ArrayList<>();
    for (int left = reply.count(); left > 0; left--) {
      features.add(FeatureSpec.read(reply));
    }
    return new Schema(features, type, reply.flag(), reply.flag(), DecodeOptions.DEFAULT);
  }

  Tape describe(Tape tape) {
    return describe(tape, recordType);
  }

  private Tape describe(Tape tape, RecordType type) {
    tape.word(decoding.maxFillBytes).flag(decoding.checkRecordType).flag(decoding.checkSchemaMatch);
    tape.word(type.ordinal()).flag(complete).flag(inferred).word(features.size());
    features.forEach(feature -> feature.describe(tape));
    return tape;
  }

  private Schema withDecoding(DecodeOptions options) {
    return new Schema(features, recordType, complete, inferred, options);
  }
}
