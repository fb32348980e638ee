package io.tenwire.benchmarks;

import io.tenwire.Batch;
import io.tenwire.DType;
import io.tenwire.Example;
import io.tenwire.FeatureSpec;
import io.tenwire.RecordReader;
import io.tenwire.RecordWriter;
import io.tenwire.Schema;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.FloatList;
import org.tensorflow.proto.Int64List;

/** Rows of 13 floats and 27 integers, to a file and from one. */
public final class Rows {
  private static final int ROWS = 32_768;
  private static final int BATCH = 1024;
  private static final int DENSE = 13;
  private static final String[] KEYS =
      IntStream.range(0, 40)
          .mapToObj(i -> (i < DENSE ? "dense_" : "sparse_") + i)
          .toArray(String[]::new);

  private Rows() {}

  /** A column for each key. */
  private static final class Table {
    final float[][] floats = new float[KEYS.length][ROWS];
    final long[][] longs = new long[KEYS.length][ROWS];

    Table() {
      SplittableRandom random = new SplittableRandom();
      for (int key = 0; key < KEYS.length; key++) {
        for (int row = 0; row < ROWS; row++) {
          longs[key][row] = random.nextLong() >>> (32 + random.nextInt(32));
          floats[key][row] = longs[key][row] / 7f;
        }
      }
    }

    void writeColumns(RecordWriter writer) throws IOException {
      for (int first = 0; first < ROWS; first += BATCH) {
        Batch.Builder batch = Batch.builder();
        for (int key = 0; key < KEYS.length; key++) {
          if (key < DENSE) {
            batch.put(KEYS[key], Arrays.copyOfRange(floats[key], first, first + BATCH));
          } else {
            batch.put(KEYS[key], Arrays.copyOfRange(longs[key], first, first + BATCH));
          }
        }
        writer.write(batch.build());
      }
      writer.commit();
    }
  }

  /** The time is for a row. */
  @OperationsPerInvocation(ROWS)
  public static class WriteRows extends FileWorkload {
    private final Table table = new Table();

    @Benchmark
    public void tenwire() throws IOException {
      try (RecordWriter writer = createWriter()) {
        for (int row = 0; row < ROWS; row++) {
          Example.Builder example = Example.builder();
          for (int key = 0; key < DENSE; key++) {
            example.put(KEYS[key], table.floats[key][row]);
          }
          for (int key = DENSE; key < KEYS.length; key++) {
            example.put(KEYS[key], table.longs[key][row]);
          }
          writer.write(example.build());
        }
        writer.commit();
      }
    }

    @Benchmark
    public void columns() throws IOException {
      try (RecordWriter writer = createWriter()) {
        table.writeColumns(writer);
      }
    }

    @Benchmark
    public void protobuf() throws IOException {
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path), 256 << 10)) {
        for (int row = 0; row < ROWS; row++) {
          Features.Builder features = Features.newBuilder();
          for (int key = 0; key < KEYS.length; key++) {
            Feature.Builder feature = Feature.newBuilder();
            if (key < DENSE) {
              feature.setFloatList(FloatList.newBuilder().addValue(table.floats[key][row]));
            } else {
              feature.setInt64List(Int64List.newBuilder().addValue(table.longs[key][row]));
            }
            features.putFeature(KEYS[key], feature.build());
          }
          byte[] record =
              org.tensorflow.proto.Example.newBuilder().setFeatures(features).build().toByteArray();
          for (ByteBuffer part : Protobuf.frame(record)) {
            out.write(part.array());
          }
        }
      }
    }
  }

  /** The time is for a row. */
  @OperationsPerInvocation(ROWS)
  public static class ReadRows extends Workload {
    private final Schema schema =
        Schema.of(
            IntStream.range(0, KEYS.length)
                .mapToObj(i -> FeatureSpec.fixed(KEYS[i], i < DENSE ? DType.FLOAT : DType.INT64))
                .toArray(FeatureSpec[]::new));
    private Path path;

    @Setup
    public void writeFile() throws IOException {
      path = Files.createTempFile("tenwire-bench-", "");
      Files.delete(path);
      try (RecordWriter writer = RecordWriter.create(path)) {
        new Table().writeColumns(writer);
      }
    }

    @TearDown
    public void removeFile() throws IOException {
      Files.delete(path);
    }

    @Benchmark
    public double tenwire() throws IOException {
      double sum = 0;
      try (RecordReader reader = RecordReader.open(path)) {
        for (byte[] record : reader) {
          Example example = Example.parse(record);
          for (int key = 0; key < KEYS.length; key++) {
            sum += key < DENSE ? example.floatValue(KEYS[key]) : example.longValue(KEYS[key]);
          }
        }
      }
      return sum;
    }

    @Benchmark
    public void columns(Blackhole results) throws IOException {
      try (RecordReader reader = RecordReader.open(path)) {
        for (int first = 0; first < ROWS; first += BATCH) {
          Batch batch = reader.readBatch(schema, BATCH);
          for (int key = 0; key < KEYS.length; key++) {
            results.consume(key < DENSE ? batch.floats(KEYS[key]) : batch.longs(KEYS[key]));
          }
        }
      }
    }

    @Benchmark
    public double protobuf() throws IOException {
      double sum = 0;
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(Files.newInputStream(path), 256 << 10))) {
        for (int row = 0; row < ROWS; row++) {
          Map<String, Feature> features =
              org.tensorflow.proto.Example.parseFrom(Protobuf.read(in))
                  .getFeatures()
                  .getFeatureMap();
          for (int key = 0; key < KEYS.length; key++) {
            Feature feature = features.get(KEYS[key]);
            sum +=
                key < DENSE
                    ? feature.getFloatList().getValue(0)
                    : feature.getInt64List().getValue(0);
          }
        }
      }
      return sum;
    }
  }
}
