package io.tenwire.benchmarks;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tenwire.Example;
import io.tenwire.RecordWriter;
import io.tenwire.Tensor;
import java.io.IOException;
import java.nio.channels.FileChannel;
import org.openjdk.jmh.annotations.Benchmark;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.Int64List;

/** The founding job: a 512 MiB float[] in an Example, to a file. */
public class WriteExample extends FileWorkload {
  private final float[] floats = randomFloats(VOLUME);

  @Benchmark
  public void tenwire() throws IOException {
    try (RecordWriter writer = createWriter()) {
      Tensor volume = Tensor.of(floats, shapeFor(VOLUME));
      writer.write(Example.builder().put("volume", volume).put("label", 3L).build());
      writer.commit();
    }
  }

  @Benchmark
  public void protobuf() throws IOException {
    BytesList.Builder volume =
        BytesList.newBuilder()
            .addValue(Protobuf.tensor(floats, shapeFor(VOLUME), true).toByteString());
    Int64List.Builder label = Int64List.newBuilder().addValue(3);
    Features.Builder features =
        Features.newBuilder()
            .putFeature("volume", Feature.newBuilder().setBytesList(volume).build())
            .putFeature("label", Feature.newBuilder().setInt64List(label).build());
    byte[] record =
        org.tensorflow.proto.Example.newBuilder().setFeatures(features).build().toByteArray();
    try (FileChannel file = FileChannel.open(path, CREATE_NEW, WRITE)) {
      Protobuf.write(record, file);
    }
  }
}
