package io.tenwire.spark;

import io.tenwire.RecordRun;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Finds where large files can be cut between records.
 *
 * <p>A header in the middle of a file may belong to a file that is stored in a payload. Only the
 * chain of headers from the start tells. So a job guesses the chain in each stretch, and a guess
 * counts if it begins where the one before it ended. Any other stretch is followed again.
 */
final class Splitter {
  private final Map<String, List<RecordRun>> known = new HashMap<>();

  /** Part of a file. Not a record class, which Spark cannot serialize with Kryo. */
  private static final class Stretch implements Serializable {
    private static final long serialVersionUID = 1;

    final Path path;
    final long size;
    final long from;
    final long to;

    Stretch(FileStatus file, long from, long to) {
      this.path = file.getPath();
      this.size = file.getLen();
      this.from = from;
      this.to = to;
    }

    /** Follows the chain from {@code begin}, or guesses one if that is negative. */
    RecordRun run(long begin, Configuration configuration) {
      try (FSDataInputStream in = Storage.of(path, configuration).open(path)) {
        RecordRun.File file =
            (position, buffer, offset, length) -> {
              in.seek(position);
              return in.read(buffer, offset, length);
            };
        return begin < 0
            ? RecordRun.guess(file, size, from, to)
            : RecordRun.follow(file, size, begin, to);
      } catch (FileNotFoundException _) {
        return null; // The task that reads it decides whether that is an error.
      } catch (IOException e) {
        throw Exceptions.throwUnchecked(e);
      }
    }
  }

  /**
   * Returns for each file the runs that it starts with, of about {@code step} bytes. The rest of it
   * is one more split, which has the damage if there is some, and all of a compressed file.
   */
  synchronized List<List<RecordRun>> cut(
      List<FileStatus> files,
      long step,
      JavaSparkContext context,
      Broadcast<SerializableConfiguration> configuration) {
    Map<String, List<Stretch>> fresh = new LinkedHashMap<>();
    List<Stretch> all = new ArrayList<>();
    for (FileStatus file : files) {
      if (!known.containsKey(identity(file, step)) && !fresh.containsKey(identity(file, step))) {
        List<Stretch> stretches = new ArrayList<>();
        long count = Math.ceilDiv(file.getLen(), step);
        long each = Math.ceilDiv(file.getLen(), count);
        for (long i = 0; i + 1 < count; i++) {
          stretches.add(new Stretch(file, i * each, (i + 1) * each));
        }
        fresh.put(identity(file, step), stretches);
        all.addAll(stretches);
      }
    }
    if (!all.isEmpty()) {
      Iterator<RecordRun> guesses =
          context
              .parallelize(all, Math.min(all.size(), 4 * context.defaultParallelism()))
              .map(stretch -> stretch.run(-1, configuration.value().value()))
              .collect()
              .iterator();
      fresh.forEach((file, stretches) ->
          known.put(file, join(stretches, guesses, configuration.value().value())));
    }
    List<List<RecordRun>> runs = new ArrayList<>();
    files.forEach(file -> runs.add(known.getOrDefault(identity(file, step), List.of())));
    return runs;
  }

  private static List<RecordRun> join(
      List<Stretch> stretches, Iterator<RecordRun> guesses, Configuration configuration) {
    List<RecordRun> runs = new ArrayList<>();
    long position = 0;
    boolean broken = false;
    for (Stretch stretch : stretches) {
      RecordRun run = guesses.next();
      if (broken || position >= stretch.to) {
        continue;
      }
      if (run != null && run.begin() != position) {
        run = stretch.run(position, configuration);
      }
      broken = run == null || run.end() < stretch.to;
      if (!broken) {
        runs.add(run);
        position = run.end();
      }
    }
    return runs;
  }

  private static String identity(FileStatus file, long step) {
    return step + " " + file.getLen() + " " + file.getModificationTime() + " " + file.getPath();
  }
}
