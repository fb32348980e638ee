package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static io.tenwire.Checks.assertSerializes;
import static io.tenwire.Corpus.hex;
import static io.tenwire.Corpus.unhex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExampleTest {
  private static final Class<IllegalArgumentException> BAD = IllegalArgumentException.class;

  static Stream<Corpus> examples() throws IOException {
    return Corpus.load("examples").stream().filter(row -> row.text("message").equals("Example"));
  }

  @ParameterizedTest
  @MethodSource("examples")
  void readsAndWritesAsCppProtobuf(Corpus row) {
    for (ByteBuffer input : Checks.buffers(row.bytes("input"))) {
      if (row.text("verdict").equals("error")) {
        assertFails(BAD, "not a valid Example", () -> Example.parse(input));
      } else if (row.text("name").equals("ex_with_feature_lists")) {
        assertFails(BAD, "is a SequenceExample", () -> Example.parse(input));
      } else if (row.text("name").equals("ex_entry_unknown_field")) {
        // The manifest has upb's answer, which drops the entry.
        assertEquals("{x61=int64(1)}", text(Example.parse(input)));
      } else {
        Example example = Example.parse(input);
        assertEquals(row.text("text"), text(example));
        // The `features` field is always written, as tf.train.Example(features=...) does.
        byte[] expected =
            row.text("name").equals("ex_no_bytes") ? unhex("0a00") : row.bytes("canonical_cpp");
        assertSerializes(expected, example);
        assertSerializes(expected, rebuild(example));
      }
    }
  }

  @Test
  void storesEachJavaTypeWithoutChangingItsValue() {
    Example built =
        Example.builder()
            .put("a", 3)
            .put("b", true)
            .put("c", new int[] {-1})
            .put("d", new short[] {-1})
            .put("e", new boolean[] {true, false})
            .put("f", 1f)
            .put("g", 1.0)
            .put("h", new double[] {1})
            .put("i", "é")
            .put("j", new String[] {"a", ""})
            .put("k", ByteBuffer.wrap(unhex("0102")).position(1))
            .put("l", new Tensor[] {Tensor.scalar(1f)})
            .build();
    String expected =
        "{x61=int64(3);x62=int64(1);x63=int64(-1);x64=int64(-1);x65=int64(1,0);x66=float(3f800000);"
            + "x67=bytes(x080212002208000000000000f03f);"
            + "x68=bytes(x08021204120208012208000000000000f03f);x69=bytes(xc3a9);"
            + "x6a=bytes(x61,x);x6b=bytes(x02);x6c=bytes(x0801120022040000803f)}";
    for (Example example : List.of(built, Example.parse(built.serialize()))) {
      assertEquals(expected, text(example));
      assertEquals(-1, example.longValue("c"));
      assertEquals(1f, example.floatValue("f"));
      assertEquals("é", example.string("i"));
      assertArrayEquals(new String[] {"a", ""}, example.strings("j"));
      assertArrayEquals(unhex("02"), example.bytes("k"));
      assertArrayEquals(new double[] {1}, example.tensor("g", DType.DOUBLE).toDoubleArray());
      assertArrayEquals(new Tensor[] {Tensor.scalar(1f)}, example.tensors("l"));
    }
  }

  @Test
  void streamsLargeValuesOfEveryKind() {
    Random random = new Random(1);
    long[] longs = random.longs(200_000).map(value -> value >> (value & 63)).toArray();
    float[] floats = new float[200_000];
    byte[][] strings = new byte[30_000][];
    for (int i = 0; i < strings.length; i++) {
      floats[i * 6] = random.nextFloat();
      strings[i] = new byte[i % 1000 == 7 ? 70_000 : random.nextInt(30)];
      random.nextBytes(strings[i]);
    }
    Example.Builder builder = Example.builder().put("l", longs).put("f", floats).put("s", strings);
    builder
        .put("b", strings[7])
        .put("d", Checks.writable(strings[7]).get(1))
        .put("t", Tensor.of(strings));
    for (int i = 0; i < 2000; i++) {
      builder.put("many" + i, Arrays.copyOf(longs, i));
    }
    Example example = Example.parse(builder.build().serialize());
    assertArrayEquals(longs, example.longs("l"));
    assertArrayEquals(floats, example.floats("f"));
    assertArrayEquals(strings, example.bytesList("s"));
    assertArrayEquals(strings[7], example.bytes("b"));
    assertArrayEquals(strings[7], example.bytes("d"));
    assertArrayEquals(strings, example.tensor("t").toByteArrays());
    assertArrayEquals(Arrays.copyOf(longs, 1999), example.longs("many1999"));
    assertSerializes(builder.build().serialize(), example);
  }

  @Test
  void isNotChangedByItsBuilder() {
    Example.Builder builder = Example.builder().put("a", 1).put("a", 2);
    Example first = builder.build();
    assertEquals("{x62=int64(3)}", text(builder.put("b", 3).remove("a").build()));
    assertEquals("{x61=int64(4)}", text(first.toBuilder().put("a", 4).build()));
    assertEquals("{x61=int64(2)}", text(first));
    assertFalse(first.has("b"));
  }

  @Test
  void namesTheKeyAndWhatItFound() {
    Example built =
        Example.builder().put("box", new float[2]).put("name", "cat").put("t", 1.0).build();
    for (Example example : List.of(built, Example.parse(built.serialize()))) {
      assertFails(
          NoSuchElementException.class, "no feature \"lable\"", () -> example.longs("lable"));
      assertFails(BAD, "\"box\": expected INT64, but found FLOAT[2]", () -> example.longs("box"));
      assertFails(BAD, "\"box\": expected one value", () -> example.floatValue("box"));
      assertFails(BAD, "\"name\": not a valid TensorProto", () -> example.tensor("name"));
      assertFails(BAD, "\"t\": expected a tensor of", () -> example.tensor("t", DType.FLOAT));
    }
    assertFails(BAD, "surrogate", () -> Example.builder().put("\uDE00", 1).build().serialize());
  }

  @Test
  @Timeout(10)
  void keysWithOneHashCodeTakeLinearTime() {
    Example.Builder builder = Example.builder();
    String[] keys =
        IntStream.range(1 << 17, 1 << 18)
            .mapToObj(i -> Integer.toBinaryString(i).replace("0", "Aa").replace("1", "BB"))
            .toArray(String[]::new);
    for (int i = 0; i < keys.length; i++) {
      builder.put(keys[i], i);
    }
    Example parsed = Example.parse(builder.build().serialize());
    for (int i = 1; i < keys.length; i++) {
      assertEquals(i, parsed.longValue(keys[i]));
      builder.remove(keys[i]);
    }
    assertEquals(List.of(keys[0], "z"), List.copyOf(builder.put("z", 1).build().keys()));
  }

  private static Example rebuild(Example example) {
    Example.Builder builder = Example.builder();
    for (String key : example.keys()) {
      switch (example.kind(key)) {
        case BYTES -> builder.put(key, example.bytesList(key));
        case FLOAT -> builder.put(key, example.floats(key));
        case INT64 -> builder.put(key, example.longs(key));
        case UNSET -> builder.putUnset(key);
      }
    }
    return builder.build();
  }

  /** The text form that tests/corpus/README.md defines. */
  static String text(Example example) {
    return example.keys().stream()
        .map(key -> "x" + hex(key.getBytes(UTF_8)) + "=" + text(example, key))
        .collect(joining(";", "{", "}"));
  }

  static String text(Example example, String key) {
    return switch (example.kind(key)) {
      case BYTES ->
          Stream.of(example.bytesList(key))
              .map(value -> "x" + hex(value))
              .collect(joining(",", "bytes(", ")"));
      case FLOAT ->
          IntStream.range(0, example.count(key))
              .mapToObj(i -> String.format("%08x", Float.floatToRawIntBits(example.floats(key)[i])))
              .collect(joining(",", "float(", ")"));
      case INT64 ->
          Arrays.stream(example.longs(key))
              .mapToObj(Long::toString)
              .collect(joining(",", "int64(", ")"));
      case UNSET -> "none";
    };
  }
}
