package io.tenwire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;

/**
 * A type, a shape and elements. Serializes to the bytes of {@code tf.io.serialize_tensor}.
 *
 * <pre>{@code
 * byte[] proto = Tensor.of(floats, 512, 512, 512).serialize();
 * float[] back = Tensor.parse(proto).toFloatArray();
 * }</pre>
 *
 * <p>A tensor has no native state and nothing to close. The {@code of} factories <b>borrow</b>: the
 * elements are read when the tensor is serialized or written, so one array can be filled again for
 * each record. A buffer is read from its position to its limit, and is never moved. The {@code
 * copyOf} factories and {@link #copy} copy. A tensor is safe to share between threads while its
 * elements do not change.
 *
 * <p>The factories throw {@link IllegalArgumentException} if the shape does not match the data or a
 * proto is malformed.
 */
public final class Tensor extends Message {
  private final DType dtype;
  private final long[] shape;
  private final Numbers numbers; // Null for strings.
  private final ByteStrings strings; // Null for numbers.

  // What the native library says precedes the elements when serialized, if headerLength is not 0.
  private final byte[] header;
  private final int headerLength;

  /** Takes parts that the native library has parsed. */
  private Tensor(DType dtype, long[] shape, Numbers numbers, ByteStrings strings) {
    this(dtype, shape, numbers, strings, null, 0);
  }

  private Tensor(
      DType dtype, long[] shape, Numbers numbers, ByteStrings strings, byte[] header, int length) {
    this.dtype = dtype;
    this.shape = shape;
    this.numbers = numbers;
    this.strings = strings;
    this.header = header;
    this.headerLength = length;
  }

