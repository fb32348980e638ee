package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static io.tenwire.Checks.assertSerializes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No value changes silently, and no record is silently read as empty. */
class ValuesTest {
  private static final Class<IllegalArgumentException> INVALID = IllegalArgumentException.class;

  /** A double in field 1, a message in field 2 and a string in field 5. */
  private static final byte[] OTHER_MESSAGE =
      HexFormat.of().parseHex("099a9999999999b93f1204080110012a0161");

  @TempDir Path directory;

  @Test
  void writesEveryNonzeroBoolAsOne() throws IOException {
    byte[] expected = HexFormat.of().parseHex("080a120412020802" + "22020001"); // From TensorFlow.
    for (ByteBuffer bytes : Checks.buffers(new byte[] {0, -1})) {
      Tensor tensor = Tensor.of(DType.BOOL, bytes);
      assertSerializes(expected, tensor);
      assertArrayEquals(expected, Checks.readAll(writeRecords("small", tensor)).getFirst());
      byte[] example = Example.builder().put("x", tensor).build().serialize();
      assertArrayEquals(expected, Example.parse(example).bytes("x"));
    }
    assertSerializes(expected, Tensor.of(new boolean[] {false, true}));
    byte[] large = new byte[600_000];
    Arrays.fill(large, (byte) -1);
    byte[] record = Checks.readAll(writeRecords("large", Tensor.of(DType.BOOL, large))).getFirst();
    Arrays.fill(large, (byte) 1);
    assertArrayEquals(
        large, Arrays.copyOfRange(record, record.length - large.length, record.length));
  }

  @Test
  void fillsNullCellsWithNanOrTheMinimum() {
    Batch batch =
        Schema.of(
                FeatureSpec.fixed("label", DType.INT64).optional(),
                FeatureSpec.fixed("box", DType.FLOAT, 2).optional())
            .decode(List.of(new byte[0]));
    assertArrayEquals(new long[] {Long.MIN_VALUE}, batch.longs("label"));
    assertArrayEquals(new float[] {Float.NaN, Float.NaN}, batch.floats("box"));
  }

  @Test
  void rejectsAnotherMessageType() {
    Schema schema = Schema.of(FeatureSpec.variable("x", DType.INT64));
    assertFails(INVALID, "not an Example", () -> Example.parse(OTHER_MESSAGE));
    assertFails(INVALID, "not an Example", () -> SequenceExample.parse(OTHER_MESSAGE));
    assertFails(INVALID, "not an Example", () -> schema.decode(List.of(OTHER_MESSAGE)));
    assertTrue(
        schema.withRecordTypeCheck(false).decode(List.of(OTHER_MESSAGE)).column("x").isNull(0));
  }

  @Test
  void readBatchRejectsASchemaThatMatchesNothing() throws IOException {
    Example example = Example.builder().put("label", 1).build();
    Path path = writeRecords("a", example, example);
    Schema schema = Schema.of(FeatureSpec.variable("lable", DType.INT64));
    try (RecordReader reader = RecordReader.open(path)) {
      assertFails(INVALID, "matches nothing", () -> reader.readBatch(schema, 1));
      assertEquals(1, reader.readBatch(schema.withSchemaMatchCheck(false), 1).rows());
    }
  }

  @Test
  void inferredSchemaPrintsTheSpecThatFits() throws IOException {
    Schema schema =
        Schema.infer(List.of(writeRecords("a", Example.builder().put("x", 0.5).build())));
    assertTrue(schema.select("x").withMaxFillBytes(1).complete().isInferred());
    assertFalse(Schema.of(RecordType.EXAMPLE, schema.features()).isInferred());
    assertFails(
        INVALID,
        "inferred from a sample of the records; to read this record too, pass a schema with "
            + "FeatureSpec.tensor(\"x\", DType.DOUBLE, new long[0]).optional()",
        () -> schema.decode(List.of(new byte[0])));
  }

  @Test
  void keepsTheStorageOfDecodedColumns() {
    Schema schema =
        Schema.of(
            FeatureSpec.fixed("grid", DType.INT64, 1, 2), FeatureSpec.tensor("x", DType.FLOAT, 1));
    byte[] record =
        Example.builder()
            .put("grid", new long[2])
            .put("x", Tensor.of(new float[1]))
            .build()
            .serialize();
    assertArrayEquals(record, Schema.of().encode(schema.decode(List.of(record))).getFirst());
  }

  @Test
  void compressesAPathThatEndsInGz() throws IOException {
    Tensor tensor = Tensor.scalar(1f);
    byte[] plain = Files.readAllBytes(writeRecords("a", tensor));
    try (InputStream in = new GZIPInputStream(Files.newInputStream(writeRecords("a.gz", tensor)))) {
      assertArrayEquals(plain, in.readAllBytes());
    }
    Path path = directory.resolve("plain.gz");
    try (RecordWriter writer =
        RecordWriter.create(path, WriteOptions.DEFAULT.withCompression(Compression.NONE))) {
      writer.write(tensor);
      writer.commit();
    }
    assertArrayEquals(plain, Files.readAllBytes(path));
  }

  private Path writeRecords(String name, Message... messages) throws IOException {
    Path path = directory.resolve(name);
    try (RecordWriter writer =
        RecordWriter.create(path, WriteOptions.DEFAULT.withOverwrite(true).withSync(false))) {
      for (Message message : messages) {
        writer.write(message);
      }
      writer.commit();
    }
    return path;
  }
}
