package io.tenwire;

import io.tenwire.Example.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what {@link Native#parseExample} returns, from its start to its end. */
final class FeatureTable {
  private static final Kind[] KINDS = Kind.values();

  private final Input in;
  private final long[] table;
  private int at;

  FeatureTable(Input in, boolean withLists) {
    this.in = in;
    this.table = Native.parseExample(in.array, in.bytes, in.offset, in.bytes.limit(), withLists);
  }

  Features features() {
    int count = (int) table[at++];
    Features features = new Features(count, in);
    for (int i = 0; i < count; i++) {
      features.addParsed(table[at++], feature());
    }
    return features;
  }

  Map<String, List<Feature>> lists() {
    Map<String, List<Feature>> lists = new LinkedHashMap<>();
    while (at < table.length) {
      List<Feature> steps = new ArrayList<>();
      lists.put(in.text(table[at++]), steps);
      for (long left = table[at++]; left > 0; left--) {
        steps.add(feature());
      }
    }
    return lists;
  }

  private Feature feature() {
    long head = table[at++];
    if ((head & 4) != 0) {
      return Feature.ofFloats(Numbers.ofSlice(in.bytes, table[at++]));
    }
    int count = (int) (head >>> 3);
    at += count;
    return Feature.ofTable(KINDS[(int) head & 3], in.bytes, table, at - count, count);
  }
}
