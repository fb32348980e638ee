package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static io.tenwire.Checks.assertSerializes;
import static io.tenwire.Corpus.hex;
import static io.tenwire.Corpus.unhex;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.foreign.Arena;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TensorTest {
  private static final Class<IllegalArgumentException> BAD = IllegalArgumentException.class;

  private static void assertHolds(
      DType dtype, String elements, Tensor array, Tensor copy, Tensor scalar) {
    for (Tensor tensor : new Tensor[] {array, copy, scalar}) {
      assertEquals(dtype, tensor.dtype());
      assertEquals(elements, hex(tensor.toByteArray()));
      assertArrayEquals(tensor == scalar ? new long[0] : new long[] {1}, tensor.shape());
    }
  }

  @Test
  void givesEachPrimitiveItsType() {
    float[] f = {1};
    double[] d = {1};
    int[] i = {-2};
    long[] l = {-2};
    short[] s = {-2};
    char[] c = {258};
    byte[] b = {-2};
    boolean[] z = {true};
    assertHolds(DType.FLOAT, "0000803f", Tensor.of(f), Tensor.copyOf(f), Tensor.scalar(f[0]));
    assertHolds(
        DType.DOUBLE, "000000000000f03f", Tensor.of(d), Tensor.copyOf(d), Tensor.scalar(d[0]));
    assertHolds(DType.INT32, "feffffff", Tensor.of(i), Tensor.copyOf(i), Tensor.scalar(i[0]));
    assertHolds(
        DType.INT64, "feffffffffffffff", Tensor.of(l), Tensor.copyOf(l), Tensor.scalar(l[0]));
    assertHolds(DType.INT16, "feff", Tensor.of(s), Tensor.copyOf(s), Tensor.scalar(s[0]));
    assertHolds(DType.UINT16, "0201", Tensor.of(c), Tensor.copyOf(c), Tensor.scalar(c[0]));
    assertHolds(DType.UINT8, "fe", Tensor.of(b), Tensor.copyOf(b), Tensor.scalar(b[0]));
    assertHolds(DType.BOOL, "01", Tensor.of(z), Tensor.copyOf(z), Tensor.scalar(z[0]));
    ByteBuffer half = ByteBuffer.wrap(unhex("3c00"));
    assertHolds(
        DType.HALF,
        "003c",
        Tensor.of(DType.HALF, half),
        Tensor.copyOf(DType.HALF, half),
        Tensor.scalar(DType.HALF, half));
  }

  @Test
  void storesTextAsUtf8() {
    assertSerializes(unhex("0807 1200 4205 00f09f9880"), Tensor.scalar("\0\uD83D\uDE00"));
    assertArrayEquals(
        new String[] {"a", ""},
        Tensor.parse(unhex("0807 1204 12020802 420161 4200")).toStringArray());
    assertFails(BAD, "unpaired surrogate", () -> Tensor.scalar("\uD83D"));
    assertFails(BAD, "value 0 is not UTF-8", () -> Tensor.scalar(unhex("ff")).toStringArray());
  }

  @Test
  void isRightOnBothSidesOfTheSizesThatTakeFewerNativeCalls() {
    for (int count = 1; count < 120; count++) {
      byte[][] strings = new byte[count][];
      int[] numbers = new int[count];
      StringBuilder stringFields = new StringBuilder();
      StringBuilder numberFields = new StringBuilder();
      for (int i = 0; i < count; i++) {
        numbers[i] = i;
        strings[i] = unhex(String.format("%02x", i).repeat(i % 23));
        stringFields.append(String.format("42%02x", i % 23)).append(Corpus.hex(strings[i]));
        numberFields.append(String.format("38%02x", i));
      }
      String shape = String.format("1204 120208%02x", count);
      assertSerializes(unhex("0807" + shape + stringFields), Tensor.of(strings));
      assertArrayEquals(strings, Tensor.parse(unhex("0807" + shape + stringFields)).toByteArrays());
      assertArrayEquals(numbers, Tensor.parse(unhex("0803" + shape + numberFields)).toIntArray());
    }
  }

  @Test
  void borrowsWithOfAndCopiesWithCopyOf() {
    float[] values = {1};
    byte[][] strings = {{1}};
    long[] shape = {1};
    Tensor borrowed = Tensor.of(values, shape);
    Tensor copied = Tensor.copyOf(values, shape);
    Tensor copiedStrings = Tensor.copyOf(strings);
    values[0] = 2;
    strings[0][0] = 2;
    shape[0] = 9;
    assertSerializes(unhex("0801 1204 12020801 2204 00000040"), borrowed);
    assertSerializes(unhex("0801 1204 12020801 2204 0000803f"), copied);
    assertSerializes(unhex("0807 1204 12020801 420101"), copiedStrings);
  }

  @Test
  void neitherMovesABufferNorFollowsItsMoves() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(12).putFloat(0).putFloat(1).flip().position(4);
    Tensor tensor = Tensor.of(DType.FLOAT, buffer);
    tensor.serialize();
    assertEquals(4, buffer.position());
    buffer.clear().order(LITTLE_ENDIAN);
    assertArrayEquals(new float[] {1}, tensor.toFloatArray());
  }

  @Test
  void streamsLargeDataFromEveryKindOfSource() {
    byte[] bytes = new byte[1_600_000];
    new Random(1).nextBytes(bytes);
    byte[] expected =
        ByteBuffer.allocate(14 + bytes.length)
            .put(unhex("0809 1206 120408c09a0c 2280d461"))
            .put(bytes)
            .array();
    long[] longs = new long[bytes.length / 8];
    ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).asLongBuffer().get(longs);
    assertSerializes(expected, Tensor.of(longs));
    for (ByteBuffer buffer : Checks.writable(bytes)) {
      assertSerializes(expected, Tensor.of(DType.INT64, buffer.order(LITTLE_ENDIAN)));
      ByteBuffer bigEndian = buffer.duplicate();
      bigEndian.asLongBuffer().put(longs);
      assertSerializes(expected, Tensor.of(DType.INT64, bigEndian));
    }
  }

  @Test
  void refusesAShapeThatDoesNotFit() {
    assertFails(BAD, "float32 [2, 4] has 8 elements", () -> Tensor.of(new float[6], 2, 4));
    assertFails(BAD, "does not match", () -> Tensor.of(new byte[2][0], 3));
    assertFails(BAD, "the data has 7 bytes", () -> Tensor.of(DType.FLOAT, ByteBuffer.allocate(7)));
    assertFails(BAD, "negative", () -> Tensor.of(new float[6], -2, -3));
    assertFails(BAD, "overflows", () -> Tensor.of(new float[0], 1L << 32, 1L << 32));
    assertFails(BAD, "more than 254", () -> Tensor.of(new float[0], new long[1000]));
  }

  @Test
  void refusesAnArrayOfAnotherType() {
    assertFails(BAD, "not made of 32-bit", () -> Tensor.of(DType.HALF, new int[1]));
    assertFails(BAD, "not from integers", () -> Tensor.of(DType.FLOAT, new int[1]));
    assertFails(BAD, "not INT32", () -> Tensor.of(DType.INT32, new float[1]));
    assertFails(BAD, "byte[][]", () -> Tensor.of(DType.STRING, new byte[1]));
    assertFails(NullPointerException.class, "string 1", () -> Tensor.of(new byte[][] {{}, null}));
    assertFails(
        IllegalStateException.class, "found Tensor(INT32 [])", Tensor.scalar(1)::toFloatArray);
    assertFails(IllegalStateException.class, "toByteArrays", Tensor.scalar("")::toByteArray);
  }

  @Test
  void refusesTwoGibibytes() {
    byte[][] strings = new byte[2048][];
    Arrays.fill(strings, new byte[1 << 20]);
    for (Tensor tensor : new Tensor[] {Tensor.of(new long[1 << 28]), Tensor.of(strings)}) {
      assertFails(BAD, "split it along the first axis", tensor::serialize);
      assertFails(BAD, "split it along the first axis", tensor::serializedSize);
    }
  }

  @Test
  void refusesATinyProtoThatClaimsEightBillionElements() {
    byte[] proto = unhex("0801 120f 120308d00f 120308d00f 120308d00f 2a04 0000803f");
    assertFails(BAD, "has 8000000000 elements", () -> Tensor.parse(proto));
  }

  @Test
  void appliesTheFillLimitItIsGiven() {
    ByteBuffer proto = ByteBuffer.wrap(unhex("0801 1204 12020803 2a04 0000803f"));
    assertFails(
        BAD, "limit of 7", () -> Tensor.parse(proto, ParseOptions.DEFAULT.withMaxFillBytes(7)));
    assertArrayEquals(
        new float[] {1, 1, 1},
        Tensor.parse(proto, ParseOptions.DEFAULT.withMaxFillBytes(8)).toFloatArray());
  }

  @Test
  void refusesResourcesAndVariants() {
    assertFails(BAD, "resource is not supported", () -> Tensor.parse(unhex("0814 1200")));
    assertFails(BAD, "variant is not supported", () -> Tensor.parse(unhex("0815 1200")));
  }

  @Test
  void leavesAnUnfitTargetUntouched() {
    Tensor tensor = Tensor.scalar(1f);
    for (ByteBuffer target : Checks.writable(new byte[9])) {
      assertThrows(BufferOverflowException.class, () -> tensor.serializeTo(target));
      assertEquals(ByteBuffer.allocate(9), target);
    }
    assertThrows(
        ReadOnlyBufferException.class,
        () -> tensor.serializeTo(ByteBuffer.allocateDirect(99).asReadOnlyBuffer()));
  }

  @Test
  void refusesMemoryOfAClosedArena() {
    Arena arena = Arena.ofConfined();
    ByteBuffer memory = arena.allocate(64L << 20).asByteBuffer();
    Example example = Example.builder().put("t", Tensor.of(DType.UINT8, memory)).build();
    arena.close();
    assertThrows(IllegalStateException.class, example::serialize);
    assertThrows(IllegalStateException.class, () -> Tensor.parse(memory));
    assertThrows(IllegalStateException.class, () -> Tensor.scalar(1).serializeTo(memory));
  }

  @Test
  void comparesBitForBit() {
    Tensor nan = Tensor.scalar(Float.NaN);
    assertEquals(nan, Tensor.parse(nan.serialize()));
    assertEquals(nan.hashCode(), nan.copy().hashCode());
    assertNotEquals(Tensor.scalar(0f), Tensor.scalar(-0f));
    assertNotEquals(nan, nan.reshape(1));
  }
}
