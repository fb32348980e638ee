package io.tenwire;

/** How to parse a tensor. Immutable. */
public final class ParseOptions {
  /** Any type, and a fill limit of 1 GiB. */
  public static final ParseOptions DEFAULT = new ParseOptions(0, -1);

  // As Native.parseTensor takes them.
  final int dtypeNumber;
  final long maxFillBytes;

  private ParseOptions(int dtypeNumber, long maxFillBytes) {
    this.dtypeNumber = dtypeNumber;
    this.maxFillBytes = maxFillBytes;
  }

  /**
   * Makes any other type an error.
   *
   * @param dtype the expected type
   * @return the changed options
   */
  public ParseOptions withDType(DType dtype) {
    return new ParseOptions(dtype.number(), maxFillBytes);
  }

  /**
   * Sets the fill limit. A proto may spell out fewer values than its shape holds; the rest repeat
   * the last one or are zero. The limit is on the bytes made up that way, since a dozen bytes can
   * ask for terabytes.
   *
   * @param bytes the limit, 0 or more
   * @return the changed options
   */
  public ParseOptions withMaxFillBytes(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("the fill limit is negative: " + bytes);
    }
    return new ParseOptions(dtypeNumber, bytes);
  }

  /** Applies the expected type to a tensor that needs no parsing. */
  Tensor check(Tensor tensor) {
    if (dtypeNumber != 0 && dtypeNumber != tensor.dtype().number()) {
      throw new IllegalArgumentException(
          "expected a tensor of " + DType.of(dtypeNumber) + ", but found " + tensor);
    }
    return tensor;
  }
}
