package io.tenwire;

/** What a sample of records has under one key. Immutable. */
public final class FeatureSummary {
  /** What all values of a bytes feature are, as far as they are not empty. */
  public enum Content {
    /** UTF-8, with no zero byte. */
    TEXT,
    /** None of the others. */
    BINARY,
    /** Serialized tensors. */
    TENSOR,
    /** JPEG images. */
    JPEG,
    /** PNG images. */
    PNG,
    /** Images of both formats. */
    IMAGE
  }

  private final String key;
  private final boolean inSteps;
  private final Example.Kind kind;
  private final long records;
  private final long minLength;
  private final long maxLength;
  private final Content content;
  private final String refusal; // Why there is no spec, or null.
  private final FeatureSpec spec;

  FeatureSummary(Reply reply) {
    key = reply.text();
    inSteps = reply.flag();
    kind = Example.Kind.values()[reply.count()];
    records = reply.word();
    minLength = reply.word();
    maxLength = reply.word();
    content = Content.values()[reply.count()];
    refusal = reply.text();
    spec = refusal == null ? FeatureSpec.read(reply) : null;
  }

  /**
   * Returns the feature's name.
   *
   * @return the key
   */
  public String key() {
    return key;
  }

  /**
   * Tells whether the key names a feature list.
   *
   * @return whether it does
   */
  public boolean isInSteps() {
    return inSteps;
  }

  /**
   * Returns the kind of its lists.
   *
   * @return the first that it had; UNSET if it never had one
   */
  public Example.Kind kind() {
    return kind;
  }

  /**
   * Returns how often it is present.
   *
   * @return the records that have it with a kind, or have the feature list
   */
  public long records() {
    return records;
  }

  /**
   * Returns the fewest values in a feature or a step.
   *
   * @return their number
   */
  public long minLength() {
    return minLength;
  }

  /**
   * Returns the most values in a feature or a step.
   *
   * @return their number
   */
  public long maxLength() {
    return maxLength;
  }

  /**
   * Returns what is inside a bytes feature.
   *
   * @return the content
   */
  public Content content() {
    return content;
  }

  /**
   * Returns the narrowest feature that fits the whole sample, which for tensors has their type and
   * shape.
   *
   * @return the feature
   * @throws IllegalArgumentException if it had no kind, or two
   */
  public FeatureSpec toSpec() {
    if (spec == null) {
      throw new IllegalArgumentException(refusal);
    }
    return spec;
  }

  /**
   * Describes the feature.
   *
   * @return the description
   */
  @Override
  public String toString() {
    return spec == null ? refusal : spec + ", in " + records + " records";
  }
}
