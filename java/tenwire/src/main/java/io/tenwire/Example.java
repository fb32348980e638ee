package io.tenwire;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntToLongFunction;

/**
 * A {@code tf.train.Example}: named lists of bytes, floats or integers.
 *
 * <pre>{@code
 * byte[] record = Example.builder().put("volume", tensor).put("label", 3L).build().serialize();
 * Tensor back = Example.parse(record).tensor("volume");
 * }</pre>
 *
 * <p>An Example has no native state and nothing to close. It borrows the arrays it was built from,
 * or the record it was parsed from, and is safe to share between threads while those do not change.
 * Keys are serialized in ascending byte order, so equal Examples give equal bytes.
 *
 * <p>The getters throw {@link NoSuchElementException} for a missing key, and {@link
 * IllegalArgumentException} for a feature of another kind or length.
 */
public final class Example extends Message {
  /** The list that a feature holds. */
  public enum Kind {
    /** None; TensorFlow's parsing ops take such a feature as missing. */
    UNSET,
    /** A {@code bytes_list}. */
    BYTES,
    /** A {@code float_list}. */
    FLOAT,
    /** An {@code int64_list}. */
    INT64
  }

  final Features features;

  Example(Features features) {
    this.features = features;
  }

  /**
   * Starts an Example with no features.
   *
   * @return a builder
   */
  public static Builder builder() {
    return new Builder(new Features(16));
  }

  /**
   * Parses an Example by the rules of Protocol Buffers.
   *
   * @param record the serialized Example, which the result borrows
   * @return the Example
   * @throws IllegalArgumentException if it is malformed, another message type, or a {@link
   *     SequenceExample} with feature lists
   */
  public static Example parse(byte[] record) {
    return parse(ByteBuffer.wrap(record));
  }

  /**
   * Like {@link #parse(byte[])}, for what remains in a buffer. The buffer is not moved.
   *
   * @param record the serialized Example, which the result borrows
   * @return the Example
   */
  public static Example parse(ByteBuffer record) {
    return new Example(new FeatureTable(new Input(record), false).features());
  }

  /**
   * Returns the keys: in ascending byte order if parsed, and otherwise as they were put.
   *
   * @return an unmodifiable set
   */
  public Set<String> keys() {
    return features.keys();
  }

  /**
   * Tells whether there is a feature with a key.
   *
   * @param key the feature's name
   * @return whether there is
   */
  public boolean has(String key) {
    return features.get(key) != null;
  }

  /**
   * Returns the kind of list that a feature holds.
   *
   * @param key the feature's name
   * @return the kind
   */
  public Kind kind(String key) {
    return feature(key).kind;
  }

  /**
   * Returns the length of a feature's list.
   *
   * @param key the feature's name
   * @return the number of values
   */
  public int count(String key) {
    return feature(key).count;
  }

  /**
   * Returns the only value of an int64 list.
   *
   * @param key the feature's name
   * @return the value
   */
  public long longValue(String key) {
    return single(key, Kind.INT64).longValue();
  }

  /**
   * Copies an int64 list.
   *
   * @param key the feature's name
   * @return the values
   */
  public long[] longs(String key) {
    return list(key, Kind.INT64).longs();
  }

  /**
   * Returns the only value of a float list.
   *
   * @param key the feature's name
   * @return the value
   */
  public float floatValue(String key) {
    return single(key, Kind.FLOAT).floatValue();
  }

  /**
   * Copies a float list.
   *
   * @param key the feature's name
   * @return the values
   */
  public float[] floats(String key) {
    return list(key, Kind.FLOAT).floats();
  }

  /**
   * Copies the only value of a bytes list.
   *
   * @param key the feature's name
   * @return the value
   */
  public byte[] bytes(String key) {
    return single(key, Kind.BYTES).strings().copy(0);
  }

  /**
   * Copies a bytes list.
   *
   * @param key the feature's name
   * @return the values
   */
  public byte[][] bytesList(String key) {
    return list(key, Kind.BYTES).strings().toArrays();
  }

  /**
   * Decodes the only value of a bytes list as UTF-8.
   *
   * @param key the feature's name
   * @return the value
   */
  public String string(String key) {
    return Utf8.decode(single(key, Kind.BYTES).strings(), name(key))[0];
  }

