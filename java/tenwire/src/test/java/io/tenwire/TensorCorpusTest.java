package io.tenwire;

import static io.tenwire.Checks.assertSerializes;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TensorCorpusTest {
  static List<Corpus> tensors() throws IOException {
    return Corpus.load("tensors");
  }

  static List<Corpus> parse() throws IOException {
    return Corpus.load("parse");
  }

  @ParameterizedTest
  @MethodSource("tensors")
  void writesAndReadsAsTensorFlow(Corpus row) {
    DType dtype = row.dtype();
    long[] shape =
        row.text("shape").equals("-")
            ? new long[0]
            : Arrays.stream(row.text("shape").split(",")).mapToLong(Long::parseLong).toArray();
    byte[] input = row.bytes("input");
    byte[] expected = row.bytes("expected");

    List<Tensor> sources =
        dtype == DType.STRING ? List.of(Tensor.of(split(input))) : sources(dtype, input);
    for (Tensor source : sources) {
      assertSerializes(expected, source.reshape(shape));
      assertArrayEquals(expected, source.copy().reshape(shape).serialize());
      assertArrayEquals(expected, throughArray(source).reshape(shape).serialize());
    }
    for (ByteBuffer proto : Checks.buffers(expected)) {
      Tensor parsed = Tensor.parse(proto);
      assertEquals(dtype, parsed.dtype());
      assertArrayEquals(shape, parsed.shape());
      if (dtype == DType.STRING) {
        assertArrayEquals(split(input), parsed.toByteArrays());
      } else {
        assertArrayEquals(input, parsed.toByteArray());
        assertEquals(ByteBuffer.wrap(input), parsed.asByteBuffer());
      }
      assertArrayEquals(expected, throughArray(parsed).reshape(shape).serialize());
    }
  }

  @ParameterizedTest
  @MethodSource("parse")
  void parsesWithTensorFlowsVerdictAndValue(Corpus row) {
    if (row.text("verdict").equals("error")) {
      assertThrows(
          IllegalArgumentException.class, () -> Tensor.parse(row.bytes("input"), row.dtype()));
    } else {
      assertSerializes(row.bytes("canonical"), Tensor.parse(row.bytes("input"), row.dtype()));
    }
  }

  /** The same elements in an array, and in every kind of buffer in both byte orders. */
  private static List<Tensor> sources(DType dtype, byte[] littleEndian) {
    int width = dtype.elementSize() / (dtype.name().startsWith("COMPLEX") ? 2 : 1);
    byte[] bigEndian = new byte[littleEndian.length];
    for (int i = 0; i < bigEndian.length; i++) {
      bigEndian[i] = littleEndian[i ^ (width - 1)];
    }
    List<Tensor> tensors = new ArrayList<>(List.of(Tensor.of(dtype, littleEndian)));
    List<ByteBuffer> buffers = new ArrayList<>();
    Checks.buffers(littleEndian).forEach(buffer -> buffers.add(buffer.order(LITTLE_ENDIAN)));
    Checks.buffers(bigEndian).forEach(buffer -> buffers.add(buffer.order(BIG_ENDIAN)));
    for (ByteBuffer buffer : buffers) {
      tensors.add(Tensor.of(dtype, buffer));
      if (dtype == DType.FLOAT) {
        tensors.add(Tensor.of(buffer.asFloatBuffer()));
      } else if (dtype == DType.DOUBLE) {
        tensors.add(Tensor.of(buffer.asDoubleBuffer()));
      } else if (dtype == DType.INT16) {
        tensors.add(Tensor.of(buffer.asShortBuffer()));
      } else if (dtype == DType.INT32) {
        tensors.add(Tensor.of(buffer.asIntBuffer()));
      } else if (dtype == DType.INT64) {
        tensors.add(Tensor.of(buffer.asLongBuffer()));
      }
    }
    return tensors;
  }

  /** Copies the elements out to the primitive array of their type, and makes a tensor of that. */
  private static Tensor throughArray(Tensor tensor) {
    DType dtype = tensor.dtype();
    return switch (dtype) {
      case STRING -> Tensor.of(tensor.toByteArrays());
      case BOOL -> Tensor.of(tensor.toBooleanArray());
      case FLOAT, COMPLEX64 -> Tensor.of(dtype, tensor.toFloatArray());
      case DOUBLE, COMPLEX128 -> Tensor.of(dtype, tensor.toDoubleArray());
      default ->
          switch (dtype.elementSize()) {
            case 2 -> Tensor.of(dtype, tensor.toShortArray());
            case 4 -> Tensor.of(dtype, tensor.toIntArray());
            case 8 -> Tensor.of(dtype, tensor.toLongArray());
            default -> Tensor.of(dtype, tensor.toByteArray());
          };
    };
  }

  private static byte[][] split(byte[] input) {
    List<byte[]> strings = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(input).order(LITTLE_ENDIAN); rest.hasRemaining(); ) {
      byte[] string = new byte[rest.getInt()];
      rest.get(string);
      strings.add(string);
    }
    return strings.toArray(new byte[0][]);
  }
}
