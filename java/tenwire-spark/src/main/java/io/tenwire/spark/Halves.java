package io.tenwire.spark;

/** Converts float16 and bfloat16 values to and from their bits. */
final class Halves {
  private static final int FLOAT16_FRACTION = 10;
  private static final int BFLOAT16_FRACTION = 7;
  private static final int SIGN = 0x8000;

  private Halves() {}

  static float toFloat(Element type, short bits) {
    return type == Element.BFLOAT16 ? Float.intBitsToFloat(bits << 16) : Float.float16ToFloat(bits);
  }

  /**
   * Rounds {@code value} to the nearest, ties to even; overflow gives infinity. {@link
   * Float#floatToFloat16} takes a float, so it would round a double twice.
   */
  static short toBits(Element type, double value) {
    int fraction = type == Element.BFLOAT16 ? BFLOAT16_FRACTION : FLOAT16_FRACTION;
    int infinity = 0x7fff >> fraction << fraction;
    int least = 1 - (infinity >> fraction >> 1); // The exponent of the smallest normal number.
    int sign = Double.doubleToRawLongBits(value) < 0 ? SIGN : 0;
    if (Double.isNaN(value)) {
      return (short) (infinity | 1 << (fraction - 1));
    }
    int exponent = Math.max(Math.getExponent(value), least);
    double units = Math.rint(Math.scalb(Math.abs(value), fraction - exponent));
    return (short) (sign | (int) Math.min(((exponent - least) << fraction) + units, infinity));
  }
}
