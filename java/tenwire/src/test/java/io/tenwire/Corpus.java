package io.tenwire;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** One line of a manifest in tests/corpus. */
record Corpus(Path directory, List<String> columns, List<String> cells) {

  static List<Corpus> load(String name) throws IOException {
    Path directory = Path.of(System.getProperty("tenwire.corpus"), name);
    List<String> lines = Files.readAllLines(directory.resolve("manifest.tsv"));
    List<String> columns = List.of(lines.getFirst().split("\t"));
    return lines.stream()
        .skip(1)
        .map(line -> new Corpus(directory, columns, List.of(line.split("\t"))))
        .toList();
  }

  static byte[] unhex(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }

  static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }

  String text(String column) {
    return cells.get(columns.indexOf(column));
  }

  /** The bytes of a cell that is hex, "-" or "@file". */
  byte[] bytes(String column) {
    String cell = text(column);
    try {
      if (cell.equals("-")) {
        return new byte[0];
      }
      return cell.startsWith("@")
          ? Files.readAllBytes(directory.resolve(cell.substring(1)))
          : unhex(cell);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path path(String column) {
    return directory.resolve(text(column));
  }

  DType dtype() {
    return DType.valueOf(text("dtype").substring("DT_".length()));
  }

  @Override
  public String toString() {
    return cells.getFirst();
  }
}
