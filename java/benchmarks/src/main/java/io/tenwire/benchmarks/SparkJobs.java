package io.tenwire.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Times whole Spark jobs with the data source and with {@link SparkProtobuf}. Takes "rows" or
 * "sweep", and the file for the results, which are seconds for each row or job.
 */
public final class SparkJobs {
  static final long[] TENSOR_SHAPE = {512, 512};

  private static final int FILES = 4;
  private static final long NANOSECONDS = 20_000_000_000L; // Spark takes long to warm up.

  private SparkJobs() {}

  /** Runs all. */
  public static void main(String[] args) throws IOException {
    SparkSession spark = SparkSession.builder().getOrCreate();
    spark.sparkContext().setLogLevel("ERROR");
    Path folder = Files.createTempDirectory("tenwire");
    StringJoiner results = new StringJoiner(", ", "{", "}");
    if (args[0].equals("sweep")) {
      timeSweep(spark, folder, results);
    } else {
      timeRows(spark, folder, results);
    }
    FileUtil.fullyDelete(folder.toFile());
    Files.writeString(Path.of(args[1]), results.toString());
    spark.stop();
  }

  private static void timeSweep(SparkSession spark, Path folder, StringJoiner results) {
    String out = folder.resolve("out").toString();
    String tiny = Workload.sweepPath("tiny").toString();
    StructType id = new StructType().add("id", DataTypes.LongType);
    Map<String, Runnable> files =
        Map.of(
            "tenwire", () -> drain(spark.read().format("tenwire").schema(id).load(tiny)),
            "internal", () -> drain(SparkProtobuf.read(spark, id, tiny, true)),
            "limit", () -> spark.read().format("binaryFile").load(tiny)); // Only lists them.
    results.add("\"Spark SweepReadTiny\": " + best(files, 1, out));

    String mixed = Workload.sweepPath("mixed").toString();
    String more = folder.resolve("more").toString();
    Dataset<Row> once = loadBytes(spark, mixed);
    saveBytes(Collections.nCopies(8, once).stream().reduce(Dataset::union).get(), more);
    timeMixed(spark, "", mixed, out, results);
    timeMixed(spark, "/eightfold", more, out, results);
  }

  /** The limits go through a file source of Spark's own, and have no format. */
  private static void timeMixed(
      SparkSession spark, String name, String in, String out, StringJoiner results) {
    Dataset<Row> frame = loadBytes(spark, in).localCheckpoint();
    Map<String, Runnable> writes =
        Map.of(
            "tenwire", () -> saveBytes(frame, out),
            "internal", () -> SparkProtobuf.write(frame, out, true),
            "limit", () -> SparkLimits.dumpAndCommit(frame, out));
    Map<String, Runnable> reads =
        Map.of(
            "tenwire", () -> drain(loadBytes(spark, in)),
            "internal", () -> drain(SparkProtobuf.read(spark, frame.schema(), in, true)),
            "limit", () -> SparkLimits.skim(spark, in));
    results.add("\"Spark SweepWriteMixed" + name + "\": " + best(writes, 1, out));
    results.add("\"Spark SweepReadMixed" + name + "\": " + best(reads, 1, out));
  }

  private static Dataset<Row> loadBytes(SparkSession spark, String path) {
    return spark.read().format("tenwire").option("recordType", "ByteArray").load(path);
  }

  private static void saveBytes(Dataset<Row> frame, String path) {
    frame.write().format("tenwire").option("recordType", "ByteArray").save(path);
  }

  private static void timeRows(SparkSession spark, Path folder, StringJoiner results) {
    List<String> features = new ArrayList<>();
    IntStream.range(0, 13).forEach(i -> features.add("float(rand()) dense_" + i));
    IntStream.range(0, 27).forEach(i -> features.add("bigint(rand() * 16777216) sparse_" + i));
    Dataset<Row> rows =
        spark.range(0, 2_000_000, 1, FILES).selectExpr(features.toArray(new String[0]));
    time("rows", rows, Map.of(), folder, results);

    Dataset<Row> text =
        spark
            .range(0, 1_000_000, 1, FILES)
            .selectExpr(
                "uuid() name",
                "transform(sequence(0, 20 + id % 100), i -> hash(id, i) & 32767L) ids");
    time("text", text, Map.of(), folder, results);

    StructType type =
        new StructType().add("x", DataTypes.createArrayType(DataTypes.FloatType, false));
    Dataset<Row> tensors =
        spark
            .range(0, 1024, 1, FILES)
            .map(
                (MapFunction<Long, Row>) _ -> RowFactory.create(randomFloats()),
                Encoders.row(type));
    time("tensors", tensors, Map.of("tensor.x", "float32[512, 512]"), folder, results);
  }

  private static Object randomFloats() {
    float[] floats = new float[(int) (TENSOR_SHAPE[0] * TENSOR_SHAPE[1])];
    Random random = new Random();
    IntStream.range(0, floats.length).forEach(i -> floats[i] = random.nextFloat());
    return floats;
  }

  /** Both sides take the rows from memory, and give them to a sink that does nothing. */
  private static void time(
      String name,
      Dataset<Row> fresh,
      Map<String, String> options,
      Path folder,
      StringJoiner results) {
    Dataset<Row> frame = fresh.localCheckpoint();
    long count = frame.count();
    SparkSession spark = frame.sparkSession();
    String out = folder.resolve("out").toString();
    String in = folder.resolve(name).toString();
    frame.write().format("tenwire").options(options).save(in);
    Map<String, Runnable> writes =
        Map.of(
            "tenwire", () -> frame.write().format("tenwire").options(options).save(out),
            "protobuf", () -> SparkProtobuf.write(frame, out, false),
            "internal", () -> SparkProtobuf.write(frame, out, true),
            "limit", () -> SparkLimits.dump(frame, out));
    DataFrameReader reader = spark.read().format("tenwire").options(options).schema(frame.schema());
    Map<String, Runnable> reads =
        Map.of(
            "tenwire", () -> drain(reader.load(in)),
            "protobuf", () -> drain(SparkProtobuf.read(spark, frame.schema(), in, false)),
            "internal", () -> drain(SparkProtobuf.read(spark, frame.schema(), in, true)));
    results.add("\"write " + name + "\": " + best(writes, count, out));
    results.add("\"read " + name + "\": " + best(reads, count, out));
    spark.sparkContext().getPersistentRDDs().values().foreach(rdd -> rdd.unpersist(true));
    FileUtil.fullyDelete(Path.of(in).toFile());
  }

  /** The jobs take turns, so that a slow minute of the machine falls on all. */
  private static String best(Map<String, Runnable> jobs, long rows, String out) {
    Map<String, Double> times = new HashMap<>();
    for (long begin = System.nanoTime(); System.nanoTime() - begin < NANOSECONDS; ) {
      jobs.forEach((who, job) -> {
        FileUtil.fullyDelete(Path.of(out).toFile());
        long start = System.nanoTime();
        job.run();
        times.merge(who, (System.nanoTime() - start) / 1e9 / rows, Math::min);
      });
    }
    StringJoiner object = new StringJoiner(", ", "{", "}");
    times.forEach((who, seconds) -> object.add("\"" + who + "\": " + seconds));
    return object.toString();
  }

  private static void drain(Dataset<Row> frame) {
    frame.write().format("noop").mode("append").save();
  }
}
