package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static io.tenwire.Checks.assertSerializes;
import static io.tenwire.Corpus.hex;
import static io.tenwire.Corpus.unhex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SequenceExampleTest {
  static Stream<Corpus> cases() throws IOException {
    return Corpus.load("examples").stream()
        .filter(row -> row.text("message").equals("SequenceExample"))
        .filter(row -> !row.text("name").endsWith("entry_unknown_field")); // upb drops the entry.
  }

  @ParameterizedTest
  @MethodSource("cases")
  void readsAndWritesAsCppProtobuf(Corpus row) {
    for (ByteBuffer input : Checks.buffers(row.bytes("input"))) {
      if (row.text("verdict").equals("error")) {
        assertFails(
            IllegalArgumentException.class,
            "not a valid SequenceExample",
            () -> SequenceExample.parse(input));
        continue;
      }
      SequenceExample example = SequenceExample.parse(input);
      assertEquals(row.text("text"), text(example));
      if (!example.context().keys().isEmpty() && !example.listKeys().isEmpty()) {
        assertSerializes(row.bytes("canonical_cpp"), example);
      }
    }
  }

  @Test
  void buildsFromStepsAndFromArrays() {
    SequenceExample.Builder builder =
        SequenceExample.builder()
            .context(Example.builder().put("c", 1L).build())
            .addSteps("a", new long[][] {{1}})
            .addStep(Example.builder().put("a", new long[] {2, 3}).putUnset("u").build())
            .addSteps("n", new float[0][]);
    SequenceExample built = builder.build();
    builder.addSteps("a", new long[][] {{4}});
    for (SequenceExample example : List.of(built, SequenceExample.parse(built.serialize()))) {
      assertArrayEquals(new long[][] {{1}, {2, 3}}, example.longs("a"));
      assertEquals(0, example.floats("n").length);
      assertEquals(Example.Kind.UNSET, example.step(0).kind("u"));
      assertFails(NoSuchElementException.class, "\"x\"", () -> example.steps("x"));
      assertFails(IllegalArgumentException.class, "expected FLOAT", () -> example.floats("a"));
    }
    assertEquals(RecordType.SEQUENCE_EXAMPLE, RecordType.of(built.serialize()));
    assertEquals(RecordType.EXAMPLE, RecordType.of(built.context().serialize()));
    assertEquals(RecordType.TENSOR, RecordType.of(Tensor.scalar(1f).serialize()));
  }

  @Test
  void speaksToServing() {
    ModelSpec model = ModelSpec.of("m").withVersionLabel("l").withVersion(3).withSignature("s");
    assertEquals(Optional.empty(), model.versionLabel());
    assertEquals(Optional.of("l"), model.withVersionLabel("l").versionLabel());
    assertSerializes(
        unhex("0a0a 0a016d 12020803 1a0173  120f 0a0178 120a 0801120022040000803f  1a0179"),
        PredictRequest.of(model, Map.of("x", Tensor.scalar(1f)), "y"));
    // The second output comes in two pieces.
    byte[] reply =
        unhex(
            "0a0c 0a0179 1207 080312003a0105  0a0c 0a017a 12020803 12033a0106  1207 0a016d 12020803");
    for (ByteBuffer input : Checks.buffers(reply)) {
      PredictResponse response = PredictResponse.parse(input);
      assertEquals(List.of("y", "z"), List.copyOf(response.names()));
      assertArrayEquals(new int[] {5}, response.output("y").toIntArray());
      assertArrayEquals(new int[] {6}, response.output("z").toIntArray());
      assertEquals(OptionalLong.of(3), response.model().version());
      assertFails(NoSuchElementException.class, "\"x\"", () -> response.output("x"));
    }
  }

  private static String text(SequenceExample example) {
    return ExampleTest.text(example.context())
        + example.listKeys().stream()
            .map(key ->
                "x"
                    + hex(key.getBytes(UTF_8))
                    + "="
                    + IntStream.range(0, example.steps(key))
                        .mapToObj(i -> ExampleTest.text(example.step(i), key))
                        .collect(joining("|", "[", "]")))
            .collect(joining(";", "{", "}"));
  }
}
