package io.tenwire;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs loaders in a small heap, which results that were not let go would fill, and leaves one
 * running at the exit. Takes a folder whose files ids-* have 1,000 records with an "id".
 */
final class LoaderSoak {
  private static final LoaderOptions OPTIONS =
      LoaderOptions.DEFAULT
          .withSchema(Schema.of(FeatureSpec.fixed("id", DType.INT64)))
          .withWorkers(6)
          .withMemoryBudget(8 << 20);

  private LoaderSoak() {}

  public static void main(String[] args) throws Exception {
    List<Path> paths = RecordFiles.find(args[0] + "/ids-*");
    run(paths, 1);
    long startKib = Soak.residentKib();
    run(paths, 5);
    long growth = Soak.residentKib() - startKib;
    Soak.check(growth < 16 << 10, "resident memory grew by " + growth + " KiB");
    Soak.check(LoaderTest.workers() == 0, "workers are left");
    Loader.open(paths, OPTIONS.withEpochs(LoaderOptions.ENDLESS)).next();
  }

  private static void run(List<Path> paths, int scale) throws IOException, InterruptedException {
    try (Loader<Batch> loader =
        Loader.open(paths, OPTIONS.withShuffleSeed(1).withEpochs(10L * scale))) {
      long sum = 0;
      for (Batch batch : loader) {
        sum += batch.longs("id")[0];
      }
      Soak.check(sum == 4_995_000L * scale, "wrong records");
    }
    for (int i = 0; i < 200 * scale; i++) {
      try (Loader<byte[]> loader =
          Loader.open(paths, OPTIONS, batch -> new byte[1 << 20], image -> image.length)) {
        for (int slow = i == 0 ? 200 : 0; slow >= 0; slow--) {
          loader.next();
          Thread.sleep(slow == 0 ? 0 : 1);
        }
      }
    }
  }
}