  /**
   * Borrows an array as {@link DType#FLOAT} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(float[] values, long... shape) {
    return ofNumbers(DType.FLOAT, Numbers.of(FloatBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as {@link DType#DOUBLE} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(double[] values, long... shape) {
    return ofNumbers(DType.DOUBLE, Numbers.of(DoubleBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as {@link DType#INT32} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(int[] values, long... shape) {
    return ofNumbers(DType.INT32, Numbers.of(IntBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as {@link DType#INT64} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(long[] values, long... shape) {
    return ofNumbers(DType.INT64, Numbers.of(LongBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as {@link DType#INT16} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(short[] values, long... shape) {
    return ofNumbers(DType.INT16, Numbers.of(ShortBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as {@link DType#UINT16} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(char[] values, long... shape) {
    return ofNumbers(DType.UINT16, Numbers.of(values), shape);
  }

  /**
   * Borrows an array as {@link DType#UINT8} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(byte[] values, long... shape) {
    return ofNumbers(DType.UINT8, Numbers.of(values), shape);
  }

  /**
   * Borrows an array as {@link DType#BOOL} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(boolean[] values, long... shape) {
    return ofNumbers(DType.BOOL, Numbers.of(values), shape);
  }

  /**
   * Borrows byte strings as {@link DType#STRING} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(byte[][] values, long... shape) {
    return checked(
        DType.STRING,
        shape.length == 0 ? new long[] {values.length} : shape.clone(),
        null,
        ByteStrings.of(values));
  }

  /**
   * Copies text as {@link DType#STRING} elements, in UTF-8.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(String[] values, long... shape) {
    return of(Utf8.encode(values), shape);
  }

  /**
   * Borrows what remains in a buffer as {@link DType#FLOAT} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(FloatBuffer values, long... shape) {
    return ofNumbers(DType.FLOAT, Numbers.of(values), shape);
  }

  /**
   * Borrows what remains in a buffer as {@link DType#DOUBLE} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(DoubleBuffer values, long... shape) {
    return ofNumbers(DType.DOUBLE, Numbers.of(values), shape);
  }

  /**
   * Borrows what remains in a buffer as {@link DType#INT32} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(IntBuffer values, long... shape) {
    return ofNumbers(DType.INT32, Numbers.of(values), shape);
  }

  /**
   * Borrows what remains in a buffer as {@link DType#INT64} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(LongBuffer values, long... shape) {
    return ofNumbers(DType.INT64, Numbers.of(values), shape);
  }

  /**
   * Borrows what remains in a buffer as {@link DType#INT16} elements.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(ShortBuffer values, long... shape) {
    return ofNumbers(DType.INT16, Numbers.of(values), shape);
  }

  /**
   * Borrows what remains in a heap or direct buffer, <b>in the buffer's byte order</b>. Java's
   * default order is big-endian, so call {@code order(LITTLE_ENDIAN)} on bytes from elsewhere.
   *
   * @param dtype any type but {@link DType#STRING}
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(DType dtype, ByteBuffer values, long... shape) {
    return ofNumbers(dtype, Numbers.of(values, dtype.componentSize()), shape);
  }

  /**
   * Borrows little-endian bytes as elements of the given type.
   *
   * @param dtype any type but {@link DType#STRING}
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(DType dtype, byte[] values, long... shape) {
    return ofNumbers(dtype, Numbers.of(values), shape);
  }

  /**
   * Borrows an array as the bits of elements of the given type.
   *
   * @param dtype a 16-bit type, such as {@link DType#HALF}
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(DType dtype, short[] values, long... shape) {
    return ofBits(dtype, Numbers.of(ShortBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as the bits of elements of the given type.
   *
   * @param dtype a 32-bit integer type, such as {@link DType#UINT32}
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(DType dtype, int[] values, long... shape) {
    return ofBits(notFloat(dtype), Numbers.of(IntBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as the bits of elements of the given type.
   *
   * @param dtype a 64-bit integer type, such as {@link DType#UINT64}
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(DType dtype, long[] values, long... shape) {
    return ofBits(notFloat(dtype), Numbers.of(LongBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as real or complex elements.
   *
   * @param dtype {@link DType#FLOAT}, or {@link DType#COMPLEX64} for pairs of a real and an
   *     imaginary part
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(DType dtype, float[] values, long... shape) {
    return ofBits(
        either(dtype, DType.FLOAT, DType.COMPLEX64), Numbers.of(FloatBuffer.wrap(values)), shape);
  }

  /**
   * Borrows an array as real or complex elements.
   *
   * @param dtype {@link DType#DOUBLE}, or {@link DType#COMPLEX128} for pairs of a real and an
   *     imaginary part
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor of(DType dtype, double[] values, long... shape) {
    return ofBits(
        either(dtype, DType.DOUBLE, DType.COMPLEX128),
        Numbers.of(DoubleBuffer.wrap(values)),
        shape);
  }

  /**
   * Like {@link #of(float[], long...)}, but copies the array.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(float[] values, long... shape) {
    return of(values.clone(), shape);
  }

  /**
   * Like {@link #of(double[], long...)}, but copies the array.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(double[] values, long... shape) {
    return of(values.clone(), shape);
  }

  /**
   * Like {@link #of(int[], long...)}, but copies the array.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(int[] values, long... shape) {
    return of(values.clone(), shape);
  }

  /**
   * Like {@link #of(long[], long...)}, but copies the array.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(long[] values, long... shape) {
    return of(values.clone(), shape);
  }

  /**
   * Like {@link #of(short[], long...)}, but copies the array.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(short[] values, long... shape) {
    return of(values.clone(), shape);
  }

  /**
   * Like {@link #of(char[], long...)}, but copies the array.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(char[] values, long... shape) {
    return of(values.clone(), shape);
  }

  /**
   * Like {@link #of(byte[], long...)}, but copies the array.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(byte[] values, long... shape) {
    return of(values.clone(), shape);
  }

  /**
   * Like {@link #of(boolean[], long...)}, but copies the array.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(boolean[] values, long... shape) {
    return of(values.clone(), shape);
  }

  /**
   * Like {@link #of(byte[][], long...)}, but copies the strings.
   *
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(byte[][] values, long... shape) {
    return of(values, shape).copy();
  }

  /**
   * Like {@link #of(DType, ByteBuffer, long...)}, but copies the bytes.
   *
   * @param dtype any type but {@link DType#STRING}
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(DType dtype, ByteBuffer values, long... shape) {
    return of(dtype, values, shape).copy();
  }

  /**
   * Like {@link #of(DType, byte[], long...)}, but copies the bytes.
   *
   * @param dtype any type but {@link DType#STRING}
   * @param values the elements, row-major
   * @param shape the dimensions; none for one dimension of the data's length
   * @return the tensor
   */
  public static Tensor copyOf(DType dtype, byte[] values, long... shape) {
    return of(dtype, values, shape).copy();
  }

