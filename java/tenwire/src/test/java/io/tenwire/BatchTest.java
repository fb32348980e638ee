package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static io.tenwire.FeatureSpec.fixed;
import static io.tenwire.FeatureSpec.tensor;
import static io.tenwire.FeatureSpec.variable;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchTest {
  private static final Class<IllegalArgumentException> BAD = IllegalArgumentException.class;

  @TempDir Path folder;

  /** Large enough to go in several blocks, and not on the tape. */
  @Test
  void writesWhatRowsWouldAndReadsItBack() throws IOException {
    int rows = 9000;
    Random random = new Random(1);
    long[] ids = random.longs(rows).toArray();
    double[] points = random.doubles(rows * 6L).toArray();
    String[] words =
        LongStream.range(0, 2L * rows + 5).mapToObj(i -> "é" + i).toArray(String[]::new);
    long[] offsets = LongStream.rangeClosed(0, rows).map(i -> 5 + 2 * i - i % 2).toArray();
    byte[] validity = new byte[rows / 8];
    random.nextBytes(validity);
    Column sparse = Column.of(Tensor.of(new int[rows])).withValidity(validity);
    Batch batch =
        Batch.builder()
            .put("id", ids)
            .put("points", Tensor.of(points, rows, 2, 3))
            .put("words", Column.of(Tensor.of(words)).withOffsets(offsets))
            .put("sparse", sparse)
            .build();
    Path path = write(batch);
    List<byte[]> records = Checks.readAll(path);
    for (int row = 0; row < rows; row++) {
      Example.Builder expected =
          Example.builder()
              .put("id", ids[row])
              .put("points", Tensor.of(Arrays.copyOfRange(points, 6 * row, 6 * row + 6), 2, 3))
              .put("words", Arrays.copyOfRange(words, (int) offsets[row], (int) offsets[row + 1]));
      assertArrayEquals(
          (sparse.isNull(row) ? expected : expected.put("sparse", 0)).build().serialize(),
          records.get(row));
    }

    Schema schema = Schema.infer(List.of(path));
    assertEquals(
        "Schema[id: FIXED INT64 [], points: TENSOR DOUBLE [2, 3], sparse: FIXED INT64 [], optional, words: VARIABLE STRING, optional]",
        schema.toString());
    try (RecordReader reader = RecordReader.open(path)) {
      Batch back = reader.readBatch(schema, rows + 1);
      assertNull(reader.readBatch(schema, 1));
      assertArrayEquals(ids, back.longs("id"));
      assertSame(back.longs("id"), back.longs("id"));
      assertEquals(batch.tensor("points"), back.tensor("points"));
      assertArrayEquals(validity, back.column("sparse").validity());
      for (String key : List.of("id", "points", "words")) {
        assertEquals(batch.column(key).cell(77), back.column(key).cell(77));
      }
      assertArrayEquals(records.toArray(), schema.encode(back).toArray());
    }
  }

  @Test
  void decodesStepsDefaultsAndTensorsOfAnyShape() {
    Schema schema =
        Schema.of(
            variable("frames", DType.FLOAT).inSteps(),
            tensor("t", DType.INT32),
            fixed("name", DType.STRING).withDefault(Tensor.scalar("none")));
    SequenceExample first =
        SequenceExample.builder()
            .context(Example.builder().put("t", Tensor.scalar(1)).put("name", "a").build())
            .addSteps("frames", new float[][] {{1, 2}, {3}})
            .build();
    Tensor matrix = Tensor.of(new int[] {2, 3}, 1, 2);
    Batch batch =
        schema.decode(
            List.of(first.serialize(), Example.builder().put("t", matrix).build().serialize()));
    Column frames = batch.column("frames");
    assertArrayEquals(new long[] {0, 2, 2}, frames.stepOffsets());
    assertArrayEquals(new long[] {0, 2, 3}, frames.offsets());
    assertArrayEquals(new float[] {1, 2, 3}, frames.floats());
    assertTrue(frames.isNull(1));
    assertEquals(Tensor.scalar(1), batch.column("t").cell(0));
    assertEquals(matrix, batch.column("t").cell(1));
    assertArrayEquals(new String[] {"a", "none"}, batch.tensor("name").toStringArray());
    assertEquals(first, SequenceExample.parse(Schema.of().encode(batch).getFirst()));
    assertEquals(RecordType.SEQUENCE_EXAMPLE, schema.recordType());
  }

  @Test
  void aRefusedBatchLeavesTheWriterUsable() throws IOException {
    Path path = folder.resolve("out");
    Schema schema = Schema.of(fixed("x", DType.FLOAT));
    try (RecordWriter writer = RecordWriter.create(path)) {
      writer.write(Example.builder().put("x", 1f).build());
      writer.write(doubles(2), schema);
      assertFails(BAD, "row 1: feature \"x\": 1e+300", () -> writer.write(doubles(3, 1e300)));
      writer.write(doubles(4).toBuilder().put("y", new long[1]).build());
      assertFails(
          BAD,
          "as before",
          () ->
              writer.write(
                  doubles(5).toBuilder().put("y", new float[1]).build(),
                  Schema.of(fixed("x", DType.FLOAT))));
      writer.commit();
    }
    assertArrayEquals(new float[] {1, 2, 4}, schema.decode(Checks.readAll(path)).floats("x"));
    assertFails(BAD, "expected 1 rows", () -> doubles(1).toBuilder().put("y", new long[2]).build());
    assertFails(BAD, "a list holds", () -> Schema.of(fixed("x", DType.DOUBLE)));
  }

  @Test
  void namesTheRecordThatDoesNotFit() throws IOException {
    Path path = write(Batch.builder().put("x", new long[3]).build());
    try (RecordReader reader = RecordReader.open(path)) {
      assertFails(
          BAD,
          path + ": record 0: feature \"x\": expected 1 float value, but found 1 int64",
          () -> reader.readBatch(Schema.of(fixed("x", DType.FLOAT)), 2));
    }
    Schema huge = Schema.of(fixed("y", DType.FLOAT, 1000).optional()).withMaxFillBytes(5000);
    assertFails(BAD, "limit of 5000", () -> huge.decode(Checks.readAll(path)));
  }

  @Test
  void mixesRecordsAndBatchesAndPassesOnAStreamsException() throws IOException {
    byte[] file =
        Files.readAllBytes(write(Batch.builder().put("x", new long[] {0, 1, 2, 3}).build()));
    Schema schema = Schema.of(fixed("x", DType.INT64));
    try (RecordReader reader = RecordReader.open(new ByteArrayInputStream(file))) {
      assertEquals(1, reader.readBatch(schema, 9, 1).rows());
      assertEquals(1, Example.parse(reader.read()).longValue("x"));
      assertArrayEquals(new long[] {2, 3}, reader.readBatch(schema, 9).longs("x"));
    }
    InputStream broken =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw new IOException("the network");
          }
        };
    try (RecordReader reader =
        RecordReader.open(new SequenceInputStream(new ByteArrayInputStream(file), broken))) {
      assertEquals(4, reader.readBatch(schema, 9).rows());
      assertFails(IOException.class, "the network", () -> reader.readBatch(schema, 9));
    }
  }

  @Test
  void sumsUpRecords() {
    Summary summary =
        Summary.of(
            List.of(
                Example.builder()
                    .put("a", 1L)
                    .put("s", new String[] {"x", "y"})
                    .build()
                    .serialize(),
                Example.builder().put("a", 1f).put("s", "z").build().serialize()));
    assertEquals(List.of("a", "s"), summary.features().stream().map(FeatureSummary::key).toList());
    FeatureSummary words = summary.features().get(1);
    assertEquals(
        List.of(2L, 1L, 2L), List.of(words.records(), words.minLength(), words.maxLength()));
    assertEquals(FeatureSummary.Content.TEXT, words.content());
    assertEquals(FeatureSpec.Form.VARIABLE, words.toSpec().form());
    assertFails(BAD, "float values in record 1", summary::toSchema);
  }

  private static Batch doubles(double... values) {
    return Batch.builder().put("x", Tensor.of(values)).build();
  }

  private Path write(Batch batch) throws IOException {
    try (RecordWriter writer = RecordWriter.create(folder.resolve("batch"))) {
      writer.write(batch);
      writer.commit();
    }
    return folder.resolve("batch");
  }
}
