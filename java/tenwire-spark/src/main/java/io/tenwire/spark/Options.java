package io.tenwire.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import io.tenwire.Compression;
import io.tenwire.RecordType;
import io.tenwire.WriteOptions;
import java.io.Serializable;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** The checked options of a read or a write. */
final class Options implements Serializable {
  static final String TENSOR_PREFIX = "tensor.";

  private static final long serialVersionUID = 1;
  private static final String CODECS = "org.apache.hadoop.io.compress.";
  private static final Map<String, Boolean> BOOLEANS = Map.of("true", true, "false", false);
  private static final Map<String, RecordType> RECORD_TYPES =
      Map.of(
          "Example", RecordType.EXAMPLE,
          "SequenceExample", RecordType.SEQUENCE_EXAMPLE,
          "TensorProto", RecordType.TENSOR,
          "ByteArray", RecordType.OTHER);
  private static final Map<String, Compression> COMPRESSIONS =
      Map.ofEntries(
          Map.entry("none", Compression.NONE),
          Map.entry("uncompressed", Compression.NONE),
          Map.entry("gzip", Compression.GZIP),
          Map.entry("zlib", Compression.ZLIB),
          Map.entry("deflate", Compression.ZLIB),
          Map.entry(CODECS + "GzipCodec", Compression.GZIP),
          Map.entry(CODECS + "DefaultCodec", Compression.ZLIB),
          Map.entry(CODECS + "DeflateCodec", Compression.ZLIB));

  /** Null leaves it to the columns. */
  final RecordType recordType;

  final boolean exactDoubles;
  final long sampleRecords; // Negative for the default.

  /** By the name of the column, in any letter case. Null says that it is no tensor. */
  final TreeMap<String, TensorType> tensors = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final TreeMap<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Compression compression;
  private final int level;

  Options(scala.collection.immutable.Map<String, String> options) {
    for (Map.Entry<String, String> option : asJava(options).entrySet()) {
      String name = option.getKey();
      String value = option.getValue() == null ? "" : option.getValue().strip();
      if (name.toLowerCase(Locale.ROOT).startsWith(TENSOR_PREFIX)) {
        TensorType type = value.equalsIgnoreCase("none") ? null : TensorType.parse(value, name);
        tensors.put(name.substring(TENSOR_PREFIX.length()), type);
      } else if (!value.isEmpty()) {
        given.put(name, value);
      }
    }
    recordType = choice("recordType", RECORD_TYPES, null);
    exactDoubles = flag("exactDoubles", false);
    sampleRecords = number("sampleRecords", -1, 1, Long.MAX_VALUE);
    level = (int) number("level", 0, 0, 9);
    Compression codec = choice("codec", COMPRESSIONS, null);
    compression = choice("compression", COMPRESSIONS, codec == null ? Compression.NONE : codec);
    if (codec != null && codec != compression) {
      throw new IllegalArgumentException("the options codec and compression disagree");
    }
    if (level != 0 && compression == Compression.NONE) {
      throw new IllegalArgumentException("the option level needs a compression");
    }
  }

  boolean flag(String name, boolean otherwise) {
    return choice(name, BOOLEANS, otherwise);
  }

  /** Spark gives a task one core. */
  WriteOptions forWriting() {
    return WriteOptions.DEFAULT.withCompression(compression).withLevel(level).withThreads(1);
  }

  String fileExtension() {
    String codec = compression == Compression.GZIP ? ".gz" : ".deflate";
    return ".tfrecord" + (compression == Compression.NONE ? "" : codec);
  }

  private <T> T choice(String name, Map<String, T> choices, T otherwise) {
    String value = given.get(name);
    if (value == null) {
      return otherwise;
    }
    return choices.entrySet().stream()
        .filter(choice -> choice.getKey().equalsIgnoreCase(value))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseThrow(() -> refusal(name, "one of " + new TreeSet<>(choices.keySet())));
  }

  private long number(String name, long otherwise, long least, long most) {
    String value = given.get(name);
    if (value == null) {
      return otherwise;
    }
    long number = value.matches("\\d{1,18}") ? Long.parseLong(value) : -1;
    if (number < least || number > most) {
      throw refusal(name, "a number from " + least + (most == Long.MAX_VALUE ? "" : " to " + most));
    }
    return number;
  }

  private IllegalArgumentException refusal(String name, String expected) {
    return new IllegalArgumentException(
        "the option " + name + " must be " + expected + ", not \"" + given.get(name) + "\"");
  }
}
