package io.tenwire.spark;

import io.tenwire.DType;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;

/** The dtypes that Spark has a type for, as the elements of lists and tensors. */
enum Element {
  BOOL(DType.BOOL, DataTypes.BooleanType, 0, 1),
  INT8(DType.INT8, DataTypes.ByteType, Byte.MIN_VALUE, Byte.MAX_VALUE),
  INT16(DType.INT16, DataTypes.ShortType, Short.MIN_VALUE, Short.MAX_VALUE),
  INT32(DType.INT32, DataTypes.IntegerType, Integer.MIN_VALUE, Integer.MAX_VALUE),
  INT64(DType.INT64, DataTypes.LongType, Long.MIN_VALUE, Long.MAX_VALUE),
  UINT8(DType.UINT8, DataTypes.ShortType, 0, 0xff),
  UINT16(DType.UINT16, DataTypes.IntegerType, 0, 0xffff),
  UINT32(DType.UINT32, DataTypes.LongType, 0, 0xffffffffL),
  UINT64(DType.UINT64, DataTypes.LongType, 0, Long.MAX_VALUE),
  FLOAT32(DType.FLOAT, DataTypes.FloatType, 0, 0),
  FLOAT64(DType.DOUBLE, DataTypes.DoubleType, 0, 0),
  FLOAT16(DType.HALF, DataTypes.FloatType, 0, 0),
  BFLOAT16(DType.BFLOAT16, DataTypes.FloatType, 0, 0),
  STRING(DType.STRING, DataTypes.BinaryType, 0, 0);

  final DType dtype;
  final DataType sparkType;

  // Of integers, as far as a long goes.
  final long min;
  final long max;

  Element(DType dtype, DataType sparkType, long min, long max) {
    this.dtype = dtype;
    this.sparkType = sparkType;
    this.min = min;
    this.max = max;
  }

  static Optional<Element> of(DType dtype) {
    return Arrays.stream(values()).filter(element -> element.dtype == dtype).findFirst();
  }

  /** The one that holds a scalar of Spark, or null. */
  static Element of(DataType type) {
    return switch (type) {
      case LongType _ -> INT64;
      case IntegerType _ -> INT32;
      case ShortType _ -> INT16;
      case ByteType _ -> INT8;
      case BooleanType _ -> BOOL;
      case FloatType _ -> FLOAT32;
      case DoubleType _, DecimalType _ -> FLOAT64;
      case StringType _, BinaryType _ -> STRING;
      default -> null;
    };
  }

  boolean isInteger() {
    return max != 0;
  }

  /** The element of the list that these go into. Only those that share it convert. */
  Element list() {
    return isInteger() ? INT64 : this == STRING ? STRING : FLOAT32;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