  /**
   * Makes a {@link DType#FLOAT} tensor of rank 0.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(float value) {
    return of(new float[] {value}).reshape();
  }

  /**
   * Makes a {@link DType#DOUBLE} tensor of rank 0.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(double value) {
    return of(new double[] {value}).reshape();
  }

  /**
   * Makes a {@link DType#INT32} tensor of rank 0.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(int value) {
    return of(new int[] {value}).reshape();
  }

  /**
   * Makes a {@link DType#INT64} tensor of rank 0.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(long value) {
    return of(new long[] {value}).reshape();
  }

  /**
   * Makes a {@link DType#INT16} tensor of rank 0.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(short value) {
    return of(new short[] {value}).reshape();
  }

  /**
   * Makes a {@link DType#UINT16} tensor of rank 0.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(char value) {
    return of(new char[] {value}).reshape();
  }

  /**
   * Makes a {@link DType#UINT8} tensor of rank 0.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(byte value) {
    return of(new byte[] {value}).reshape();
  }

  /**
   * Makes a {@link DType#BOOL} tensor of rank 0.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(boolean value) {
    return of(new boolean[] {value}).reshape();
  }

  /**
   * Makes a {@link DType#STRING} tensor of rank 0, which borrows the bytes.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(byte[] value) {
    return of(new byte[][] {value}).reshape();
  }

  /**
   * Makes a {@link DType#STRING} tensor of rank 0, in UTF-8.
   *
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(String value) {
    return scalar(Utf8.encode(value));
  }

  /**
   * Makes a tensor of rank 0 of any type, as {@link #of(DType, ByteBuffer, long...)} does.
   *
   * @param dtype any type but {@link DType#STRING}
   * @param value the element
   * @return the tensor
   */
  public static Tensor scalar(DType dtype, ByteBuffer value) {
    return of(dtype, value).reshape();
  }

  /**
   * Parses a TensorProto: all that {@code tf.io.parse_tensor} accepts, except resources and
   * variants. The tensor may borrow {@code proto}.
   *
   * @param proto the serialized tensor
   * @return the tensor
   */
  public static Tensor parse(byte[] proto) {
    return parse(ByteBuffer.wrap(proto), ParseOptions.DEFAULT);
  }

  /**
   * Like {@link #parse(byte[])}, and refuses any other type.
   *
   * @param proto the serialized tensor
   * @param dtype the expected type
   * @return the tensor
   */
  public static Tensor parse(byte[] proto, DType dtype) {
    return parse(ByteBuffer.wrap(proto), ParseOptions.DEFAULT.withDType(dtype));
  }

  /**
   * Like {@link #parse(byte[])}, for what remains in a buffer.
   *
   * @param proto the serialized tensor
   * @return the tensor
   */
  public static Tensor parse(ByteBuffer proto) {
    return parse(proto, ParseOptions.DEFAULT);
  }

  /**
   * Like {@link #parse(ByteBuffer)}, with options.
   *
   * @param proto the serialized tensor
   * @param options the expected type, and limits
   * @return the tensor
   */
  public static Tensor parse(ByteBuffer proto, ParseOptions options) {
    Input in = new Input(proto);
    byte[] words =
        Native.parseTensor(
            in.array,
            in.bytes,
            in.offset,
            in.bytes.limit(),
            options.dtypeNumber,
            options.maxFillBytes,
            new byte[Native.SMALL_REPLY]);
    Reply reply = new Reply(words);
    DType dtype = DType.of(reply.count());
    ByteBuffer source = reply.flag() ? ByteBuffer.wrap(words) : in.bytes;
    long[] shape = reply.longs();
    long[] slices = reply.longs();
    return dtype == DType.STRING
        ? new Tensor(dtype, shape, null, ByteStrings.of(source, slices, 0, slices.length))
        : new Tensor(dtype, shape, Numbers.ofSlice(source, slices[0]), null);
  }

  /**
   * Returns the type of the elements.
   *
   * @return the type
   */
  public DType dtype() {
    return dtype;
  }

  /**
   * Returns the dimensions.
   *
   * @return a new array; empty for a scalar
   */
  public long[] shape() {
    return shape.clone();
  }

  /**
   * Returns the number of elements.
   *
   * @return the product of the dimensions
   */
  public long numElements() {
    return strings != null ? strings.count() : numbers.size() / dtype.elementSize();
  }

