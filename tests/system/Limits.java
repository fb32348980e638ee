import io.tenwire.Batch;
import io.tenwire.Loader;
import io.tenwire.LoaderOptions;
import io.tenwire.RandomAccessReader;
import io.tenwire.ReadOptions;
import io.tenwire.RecordFiles;
import io.tenwire.RecordWriter;
import io.tenwire.Schema;
import io.tenwire.WriteOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** What test_limits.py has the jar do. The first argument says which. */
public final class Limits {
  private Limits() {}

  public static void main(String[] args) throws IOException {
    if (args[0].equals("load")) {
      for (int i = 1; i < args.length; i++) {
        load(Path.of(args[i]));
      }
    } else if (args[0].equals("shards")) {
      shards();
    } else {
      byte[] record = new byte[1 << 20];
      record[0] = 7;
      Schema schema = Schema.of();
      try {
        schema.decode(Collections.nCopies(2049, record));
      } catch (IllegalArgumentException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  /** Prints the seconds until the refusal, and its cause. */
  private static void load(Path path) {
    Schema.raw(); // Loads the library.
    long start = System.nanoTime();
    try (Loader<Batch> loader =
        Loader.open(List.of(path), LoaderOptions.DEFAULT.withBatchSize(256))) {
      loader.next();
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      System.out.println((System.nanoTime() - start) / 1e9 + " " + e);
    }
  }

  private static void shards() throws IOException {
    WriteOptions options = WriteOptions.DEFAULT.withSync(false).withShards(10_000);
    try (RecordWriter writer = RecordWriter.create(Path.of("out"), options)) {
      writer.write(Batch.builder().put("id", new long[20_000]).build());
      writer.commit();
    }
    try (RandomAccessReader reader =
        RandomAccessReader.open(RecordFiles.find("out-*"), ReadOptions.DEFAULT)) {
      System.out.println(reader.size() + " " + reader.read(19_999).length);
    }
  }
}
