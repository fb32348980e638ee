package io.tenwire.benchmarks;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.Int64List;
import org.tensorflow.proto.TensorProto;
import scala.reflect.ClassTag;

/**
 * Spark jobs with protobuf-java for each partition. They use the public {@code Row}, or else
 * Spark's internal rows, as only a connector would. An array of floats is a tensor, and a binary
 * column the whole record.
 */
final class SparkProtobuf {
  private static final Configuration CONFIGURATION = new Configuration();

  private SparkProtobuf() {}

  static void write(Dataset<Row> frame, String folder, boolean internal) {
    StructField[] fields = frame.schema().fields();
    JavaRDD<?> all = internal ? frame.queryExecution().toRdd().toJavaRDD() : frame.javaRDD();
    all.foreachPartition(rows -> {
      try (OutputStream out = create(folder)) {
        while (rows.hasNext()) {
          for (ByteBuffer piece : Protobuf.frame(encode(fields, rows.next()))) {
            out.write(piece.array());
          }
        }
      }
    });
  }

  static Dataset<Row> read(SparkSession spark, StructType schema, String folder, boolean internal) {
    File[] listed = new File(folder).listFiles((_, name) -> name.startsWith("part-"));
    List<File> files = listed == null ? List.of(new File(folder)) : List.of(listed);
    StructField[] fields = schema.fields();
    JavaRDD<File> parts =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(new ArrayList<>(files), Math.min(files.size(), 8));
    if (!internal) {
      return spark.createDataFrame(
          parts.flatMap(file -> rowsOf(fields, file, false, RowFactory::create)), schema);
    }
    JavaRDD<InternalRow> rows =
        parts.flatMap(file -> rowsOf(fields, file, true, GenericInternalRow::new));
    return ((org.apache.spark.sql.classic.SparkSession) spark)
        .internalCreateDataFrame(rows.rdd(), schema, false);
  }

  /** Without Hadoop's checksums, like Tenwire. */
  static FileSystem files() throws IOException {
    return FileSystem.getLocal(CONFIGURATION).getRawFileSystem();
  }

  static OutputStream create(String folder) throws IOException {
    return files()
        .create(new Path(folder, "part-" + TaskContext.getPartitionId()), true, 256 << 10);
  }

  private static <T> Iterator<T> rowsOf(
      StructField[] fields, File file, boolean internal, Function<Object[], T> toRow)
      throws IOException {
    DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(
                files().open(new Path(file.getPath())), (int) Math.min(file.length(), 256 << 10)));
    long[] left = {file.length()};
    return Stream.generate(
            () -> {
              try {
                if (left[0] == 0) {
                  in.close();
                  return null;
                }
                byte[] record = Protobuf.read(in);
                left[0] -= record.length + 16;
                return toRow.apply(decode(fields, record, internal));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .takeWhile(Objects::nonNull)
        .iterator();
  }

  private static byte[] encode(StructField[] fields, Object either) {
    InternalRow own = either instanceof InternalRow internal ? internal : null;
    Row row = own == null ? (Row) either : null;
    if (fields[0].dataType() instanceof BinaryType) {
      return own.getBinary(0);
    }
    Features.Builder features = Features.newBuilder();
    for (int i = 0; i < fields.length; i++) {
      DataType type = fields[i].dataType();
      Feature.Builder feature = Feature.newBuilder();
      if (type instanceof LongType) {
        feature.getInt64ListBuilder().addValue(own != null ? own.getLong(i) : row.getLong(i));
      } else if (type instanceof FloatType) {
        feature.getFloatListBuilder().addValue(own != null ? own.getFloat(i) : row.getFloat(i));
      } else if (type instanceof StringType) {
        ByteString text =
            own != null
                ? UnsafeByteOperations.unsafeWrap(own.getUTF8String(i).getBytes())
                : ByteString.copyFromUtf8(row.getString(i));
        feature.getBytesListBuilder().addValue(text);
      } else if (((ArrayType) type).elementType() instanceof LongType) {
        Int64List.Builder list = feature.getInt64ListBuilder();
        long[] longs =
            own != null
                ? own.getArray(i).toLongArray()
                : (long[]) row.getSeq(i).toArray(ClassTag.Long());
        for (long value : longs) {
          list.addValue(value);
        }
      } else {
        float[] floats =
            own != null
                ? own.getArray(i).toFloatArray()
                : (float[]) row.getSeq(i).toArray(ClassTag.Float());
        TensorProto tensor = Protobuf.tensor(floats, SparkJobs.TENSOR_SHAPE, true);
        feature.getBytesListBuilder().addValue(tensor.toByteString());
      }
      features.putFeature(fields[i].name(), feature.build());
    }
    return Example.newBuilder().setFeatures(features).build().toByteArray();
  }

  private static Object[] decode(StructField[] fields, byte[] record, boolean internal)
      throws IOException {
    if (fields[0].dataType() instanceof BinaryType) {
      return new Object[] {record};
    }
    Features features = Example.parseFrom(record).getFeatures();
    Object[] values = new Object[fields.length];
    for (int i = 0; i < fields.length; i++) {
      DataType type = fields[i].dataType();
      Feature feature = features.getFeatureOrThrow(fields[i].name());
      if (type instanceof LongType) {
        values[i] = feature.getInt64List().getValue(0);
      } else if (type instanceof FloatType) {
        values[i] = feature.getFloatList().getValue(0);
      } else if (type instanceof StringType) {
        ByteString text = feature.getBytesList().getValue(0);
        values[i] = internal ? UTF8String.fromBytes(text.toByteArray()) : text.toStringUtf8();
      } else if (((ArrayType) type).elementType() instanceof LongType) {
        long[] longs = new long[feature.getInt64List().getValueCount()];
        Arrays.setAll(longs, feature.getInt64List()::getValue);
        values[i] = internal ? UnsafeArrayData.fromPrimitiveArray(longs) : longs;
      } else {
        float[] floats = Protobuf.floats(TensorProto.parseFrom(feature.getBytesList().getValue(0)));
        values[i] = internal ? UnsafeArrayData.fromPrimitiveArray(floats) : floats;
      }
    }
    return values;
  }
}