  /**
   * Gives the same elements another shape, without a copy.
   *
   * @param shape the dimensions; none for rank 0
   * @return the tensor
   */
  public Tensor reshape(long... shape) {
    return checked(dtype, shape.clone(), numbers, strings);
  }

  /**
   * Copies the elements.
   *
   * @return an equal tensor that borrows nothing
   */
  public Tensor copy() {
    return strings != null
        ? checked(dtype, shape, null, ByteStrings.of(strings.toArrays()))
        : checked(dtype, shape, Numbers.of(numbers.toBytes()), null);
  }

  /**
   * Copies the elements of a tensor of FLOAT or COMPLEX64; a complex element takes two.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for any other type
   */
  public float[] toFloatArray() {
    require(DType.FLOAT, DType.COMPLEX64);
    return numbers.toFloats();
  }

  /**
   * Copies the elements of a tensor of DOUBLE or COMPLEX128; a complex element takes two.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for any other type
   */
  public double[] toDoubleArray() {
    require(DType.DOUBLE, DType.COMPLEX128);
    return numbers.toDoubles();
  }

  /**
   * Copies the elements of a tensor of INT32, UINT32 or QINT32.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for any other type
   */
  public int[] toIntArray() {
    require(DType.INT32, DType.UINT32, DType.QINT32);
    return numbers.toInts();
  }

  /**
   * Copies the elements of a tensor of INT64 or UINT64.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for any other type
   */
  public long[] toLongArray() {
    require(DType.INT64, DType.UINT64);
    return numbers.toLongs();
  }

  /**
   * Copies the elements of a tensor of INT16, UINT16, QINT16, QUINT16, HALF or BFLOAT16, as their
   * bits.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for any other type
   */
  public short[] toShortArray() {
    require(DType.INT16, DType.UINT16, DType.QINT16, DType.QUINT16, DType.HALF, DType.BFLOAT16);
    return numbers.toShorts();
  }

  /**
   * Copies the elements of a tensor of BOOL.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for any other type
   */
  public boolean[] toBooleanArray() {
    require(DType.BOOL);
    return numbers.toBooleans();
  }

  /**
   * Copies the elements of any type but STRING as little-endian bytes.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for strings
   */
  public byte[] toByteArray() {
    return numbers().toBytes();
  }

  /**
   * Returns the elements of any type but STRING. Those of a parsed tensor are not copied.
   *
   * @return a read-only, little-endian buffer
   * @throws IllegalStateException for strings
   */
  public ByteBuffer asByteBuffer() {
    return numbers().asBytes().asReadOnlyBuffer().order(LITTLE_ENDIAN);
  }

  /**
   * Copies the elements of a tensor of STRING.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for any other type
   */
  public byte[][] toByteArrays() {
    require(DType.STRING);
    return strings.toArrays();
  }

  /**
   * Decodes the elements of a tensor of STRING as UTF-8.
   *
   * @return the elements, row-major
   * @throws IllegalStateException for any other type
   * @throws IllegalArgumentException if an element is not UTF-8
   */
  public String[] toStringArray() {
    require(DType.STRING);
    return Utf8.decode(strings, toString());
  }

  @Override
  public byte[] serialize() {
    if (headerLength == 0) {
      return super.serialize();
    }
    if (strings != null) {
      byte[] joined = StringPrefixes.join(header, headerLength, strings);
      return joined != null ? joined : super.serialize();
    }
    int size = (int) numbers.size();
    byte[] proto = new byte[headerLength + size];
    System.arraycopy(header, 0, proto, 0, headerLength);
    numbers.copyTo(0, ByteBuffer.wrap(proto, headerLength, size));
    return proto;
  }

  /**
   * Describes the tensor without its elements.
   *
   * @return such as {@code Tensor(FLOAT [2, 3])}
   */
  @Override
  public String toString() {
    return "Tensor(" + dtype + " " + Arrays.toString(shape) + ")";
  }

  @Override
  void record(Tape tape) {
    describe(tape.word(Tape.TENSOR));
  }

  @Override
  void recordForFile(Tape tape) {
    // The header is at hand, so a small tensor spares the native library making it again.
    if (headerLength == 0 || strings != null || !tape.rawIfSmall(header, headerLength, numbers)) {
      record(tape);
    }
  }