  /**
   * Decodes a bytes list as UTF-8.
   *
   * @param key the feature's name
   * @return the values
   */
  public String[] strings(String key) {
    return Utf8.decode(list(key, Kind.BYTES).strings(), name(key));
  }

  /**
   * Parses the only value of a bytes list as a tensor, which borrows from this Example.
   *
   * @param key the feature's name
   * @return the tensor
   */
  public Tensor tensor(String key) {
    return tensor(key, ParseOptions.DEFAULT);
  }

  /**
   * Like {@link #tensor(String)}, and refuses any other type.
   *
   * @param key the feature's name
   * @param dtype the expected type
   * @return the tensor
   */
  public Tensor tensor(String key, DType dtype) {
    return tensor(key, ParseOptions.DEFAULT.withDType(dtype));
  }

  /**
   * Like {@link #tensor(String)}, with options.
   *
   * @param key the feature's name
   * @param options the expected type, and limits
   * @return the tensor
   */
  public Tensor tensor(String key, ParseOptions options) {
    return single(key, Kind.BYTES).tensors(key, options)[0];
  }

  /**
   * Parses each value of a bytes list as a tensor.
   *
   * @param key the feature's name
   * @return the tensors
   */
  public Tensor[] tensors(String key) {
    return list(key, Kind.BYTES).tensors(key, ParseOptions.DEFAULT);
  }

  /**
   * Starts another Example with the features of this one.
   *
   * @return a builder
   */
  public Builder toBuilder() {
    return new Builder(features.copy());
  }

  /**
   * Describes the features without their values.
   *
   * @return such as {@code Example{label=INT64[1]}}
   */
  @Override
  public String toString() {
    return "Example" + features;
  }

  @Override
  void record(Tape tape) {
    describe(tape.word(Tape.EXAMPLE));
  }

  void describe(Tape tape) {
    features.describe(tape);
  }

  static String name(String key) {
    return "feature \"" + key + "\"";
  }

  private Feature feature(String key) {
    Feature feature = features.get(key);
    if (feature == null) {
      throw new NoSuchElementException("the Example has no " + name(key));
    }
    return feature;
  }

  private Feature list(String key, Kind kind) {
    return feature(key).require(key, kind);
  }

  private Feature single(String key, Kind kind) {
    Feature feature = list(key, kind);
    if (feature.count != 1) {
      throw new IllegalArgumentException(name(key) + ": expected one value, but found " + feature);
    }
    return feature;
  }

  /**
   * Collects features. Putting a key again replaces its value. No value is changed on the way: what
   * the three kinds of list cannot hold exactly is stored as a serialized tensor. Not thread-safe.
   */
  public static final class Builder {
    private Features features;
    private boolean
        shared; // Whether an Example holds the map, which must then be copied to change.

    private Builder(Features features) {
      this.features = features;
    }

    /**
     * Sets an int64 list of one value.
     *
     * @param key the feature's name
     * @param value the value
     * @return this builder
     */
    public Builder put(String key, long value) {
      return set(key, Feature.ofLong(value));
    }

    /**
     * Sets an int64 list of one value, 0 or 1.
     *
     * @param key the feature's name
     * @param value the value
     * @return this builder
     */
    public Builder put(String key, boolean value) {
      return put(key, value ? 1L : 0L);
    }

    /**
     * Sets a float list of one value.
     *
     * @param key the feature's name
     * @param value the value
     * @return this builder
     */
    public Builder put(String key, float value) {
      return set(key, Feature.ofFloat(value));
    }

    /**
     * Sets a serialized scalar tensor, because a float list would round the value. Cast it to
     * {@code float} to get a float list.
     *
     * @param key the feature's name
     * @param value the value
     * @return this builder
     */
    public Builder put(String key, double value) {
      return put(key, Tensor.scalar(value));
    }

    /**
     * Sets an int64 list.
     *
     * @param key the feature's name
     * @param values the values, borrowed
     * @return this builder
     */
    public Builder put(String key, long[] values) {
      return set(key, Feature.ofLongs(LongBuffer.wrap(values)));
    }

