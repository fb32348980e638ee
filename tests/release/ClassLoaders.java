import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;

/**
 * Runs RoundTrip in two class loaders at once, as a server does for two applications, and again
 * after the JVM has unloaded those. Its arguments are their class path.
 */
final class ClassLoaders {
  private ClassLoaders() {}

  public static void main(String[] args) throws Exception {
    URL[] path = {Path.of(args[0]).toUri().toURL(), Path.of(args[1]).toUri().toURL()};
    for (int round = 0; round < 2; round++) {
      runTwo(path);
      for (int tries = 0; copies() != 0; tries++) {
        if (tries == 200) {
          throw new AssertionError("the libraries are never unloaded");
        }
        System.gc();
        Thread.sleep(50);
      }
    }
  }

  private static void runTwo(URL[] path) throws Exception {
    CyclicBarrier together = new CyclicBarrier(2);
    List<FutureTask<ClassLoader>> tasks = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      tasks.add(
          new FutureTask<>(() -> {
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
              together.await();
              loader
                  .loadClass("RoundTrip")
                  .getMethod("main", String[].class)
                  .invoke(null, (Object) null);
              return loader;
            }
          }));
      new Thread(tasks.get(i)).start();
    }
    if (tasks.get(0).get() == tasks.get(1).get() || copies() != 2) {
      throw new AssertionError("the loaders do not have a library each");
    }
    tasks.clear();
  }

  private static long copies() throws Exception {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("tenwire_jni"))
        .map(line -> line.substring(line.indexOf('/')))
        .distinct()
        .count();
  }
}
