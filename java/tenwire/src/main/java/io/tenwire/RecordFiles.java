package io.tenwire;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds record files by pattern, also on Windows, where a {@link Path} cannot hold one. */
public final class RecordFiles {
  private RecordFiles() {}

  /**
   * Lists the files that paths or shell patterns name, as a reader would.
   *
   * @param patterns such as {@code "data/train-*"}
   * @return the matches of each pattern, sorted, without folders and indexes
   * @throws IOException if a pattern matches nothing, or a set of shards is mixed or incomplete
   */
  public static List<Path> find(String... patterns) throws IOException {
    return find(ReadOptions.DEFAULT, patterns);
  }

  /**
   * Lists the files that paths or shell patterns name, as a reader with these options would.
   *
   * @param options of which only the allowing of missing shards matters
   * @param patterns such as {@code "data/train-*"}
   * @return the matches of each pattern, sorted, without folders and indexes
   * @throws IOException if a pattern matches nothing, or a set of shards is mixed or incomplete
   */
  public static List<Path> find(ReadOptions options, String... patterns) throws IOException {
    byte[] names = Native.findFiles(Utf8.encode(patterns), options.allowMissingShards);
    return Stream.of(Utf8.decodeMessage(names).split("\0")).map(Path::of).toList();
  }
}
