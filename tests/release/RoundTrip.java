import io.tenwire.Compression;
import io.tenwire.RecordReader;
import io.tenwire.RecordWriter;
import io.tenwire.Tensor;
import io.tenwire.WriteOptions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;

/** Uses each of the libraries inside the native one, and an error, and prints OK. */
public final class RoundTrip {
  private RoundTrip() {}

  public static void main(String[] args) throws IOException {
    int[] values = new Random(1).ints(300_000, 0, 100).toArray();
    for (int level : new int[] {0, 6}) {
      ByteArrayOutputStream file = new ByteArrayOutputStream();
      WriteOptions options = WriteOptions.DEFAULT.withCompression(Compression.GZIP);
      try (RecordWriter writer =
          RecordWriter.create(file, level == 0 ? options : options.withLevel(level))) {
        writer.write(Tensor.of(values));
        writer.commit();
      }
      try (RecordReader reader = RecordReader.open(new ByteArrayInputStream(file.toByteArray()))) {
        if (!Arrays.equals(values, Tensor.parse(reader.read()).toIntArray())) {
          throw new AssertionError("the values have changed");
        }
      }
    }
    try {
      Tensor.parse(new byte[] {8});
    } catch (IllegalArgumentException _) {
      System.out.print("OK");
    }
  }
}
