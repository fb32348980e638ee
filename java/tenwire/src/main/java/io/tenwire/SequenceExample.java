package io.tenwire;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * A {@code tf.train.SequenceExample}: a context, and named lists with a feature for each step.
 *
 * <pre>{@code
 * SequenceExample clip =
 *     SequenceExample.builder()
 *         .context(Example.builder().put("speaker", "A").build())
 *         .addStep(Example.builder().put("mfcc", frame).put("phone", 7L).build())
 *         .build();
 * float[] back = SequenceExample.parse(clip.serialize()).step(0).floats("mfcc");
 * }</pre>
 *
 * <p>Borrows and throws as {@link Example} does, and has no native state either.
 */
public final class SequenceExample extends Message {
  private final Example context;
  private final Map<String, List<Feature>> lists;

  private SequenceExample(Example context, Map<String, List<Feature>> lists) {
    this.context = context;
    this.lists = lists;
  }

  /**
   * Starts a SequenceExample with an empty context and no lists.
   *
   * @return a builder
   */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Parses by the rules of Protocol Buffers. An Example parses as a context with no lists.
   *
   * @param record the serialized message, which the result borrows
   * @return the SequenceExample
   * @throws IllegalArgumentException if it is malformed
   */
  public static SequenceExample parse(byte[] record) {
    return parse(ByteBuffer.wrap(record));
  }

  /**
   * Like {@link #parse(byte[])}, for what remains in a buffer. The buffer is not moved.
   *
   * @param record the serialized message, which the result borrows
   * @return the SequenceExample
   */
  public static SequenceExample parse(ByteBuffer record) {
    FeatureTable table = new FeatureTable(new Input(record), true);
    Example context = new Example(table.features());
    return new SequenceExample(context, table.lists());
  }

  /**
   * Returns the features that belong to no step.
   *
   * @return the context
   */
  public Example context() {
    return context;
  }

  /**
   * Returns the keys of the lists: in ascending byte order if parsed, and otherwise as they came.
   *
   * @return an unmodifiable set
   */
  public Set<String> listKeys() {
    return Collections.unmodifiableSet(lists.keySet());
  }

  /**
   * Returns the length of a list.
   *
   * @param key the list's name
   * @return the number of its steps
   */
  public int steps(String key) {
    return list(key).size();
  }

  /**
   * Returns one step of all lists.
   *
   * @param index from 0
   * @return the feature of each list that is long enough, under the list's key
   */
  public Example step(int index) {
    Features features = new Features(lists.size());
    lists.forEach((key, steps) -> {
      if (index < steps.size()) {
        features.put(key, steps.get(index));
      }
    });
    return new Example(features);
  }

  /**
   * Copies a list of int64 lists.
   *
   * @param key the list's name
   * @return the values of each step
   */
  public long[][] longs(String key) {
    return copy(key, Example.Kind.INT64, Feature::longs, long[][]::new);
  }

  /**
   * Copies a list of float lists.
   *
   * @param key the list's name
   * @return the values of each step
   */
  public float[][] floats(String key) {
    return copy(key, Example.Kind.FLOAT, Feature::floats, float[][]::new);
  }

  /**
   * Describes the features and lists without their values.
   *
   * @return the description
   */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("SequenceExample{context=").append(context);
    lists.forEach((key, steps) -> text.append(", " + key + "=" + steps.size() + " steps"));
    return text.append('}').toString();
  }

  @Override
  void record(Tape tape) {
    context.describe(tape.word(Tape.SEQUENCE));
    tape.word(lists.size());
    lists.forEach((key, steps) -> {
      tape.text(key).word(steps.size());
      steps.forEach(step -> step.describe(key, tape));
    });
  }

  private List<Feature> list(String key) {
    List<Feature> steps = lists.get(key);
    if (steps == null) {
      throw new NoSuchElementException("the SequenceExample has no list \"" + key + "\"");
    }
    return steps;
  }

  private <T> T[] copy(
      String key, Example.Kind kind, Function<Feature, T> values, IntFunction<T[]> array) {
    return list(key).stream().map(step -> values.apply(step.require(key, kind))).toArray(array);
  }

  /** Collects a context and steps. Not thread-safe. */
  public static final class Builder {
    private Example context = Example.builder().build();
    private final Map<String, List<Feature>> lists = new LinkedHashMap<>();

    private Builder() {}

    /**
     * Sets the context.
     *
     * @param context the features that belong to no step
     * @return this builder
     */
    public Builder context(Example context) {
      this.context = Objects.requireNonNull(context, "context");
      return this;
    }

    /**
     * Adds each feature of {@code step} to the list with its key.
     *
     * @param step the next step of these lists
     * @return this builder
     */
    public Builder addStep(Example step) {
      step.features.forEach((key, feature) -> list(key).add(feature));
      return this;
    }

    /**
     * Adds steps to one list. With none, the list exists and is empty.
     *
     * @param key the list's name
     * @param steps an int64 list for each step, borrowed
     * @return this builder
     */
    public Builder addSteps(String key, long[][] steps) {
      List<Feature> list = list(key);
      for (long[] step : steps) {
        list.add(Feature.ofLongs(LongBuffer.wrap(step)));
      }
      return this;
    }

    /**
     * Adds steps to one list. With none, the list exists and is empty.
     *
     * @param key the list's name
     * @param steps a float list for each step, borrowed
     * @return this builder
     */
    public Builder addSteps(String key, float[][] steps) {
      List<Feature> list = list(key);
      for (float[] step : steps) {
        list.add(Feature.ofFloats(Numbers.of(FloatBuffer.wrap(step))));
      }
      return this;
    }

    /**
     * Makes the SequenceExample. The builder stays usable.
     *
     * @return the SequenceExample
     */
    public SequenceExample build() {
      Map<String, List<Feature>> copy = new LinkedHashMap<>(lists);
      copy.replaceAll((_, steps) -> List.copyOf(steps));
      return new SequenceExample(context, copy);
    }

    private List<Feature> list(String key) {
      return lists.computeIfAbsent(Objects.requireNonNull(key, "key"), _ -> new ArrayList<>());
    }
  }
}
