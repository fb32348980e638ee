package io.tenwire;

import java.util.AbstractSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * The features of an Example by key, in the order they came. A LinkedHashMap would do, but making
 * one for each row costs more than encoding the row.
 */
final class Features {
  private static final int LONGEST_PROBE = 64;

  private String[] keys;
  private int[] hashes;
  private Feature[] values; // Null for one that was removed.
  private int length;
  private int size;

  /** Open addressing, at most half full: one more than the index of a key, or 0. */
  private int[] slots;

  /** Takes the place of the slots once too many keys collide. */
  private Map<String, Integer> indices;

  // Parsed keys stay in their input until they are listed.
  private Input in;
  private long[] slices;

  Features(int capacity) {
    allocate(Math.max(capacity, 1));
  }

  /** Room for {@code count} calls of {@link #addParsed}, which are the only changes allowed. */
  Features(int count, Input in) {
    this(count);
    this.in = in;
    this.slices = new long[count];
  }

  /** Adds a key that is new. */
  void addParsed(long slice, Feature value) {
    slices[length] = slice;
    add(in.hash(slice), value);
  }

  Features copy() {
    Features copy = new Features(size + 8);
    forEach(copy::put);
    return copy;
  }

  /** Null if there is none. */
  Feature get(String key) {
    int index = indexOf(key);
    return index < 0 ? null : values[index];
  }

  void put(String key, Feature value) {
    int index = indexOf(key);
    if (index >= 0) {
      size += values[index] == null ? 1 : 0;
      values[index] = value;
      return;
    }
    if (length == keys.length) {
      allocate(4 * length);
      for (int i = 0; i < length && indices == null; i++) {
        link(i);
      }
    }
    keys[length] = key;
    add(key.hashCode(), value);
  }

  void remove(String key) {
    if (get(key) != null) {
      values[indexOf(key)] = null;
      size--;
    }
  }

  void forEach(BiConsumer<String, Feature> action) {
    present().forEach(i -> action.accept(key(i), values[i]));
  }

  void describe(Tape tape) {
    tape.word(size);
    for (int i = 0; i < length; i++) {
      if (values[i] != null) {
        values[i].describe(key(i), tape);
      }
    }
  }

  /** An unmodifiable view. */
  Set<String> keys() {
    return new AbstractSet<>() {
      @Override
      public Iterator<String> iterator() {
        return present().mapToObj(Features.this::key).iterator();
      }

      @Override
      public boolean contains(Object key) {
        return key instanceof String name && get(name) != null;
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    forEach((key, value) -> text.append(text.isEmpty() ? "" : ", ").append(key + "=" + value));
    return "{" + text + "}";
  }

  private IntStream present() {
    return IntStream.range(0, length).filter(i -> values[i] != null);
  }

  private String key(int index) {
    return in == null ? keys[index] : in.text(slices[index]);
  }

  private int firstSlot(int hash) {
    return hash * 0x9E3779B1 >>> Integer.numberOfLeadingZeros(slots.length - 1);
  }

  private int indexOf(String key) {
    if (indices != null) {
      return indices.getOrDefault(key, -1);
    }
    int hash = key.hashCode();
    for (int slot = firstSlot(hash); ; slot = (slot + 1) & (slots.length - 1)) {
      int index = slots[slot] - 1;
      if (index < 0
          || (hashes[index] == hash
              && (in == null ? keys[index].equals(key) : in.holds(slices[index], key)))) {
        return index;
      }
    }
  }

  private void add(int hash, Feature value) {
    hashes[length] = hash;
    values[length] = value;
    size++;
    link(length++);
  }

  private void link(int index) {
    int slot = firstSlot(hashes[index]);
    for (int probes = 0; indices == null && probes < LONGEST_PROBE; probes++) {
      if (slots[slot] == 0) {
        slots[slot] = index + 1;
        return;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    indices = indices == null ? new HashMap<>() : indices;
    for (int i = indices.size(); i < length; i++) {
      indices.put(key(i), i);
    }
  }

  private void allocate(int capacity) {
    keys = keys == null ? new String[capacity] : Arrays.copyOf(keys, capacity);
    hashes = hashes == null ? new int[capacity] : Arrays.copyOf(hashes, capacity);
    values = values == null ? new Feature[capacity] : Arrays.copyOf(values, capacity);
    slots = new int[Integer.highestOneBit(2 * capacity - 1) * 2];
  }
}
