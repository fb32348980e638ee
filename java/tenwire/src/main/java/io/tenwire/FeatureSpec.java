package io.tenwire;

import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;

/**
 * One feature of a {@link Schema}. A feature that has no kind counts as missing, as in TensorFlow,
 * but a tensor with no default and a variable first dimension reads it as zero rows. Immutable.
 */
public final class FeatureSpec {
  /** How the feature is stored. */
  public enum Form {
    /** A list with as many values as the shape has elements. */
    FIXED,
    /** A list of any length. */
    VARIABLE,
    /** One serialized tensor. */
    TENSOR
  }

  private final String key;
  private final Form form;
  private final DType dtype;
  private final long[] shape; // Or null.
  private final boolean optional;
  private final boolean inSteps;
  private final Tensor defaultValue; // Or null.

  private FeatureSpec(
      String key,
      Form form,
      DType dtype,
      long[] shape,
      boolean optional,
      boolean inSteps,
      Tensor defaultValue) {
    this.key = Objects.requireNonNull(key, "key");
    this.form = form;
    this.dtype = Objects.requireNonNull(dtype, "dtype");
    this.shape = shape;
    this.optional = optional;
    this.inSteps = inSteps;
    this.defaultValue = defaultValue;
  }

  /**
   * Names a list of a fixed length.
   *
   * @param key the feature's name
   * @param dtype INT64, FLOAT or STRING
   * @param shape the shape of its values; none for a single one
   * @return the feature
   */
  public static FeatureSpec fixed(String key, DType dtype, long... shape) {
    return new FeatureSpec(key, Form.FIXED, dtype, shape.clone(), false, false, null);
  }

  /**
   * Names a list of any length, which may always be missing.
   *
   * @param key the feature's name
   * @param dtype INT64, FLOAT or STRING
   * @return the feature
   */
  public static FeatureSpec variable(String key, DType dtype) {
    return new FeatureSpec(key, Form.VARIABLE, dtype, null, true, false, null);
  }

  /**
   * Names a serialized tensor of any shape.
   *
   * @param key the feature's name
   * @param dtype any type
   * @return the feature
   */
  public static FeatureSpec tensor(String key, DType dtype) {
    return new FeatureSpec(key, Form.TENSOR, dtype, null, false, false, null);
  }

  /**
   * Names a serialized tensor of a known rank.
   *
   * @param key the feature's name
   * @param dtype any type
   * @param shape -1 admits any size; an empty array is a scalar
   * @return the feature
   */
  public static FeatureSpec tensor(String key, DType dtype, long... shape) {
    return new FeatureSpec(key, Form.TENSOR, dtype, shape.clone(), false, false, null);
  }

  /**
   * Lets a record lack the feature. Its row is then null.
   *
   * @return the changed feature
   */
  public FeatureSpec optional() {
    return new FeatureSpec(key, form, dtype, shape, true, inSteps, defaultValue);
  }

  /**
   * Sets what stands in for a missing feature.
   *
   * @param value copied; for a fixed list, one value is repeated to fill the shape
   * @return the changed feature
   */
  public FeatureSpec withDefault(Tensor value) {
    return new FeatureSpec(key, form, dtype, shape, optional, inSteps, value.copy());
  }

  /**
   * Makes the key name a feature list of a SequenceExample. Form and shape are then each step's.
   *
   * @return the changed feature
   */
  public FeatureSpec inSteps() {
    return new FeatureSpec(key, form, dtype, shape, optional, true, defaultValue);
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
   * Returns how the feature is stored.
   *
   * @return the form
   */
  public Form form() {
    return form;
  }

  /**
   * Returns the type of the values.
   *
   * @return the type
   */
  public DType dtype() {
    return dtype;
  }

  /**
   * Returns the shape of a row or a step, with -1 where it varies.
   *
   * @return nothing for a variable list or a tensor of any rank
   */
  public Optional<long[]> shape() {
    return Optional.ofNullable(shape).map(long[]::clone);
  }

  /**
   * Tells whether a record may lack the feature.
   *
   * @return whether it may
   */
  public boolean isOptional() {
    return optional;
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
   * Describes the feature.
   *
   * @return such as {@code box: FIXED FLOAT [4], optional}
   */
  @Override
  public String toString() {
    return key
        + ": "
        + form
        + " "
        + dtype
        + (shape == null ? "" : " " + Arrays.toString(shape))
        + (inSteps ? ", in steps" : "")
        + (optional ? ", optional" : "")
        + (defaultValue == null ? "" : ", with a default");
  }

  static FeatureSpec read(Reply reply) {
    return new FeatureSpec(
        reply.text(),
        Form.values()[reply.count()],
        DType.of(reply.count()),
        reply.longs(),
        reply.flag(),
        reply.flag(),
        null);
  }

  void describe(Tape tape) {
    tape.text(key).word(form.ordinal()).word(dtype.number()).flag(shape != null).longs(shape);
    tape.flag(optional).flag(inSteps).flag(defaultValue != null);
    if (defaultValue != null) {
      defaultValue.describe(tape);
    }
  }
}
