package io.tenwire.benchmarks;

import io.tenwire.RecordWriter;
import io.tenwire.WriteOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.TearDown;

/** A workload that writes a new file on each call. No peer syncs, so neither does Tenwire. */
public abstract class FileWorkload extends Workload {
  final Path path =
      Path.of(
          System.getProperty("java.io.tmpdir"), "tenwire-bench-" + ProcessHandle.current().pid());

  RecordWriter createWriter() throws IOException {
    return RecordWriter.create(path, WriteOptions.DEFAULT.withSync(false));
  }

  @TearDown(Level.Invocation)
  public void removeFile() throws IOException {
    Files.deleteIfExists(path);
  }
}
