package io.tenwire.spark;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Hadoop's file systems. */
final class Storage {
  private Storage() {}

  static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  /**
   * Local files go without Hadoop's checksums. Records have their own, and TensorFlow's patterns
   * would match the hidden {@code .crc} files.
   */
  static FileSystem of(Path path, Configuration configuration) throws IOException {
    FileSystem system = path.getFileSystem(configuration);
    return system instanceof LocalFileSystem local && "file".equals(system.getUri().getScheme())
        ? local.getRawFileSystem()
        : system;
  }
}
