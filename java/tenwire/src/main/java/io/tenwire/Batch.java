package io.tenwire;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;

/**
 * Rows of features as named columns, which is the fastest way to write and read Examples.
 *
 * <pre>{@code
 * writer.write(Batch.builder().put("x", Tensor.of(xs, rows, 3)).put("label", labels).build());
 * long[] back = reader.readBatch(schema, 256).longs("label");
 * }</pre>
 *
 * <p>A batch has no native state and nothing to close. It borrows the arrays it was built from.
 */
public final class Batch {
  /** The arrays that the native library returns for each column. */
  private static final int PARTS = 7;

  private final int rows;
  private final Map<String, Column> columns;

  private Batch(int rows, Map<String, Column> columns) {
    this.rows = rows;
    this.columns = columns;
  }

  /**
   * Starts a batch with no columns.
   *
   * @return a builder
   */
  public static Builder builder() {
    return new Builder(Map.of());
  }

  /**
   * Starts another batch with the columns of this one.
   *
   * @return a builder
   */
  public Builder toBuilder() {
    return new Builder(columns);
  }

  /**
   * Returns the number of rows.
   *
   * @return the number
   */
  public int rows() {
    return rows;
  }

  /**
   * Returns the keys, in the order of the schema or as they were put.
   *
   * @return an unmodifiable set
   */
  public Set<String> keys() {
    return Collections.unmodifiableSet(columns.keySet());
  }

  /**
   * Returns a column.
   *
   * @param key the feature's name
   * @return the column
   * @throws NoSuchElementException if there is none
   */
  public Column column(String key) {
    Column column = columns.get(key);
    if (column == null) {
      throw new NoSuchElementException("the batch has no column \"" + key + "\"");
    }
    return column;
  }

  /**
   * Returns all values of an INT64 column.
   *
   * @param key the feature's name
   * @return the column's own array, if it has one
   */
  public long[] longs(String key) {
    return column(key).longs();
  }

  /**
   * Returns all values of a FLOAT column.
   *
   * @param key the feature's name
   * @return the column's own array, if it has one
   */
  public float[] floats(String key) {
    return column(key).floats();
  }

  /**
   * Returns all values of a column of any type.
   *
   * @param key the feature's name
   * @return as {@link Column#values}
   */
  public Tensor tensor(String key) {
    return column(key).values();
  }

  /**
   * Describes the columns without their values.
   *
   * @return the description
   */
  @Override
  public String toString() {
    return "Batch" + columns;
  }

  /** Takes the parts of each column, and last a reply with the rows and each column's shape. */
  static Batch read(Schema schema, Object[] parts) {
    Reply reply = new Reply((byte[]) parts[parts.length - 1]);
    Batch batch =
        new Batch(reply.count(), LinkedHashMap.newLinkedHashMap(schema.features().size()));
    for (FeatureSpec spec : schema.features()) {
      batch.columns.put(
          spec.key(), Column.read(spec, reply.longs(), parts, PARTS * batch.columns.size()));
    }
    return batch;
  }

  long memory() {
    return columns.values().stream().mapToLong(Column::memory).sum();
  }

  Tape describe(Tape tape) {
    tape.word(columns.size());
    columns.forEach((key, column) -> column.describe(tape.text(key)));
    return tape;
  }

  /** Collects columns. Putting a key again replaces its column. Not thread-safe. */
  public static final class Builder {
    private final Map<String, Column> columns;

    private Builder(Map<String, Column> columns) {
      this.columns = new LinkedHashMap<>(columns);
    }

    /**
     * Sets a column.
     *
     * @param key the feature's name
     * @param column the column
     * @return this builder
     */
    public Builder put(String key, Column column) {
      columns.put(Objects.requireNonNull(key, "key"), Objects.requireNonNull(column, "column"));
      return this;
    }

    /**
     * Sets a column, as {@link Column#of} makes it.
     *
     * @param key the feature's name
     * @param values with a slice of the first axis for each row
     * @return this builder
     */
    public Builder put(String key, Tensor values) {
      return put(key, Column.of(values));
    }

    /**
     * Sets a column of int64 lists.
     *
     * @param key the feature's name
     * @param values one for each row, borrowed
     * @return this builder
     */
    public Builder put(String key, long[] values) {
      return put(key, Tensor.of(values));
    }

    /**
     * Sets a column of float lists.
     *
     * @param key the feature's name
     * @param values one for each row, borrowed
     * @return this builder
     */
    public Builder put(String key, float[] values) {
      return put(key, Tensor.of(values));
    }

    /**
     * Sets a column of bytes lists, in UTF-8.
     *
     * @param key the feature's name
     * @param values one for each row
     * @return this builder
     */
    public Builder put(String key, String[] values) {
      return put(key, Tensor.of(values));
    }

    /**
     * Sets a column of bytes lists.
     *
     * @param key the feature's name
     * @param values one for each row, borrowed
     * @return this builder
     */
    public Builder put(String key, byte[][] values) {
      return put(key, Tensor.of(values));
    }

    /**
     * Removes a column, if it is there.
     *
     * @param key the feature's name
     * @return this builder
     */
    public Builder remove(String key) {
      columns.remove(key);
      return this;
    }

    /**
     * Makes the batch. The builder stays usable.
     *
     * @return the batch
     * @throws IllegalArgumentException if the columns differ in their number of rows
     */
    public Batch build() {
      int rows = columns.isEmpty() ? 0 : columns.values().iterator().next().rows();
      columns.forEach((key, column) -> {
        if (column.rows() != rows) {
          throw new IllegalArgumentException(
              Example.name(key) + ": expected " + rows + " rows, but found " + column.rows());
        }
      });
      return new Batch(rows, new LinkedHashMap<>(columns));
    }
  }
}
