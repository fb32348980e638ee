package io.tenwire.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import io.tenwire.RecordRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.internal.SQLConf;

/** Deals files out to tasks, by Spark's settings for its own file sources. */
final class Planner {
  /** The splits of one task. */
  static final class Task implements InputPartition {
    private static final long serialVersionUID = 1;

    final ArrayList<FileSplit> splits = new ArrayList<>();
    private final String[] hosts;
    private long cost;

    private Task(String[] hosts) {
      this.hosts = hosts;
    }

    @Override
    public String[] preferredLocations() {
      return hosts;
    }
  }

  private record Listed(FileStatus status, InternalRow partitionValues) {}

  private final SparkSession spark;
  private final SQLConf settings;
  private final Splitter splitter;
  private final Reading reading;
  private final List<Listed> files = new ArrayList<>();
  private final List<Path> paths;

  /** Leaves files whole if {@code splitter} is null. */
  Planner(
      SparkSession spark, List<PartitionDirectory> folders, Splitter splitter, Reading reading) {
    this.spark = spark;
    this.splitter = splitter;
    this.reading = reading;
    settings = spark.sessionState().conf();
    for (PartitionDirectory folder : folders) {
      for (FileStatusWithMetadata file : asJava(folder.files())) {
        if (FileSplit.mayHaveRecords(file.getPath(), file.getLen())) {
          files.add(new Listed(file.fileStatus(), folder.values()));
        }
      }
    }
    files.sort(Comparator.comparing(file -> file.status().getPath()));
    paths = files.stream().map(file -> file.status().getPath()).toList();
  }

  /** Drops the files of other partitions. */
  void retain(Predicate<InternalRow> partition) {
    files.removeIf(file -> !partition.test(file.partitionValues()));
  }

  /** Whether both began with the same files, to cut in the same way. */
  boolean plansLike(Planner other) {
    return splitter == other.splitter && paths.equals(other.paths);
  }

  int files() {
    return files.size();
  }

  long estimatedBytes() {
    return (long) (bytes() * settings.fileCompressionFactor());
  }

  List<Task> plan() {
    Object least = settings.filesMinPartitionNum().getOrElse(() -> null);
    int cores = least != null ? (Integer) least : spark.sparkContext().defaultParallelism();
    long openCost = openCost(cores);
    long share =
        Math.max(settings.filesOpenCostInBytes(), (bytes() + files.size() * openCost) / cores);
    long step = Math.max(1, Math.min(settings.filesMaxPartitionBytes(), share));
    // Cutting takes a pass over a file. Unless it was asked for, that has to gain parallelism.
    boolean asked = settings.contains(SQLConf.FILES_MAX_PARTITION_BYTES().key());
    long longest = splitter == null ? Long.MAX_VALUE : asked ? step : share + share / 2;
    Iterator<List<RecordRun>> cuts = cut(longest, step);

    List<Task> tasks = new ArrayList<>();
    for (Listed file : files) {
      long begin = 0;
      long record = 0;
      for (RecordRun run : file.status().getLen() > longest ? cuts.next() : List.<RecordRun>of()) {
        add(tasks, file, begin, run.end(), record, step).cost += openCost;
        begin = run.end();
        record += run.records();
      }
      if (begin < file.status().getLen()) {
        add(tasks, file, begin, file.status().getLen(), record, step).cost += openCost;
      }
    }
    return tasks;
  }

  /**
   * Spark's default suits object stores, and gives a task 32 files at most. Local ones open so much
   * faster that the tasks would cost more than the reading, so beyond a few for each core they
   * grow.
   */
  private long openCost(int cores) {
    long usual = settings.filesOpenCostInBytes();
    if (settings.contains(SQLConf.FILES_OPEN_COST_IN_BYTES().key())
        || !paths.stream().allMatch(Storage::isLocal)) {
      return usual;
    }
    double room = 4.0 * cores * settings.filesMaxPartitionBytes() - bytes();
    return (long) Math.max(usual / 32, Math.min(usual, room / Math.max(files.size(), 1)));
  }

  private long bytes() {
    return files.stream().mapToLong(file -> file.status().getLen()).sum();
  }

  private Iterator<List<RecordRun>> cut(long longest, long step) {
    List<FileStatus> large =
        files.stream().map(Listed::status).filter(file -> file.getLen() > longest).toList();
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    return large.isEmpty()
        ? List.<List<RecordRun>>of().iterator()
        : splitter.cut(large, step, context, reading.configuration).iterator();
  }

  private Task add(List<Task> tasks, Listed file, long begin, long end, long record, long step) {
    if (tasks.isEmpty() || tasks.getLast().cost + (end - begin) > step) {
      tasks.add(new Task(hostsOf(file.status(), begin + (end - begin) / 2)));
    }
    Task task = tasks.getLast();
    task.splits.add(
        new FileSplit(file.status().getPath(), begin, end, record, file.partitionValues()));
    task.cost += end - begin;
    return task;
  }

  private static String[] hostsOf(FileStatus file, long offset) {
    if (file instanceof LocatedFileStatus located) {
      for (BlockLocation block : located.getBlockLocations()) {
        if (offset >= block.getOffset() && offset - block.getOffset() < block.getLength()) {
          try {
            return Arrays.stream(block.getHosts())
                .filter(host -> !host.equals("localhost"))
                .toArray(String[]::new);
          } catch (IOException e) {
            throw Exceptions.throwUnchecked(e);
          }
        }
      }
    }
    return new String[0];
  }
}