    /**
     * Sets an int64 list.
     *
     * @param key the feature's name
     * @param values the values, copied
     * @return this builder
     */
    public Builder put(String key, int[] values) {
      return putLongs(key, values.length, i -> values[i]);
    }

    /**
     * Sets an int64 list.
     *
     * @param key the feature's name
     * @param values the values, copied
     * @return this builder
     */
    public Builder put(String key, short[] values) {
      return putLongs(key, values.length, i -> values[i]);
    }

    /**
     * Sets an int64 list of zeros and ones.
     *
     * @param key the feature's name
     * @param values the values, copied
     * @return this builder
     */
    public Builder put(String key, boolean[] values) {
      return putLongs(key, values.length, i -> values[i] ? 1 : 0);
    }

    /**
     * Sets a float list.
     *
     * @param key the feature's name
     * @param values the values, borrowed
     * @return this builder
     */
    public Builder put(String key, float[] values) {
      return set(key, Feature.ofFloats(Numbers.of(FloatBuffer.wrap(values))));
    }

    /**
     * Sets a serialized tensor of rank 1, because a float list would round the values.
     *
     * @param key the feature's name
     * @param values the values, borrowed
     * @return this builder
     */
    public Builder put(String key, double[] values) {
      return put(key, Tensor.of(values));
    }

    /**
     * Sets a bytes list of one value.
     *
     * @param key the feature's name
     * @param value the value, borrowed
     * @return this builder
     */
    public Builder put(String key, byte[] value) {
      return put(key, new byte[][] {value});
    }

    /**
     * Sets a bytes list of one value.
     *
     * @param key the feature's name
     * @param value what remains in it is borrowed
     * @return this builder
     */
    public Builder put(String key, ByteBuffer value) {
      return set(key, Feature.ofStrings(ByteStrings.of(value)));
    }

    /**
     * Sets a bytes list.
     *
     * @param key the feature's name
     * @param values the values, borrowed
     * @return this builder
     */
    public Builder put(String key, byte[][] values) {
      return set(key, Feature.ofStrings(ByteStrings.of(values)));
    }

    /**
     * Sets a bytes list of one value, in UTF-8.
     *
     * @param key the feature's name
     * @param value the value
     * @return this builder
     */
    public Builder put(String key, String value) {
      return put(key, Utf8.encode(value));
    }

    /**
     * Sets a bytes list, in UTF-8.
     *
     * @param key the feature's name
     * @param values the values
     * @return this builder
     */
    public Builder put(String key, String[] values) {
      return put(key, Utf8.encode(values));
    }

    /**
     * Sets a bytes list of one serialized tensor, which {@code tf.io.parse_tensor} reads.
     *
     * @param key the feature's name
     * @param value the tensor, which is serialized only when the Example is
     * @return this builder
     */
    public Builder put(String key, Tensor value) {
      return set(key, Feature.ofTensors(List.of(value)));
    }

    /**
     * Sets a bytes list of serialized tensors.
     *
     * @param key the feature's name
     * @param values the tensors
     * @return this builder
     */
    public Builder put(String key, Tensor[] values) {
      return set(key, Feature.ofTensors(List.of(values)));
    }

    /**
     * Sets a feature with no kind, which TensorFlow's parsing ops take as missing.
     *
     * @param key the feature's name
     * @return this builder
     */
    public Builder putUnset(String key) {
      return set(key, Feature.UNSET);
    }

    /**
     * Removes a feature, if it is there.
     *
     * @param key the feature's name
     * @return this builder
     */
    public Builder remove(String key) {
      changeable().remove(key);
      return this;
    }

    /**
     * Makes the Example. The builder stays usable.
     *
     * @return the Example
     */
    public Example build() {
      shared = true;
      return new Example(features);
    }

    private Builder putLongs(String key, int count, IntToLongFunction value) {
      long[] values = new long[count];
      Arrays.setAll(values, value);
      return put(key, values);
    }

    private Builder set(String key, Feature feature) {
      changeable().put(Objects.requireNonNull(key, "key"), feature);
      return this;
    }

    private Features changeable() {
      if (shared) {
        features = features.copy();
        shared = false;
      }
      return features;
    }
  }
}
