import io.tenwire.DType;
import io.tenwire.Example;
import io.tenwire.Message;
import io.tenwire.RecordReader;
import io.tenwire.RecordWriter;
import io.tenwire.Tensor;
import java.io.IOException;
import java.nio.file.Path;

/** The Java side of the live tests: {@code volume OUT}, or {@code tensors|examples OUT IN}. */
final class Bridge {
  private Bridge() {}

  public static void main(String[] args) throws IOException {
    try (RecordWriter writer = RecordWriter.create(Path.of(args[1]))) {
      if (args[0].equals("volume")) {
        writeVolume(writer);
      } else {
        rewrite(args[0].equals("tensors"), Path.of(args[2]), writer);
      }
      writer.commit();
    }
  }

  /** Floats of all kinds of bits, NaNs included: once bare, and once in an Example. */
  private static void writeVolume(RecordWriter writer) throws IOException {
    float[] floats = new float[512 * 512 * 512];
    for (int i = 0; i < floats.length; i++) {
      floats[i] = Float.intBitsToFloat(i * 0x9E3779B1);
    }
    Tensor volume = Tensor.of(floats, 512, 512, 512);
    writer.write(volume);
    writer.write(Example.builder().put("volume", volume).put("label", 3L).build());
  }

  /** Takes each record apart and builds it again. One that is refused becomes an empty record. */
  private static void rewrite(boolean tensors, Path in, RecordWriter writer) throws IOException {
    try (RecordReader reader = RecordReader.open(in)) {
      for (byte[] record : reader) {
        try {
          writer.write(tensors ? rebuild(Tensor.parse(record)) : rebuild(Example.parse(record)));
        } catch (IllegalArgumentException _) {
          writer.write(new byte[0]);
        }
      }
    }
  }

  private static Tensor rebuild(Tensor tensor) {
    return tensor.dtype() == DType.FLOAT
        ? Tensor.of(tensor.toFloatArray()).reshape(tensor.shape())
        : tensor.copy();
  }

  private static Message rebuild(Example example) {
    return Example.builder()
        .put("ids", example.longs("ids"))
        .put("weights", example.floats("weights"))
        .put("words", example.strings("words"))
        .put("tensor", rebuild(example.tensor("tensor")))
        .build();
  }
}
