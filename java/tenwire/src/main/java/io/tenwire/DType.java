package io.tenwire;

/**
 * The type of a tensor's elements, named as in TensorFlow's {@code DataType}. Resource and variant
 * are missing: they describe objects inside a running TensorFlow, not data.
 */
public enum DType {
  /** 32-bit floating point. */
  FLOAT(1),
  /** 64-bit floating point. */
  DOUBLE(2),
  /** Signed 32-bit integer. */
  INT32(3),
  /** Unsigned 8-bit integer. */
  UINT8(4),
  /** Signed 16-bit integer. */
  INT16(5),
  /** Signed 8-bit integer. */
  INT8(6),
  /** Byte string of any length. */
  STRING(7),
  /** Two floats: real, then imaginary. */
  COMPLEX64(8),
  /** Signed 64-bit integer. */
  INT64(9),
  /** One byte, 0 or 1. */
  BOOL(10),
  /** Quantized signed 8-bit integer. */
  QINT8(11),
  /** Quantized unsigned 8-bit integer. */
  QUINT8(12),
  /** Quantized signed 32-bit integer. */
  QINT32(13),
  /** The upper 16 bits of a float. */
  BFLOAT16(14),
  /** Quantized signed 16-bit integer. */
  QINT16(15),
  /** Quantized unsigned 16-bit integer. */
  QUINT16(16),
  /** Unsigned 16-bit integer. */
  UINT16(17),
  /** Two doubles: real, then imaginary. */
  COMPLEX128(18),
  /** IEEE 16-bit floating point. */
  HALF(19),
  /** Unsigned 32-bit integer. */
  UINT32(22),
  /** Unsigned 64-bit integer. */
  UINT64(23),
  /** 8-bit floating point with 5 exponent bits. */
  FLOAT8_E5M2(24),
  /** 8-bit floating point with 4 exponent bits and no infinities. */
  FLOAT8_E4M3FN(25),
  /** 8-bit floating point with 4 exponent bits, no infinities and no negative zero. */
  FLOAT8_E4M3FNUZ(26),
  /** Like {@link #FLOAT8_E4M3FNUZ}, with an exponent bias of 11. */
  FLOAT8_E4M3B11FNUZ(27),
  /** 8-bit floating point with 5 exponent bits, no infinities and no negative zero. */
  FLOAT8_E5M2FNUZ(28),
  /** Signed 4-bit integer, in the low half of a byte of its own. */
  INT4(29),
  /** Unsigned 4-bit integer, in the low half of a byte of its own. */
  UINT4(30),
  /** Signed 2-bit integer, one per byte, in the low two bits. */
  INT2(31),
  /** Unsigned 2-bit integer, one per byte, in the low two bits. */
  UINT2(32),
  /** Finite 4-bit floating point with 2 exponent bits, one per byte, in the low four bits. */
  FLOAT4_E2M1FN(33);

  private static final DType[] BY_NUMBER = new DType[FLOAT4_E2M1FN.number + 1];

  static {
    for (DType dtype : values()) {
      BY_NUMBER[dtype.number] = dtype;
    }
  }

  private final int number;
  private final int elementSize;
  private final int componentSize;

  DType(int number) {
    this.number = number;
    this.elementSize = Native.elementSize(number);
    this.componentSize = Native.componentSize(number);
  }

  /**
   * Returns the number of this type in TensorFlow's {@code DataType}.
   *
   * @return the number, such as 1 for {@link #FLOAT}
   */
  public int number() {
    return number;
  }

  /**
   * Returns the size of one element.
   *
   * @return the size in bytes; 0 for {@link #STRING}
   */
  public int elementSize() {
    return elementSize;
  }

  /** The size of one number, the unit that has a byte order: half a complex element. */
  int componentSize() {
    return componentSize;
  }

  /** The type with a number that the native library gave. */
  static DType of(int number) {
    return BY_NUMBER[number];
  }
}