  /** The values of a decoded column: a long[], a float[] or bytes, which are known to fit. */
  static Tensor ofDecoded(DType dtype, long[] shape, Object array, long[] stringOffsets) {
    if (stringOffsets != null) {
      return new Tensor(dtype, shape, null, new ByteStrings.Packed((byte[]) array, stringOffsets));
    }
    Numbers numbers =
        array instanceof long[] longs
            ? Numbers.of(LongBuffer.wrap(longs))
            : array instanceof float[] floats
                ? Numbers.of(FloatBuffer.wrap(floats))
                : Numbers.of((byte[]) array);
    return new Tensor(dtype, shape, numbers, null);
  }

  ByteStrings.Packed packedStrings() {
    require(DType.STRING);
    return strings.pack();
  }

  /** The array that holds exactly the numbers, or null. */
  Object array() {
    return numbers == null ? null : numbers.array();
  }

  /** A view of {@code count} slices of the first axis, under a shape that must fit them. */
  Tensor slice(long first, long count, long[] newShape) {
    if (first < 0 || count < 0 || first + count > shape[0]) {
      throw new IndexOutOfBoundsException(this + " does not have " + count + " rows from " + first);
    }
    long each = shape[0] == 0 ? 0 : numElements() / shape[0];
    long bytes = each * dtype.elementSize();
    return strings != null
        ? new Tensor(
            dtype, newShape, null, strings.range((int) (first * each), (int) (count * each)))
        : new Tensor(dtype, newShape, numbers.slice(first * bytes, count * bytes), null);
  }

  /** Roughly the bytes that the elements take. */
  long memory() {
    long bytes = strings == null ? numbers.size() : 0;
    for (int i = 0; strings != null && i < strings.count(); i++) {
      bytes += Long.BYTES + strings.size(i);
    }
    return bytes;
  }

  void describe(Tape tape) {
    tape.word(dtype.number()).word(shape.length);
    for (long size : shape) {
      tape.word(size);
    }
    if (strings != null) {
      tape.strings(strings);
    } else {
      tape.numbers(numbers);
    }
  }

  private static Tensor ofNumbers(DType dtype, Numbers numbers, long[] shape) {
    if (dtype == DType.STRING) {
      throw new IllegalArgumentException("a STRING tensor is made from byte[][] or String[]");
    }
    long[] dimensions =
        shape.length == 0 ? new long[] {numbers.size() / dtype.elementSize()} : shape.clone();
    return checked(dtype, dimensions, numbers, null);
  }

  private static Tensor ofBits(DType dtype, Numbers numbers, long[] shape) {
    if (dtype.componentSize() != numbers.width()) {
      throw new IllegalArgumentException(
          dtype + " is not made of " + numbers.width() * Byte.SIZE + "-bit numbers");
    }
    return ofNumbers(dtype, numbers, shape);
  }

  /** Whoever passes integers for these types expects a conversion, not their bits. */
  private static DType notFloat(DType dtype) {
    if (dtype == DType.FLOAT
        || dtype == DType.DOUBLE
        || dtype == DType.COMPLEX64
        || dtype == DType.COMPLEX128) {
      throw new IllegalArgumentException(
          dtype + " is made from a float[] or a double[], not from integers");
    }
    return dtype;
  }

  private static DType either(DType dtype, DType real, DType complex) {
    if (dtype != real && dtype != complex) {
      throw new IllegalArgumentException(
          "this array holds " + real + " or " + complex + " elements, not " + dtype);
    }
    return dtype;
  }

  private static Tensor checked(DType dtype, long[] shape, Numbers numbers, ByteStrings strings) {
    long size = strings != null ? strings.count() : numbers.size();
    byte[] header = new byte[12 * (Math.min(shape.length, 255) + 1)]; // Room for the longest.
    int length = Native.tensorHeader(dtype.number(), size, shape, header);
    // Raw bytes may hold bools other than 0 and 1, which only the native encoder normalizes.
    boolean needsEncoder = dtype == DType.BOOL && !numbers.isBooleanArray();
    return new Tensor(dtype, shape, numbers, strings, header, needsEncoder ? 0 : length);
  }

  private Numbers numbers() {
    if (numbers == null) {
      throw new IllegalStateException(this + " has no raw bytes; use toByteArrays()");
    }
    return numbers;
  }

  private void require(DType... accepted) {
    for (DType candidate : accepted) {
      if (candidate == dtype) {
        return;
      }
    }
    throw new IllegalStateException(
        "expected a tensor of " + Arrays.toString(accepted) + ", but found " + this);
  }
}
