package io.tenwire;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Locale;

/** Loads the native library, out of the jar unless a property names another. */
final class NativeLibrary {
  private static final String LIBRARY_PROPERTY = "tenwire.library";
  private static final String FOLDER_PROPERTY = "tenwire.tmpdir";
  private static final String OWN_BUILD =
      "build the target tenwire_jni on this system and pass -D" + LIBRARY_PROPERTY + "=FILE";
  private static final String OTHER_FOLDER = "name another with -D" + FOLDER_PROPERTY + "=FOLDER";

  private static final String FILE_NAME = System.mapLibraryName("tenwire_jni");
  private static final String FOLDER_PREFIX = "tenwire-native-";

  /** Marks a folder whose library has been loaded, and that anyone may therefore remove. */
  private static final String SPENT = "spent";

  private NativeLibrary() {}

  static void load() {
    String external = System.getProperty(LIBRARY_PROPERTY);
    if (external != null) {
      load(Path.of(external), "it was named by -D" + LIBRARY_PROPERTY);
      return;
    }
    String platform = platform();
    Path parent =
        Path.of(System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir")));
    try (InputStream library =
        NativeLibrary.class.getResourceAsStream("native/" + platform + "/" + FILE_NAME)) {
      if (library == null) {
        throw failure(
            "this Tenwire jar has no native library for " + platform + "; " + OWN_BUILD, null);
      }
      unpackAndLoad(library, parent);
    } catch (IOException e) {
      throw failure(
          "cannot unpack Tenwire's native library in the folder "
              + parent
              + " ("
              + e
              + "); "
              + OTHER_FOLDER,
          e);
    }
  }

  private static void unpackAndLoad(InputStream library, Path parent) throws IOException {
    // A folder of its own keeps other users out, and gives each class loader its own copy.
    Path folder = Files.createTempDirectory(parent, FOLDER_PREFIX);
    Path file = folder.resolve(FILE_NAME);
    try {
      Files.copy(library, file);
      if (file.toFile().setExecutable(true) && !Files.isExecutable(file)) {
        load(file, "programs cannot run in the folder " + parent + " (noexec); " + OTHER_FOLDER);
      } else {
        load(
            file,
            "if programs may not run in that folder, "
                + OTHER_FOLDER
                + ", and on a system that the jar is not for, such as Linux without glibc, "
                + OWN_BUILD);
      }
    } finally {
      if (!remove(folder)) {
        leaveForLater(folder);
      }
    }
  }

  @SuppressWarnings("restricted")
  private static void load(Path file, String advice) {
    try {
      System.load(file.toAbsolutePath().toString());
    } catch (UnsatisfiedLinkError e) {
      throw failure("cannot load Tenwire's native library (" + e.getMessage() + "); " + advice, e);
    }
  }

  private static boolean remove(Path folder) {
    try {
      Files.deleteIfExists(folder.resolve(FILE_NAME));
      Files.deleteIfExists(folder.resolve(SPENT));
      Files.delete(folder);
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  /** Windows holds a library until its process ends, so each removes those of earlier ones. */
  private static void leaveForLater(Path own) {
    try (DirectoryStream<Path> folders =
        Files.newDirectoryStream(own.getParent(), FOLDER_PREFIX + "*")) {
      Files.createFile(own.resolve(SPENT));
      for (Path folder : folders) {
        if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
            && Files.exists(folder.resolve(SPENT))) {
          remove(folder);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      System.getLogger("io.tenwire")
          .log(System.Logger.Level.DEBUG, "cannot clean up beside " + own, e);
    }
  }

  private static Error failure(String message, Throwable cause) {
    Error error = new UnsatisfiedLinkError(message);
    error.initCause(cause);
    return error;
  }

  /** As jni/CMakeLists.txt names it. */
  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String processor = System.getProperty("os.arch");
    return system.replace("mac", "darwin") + "-" + processor.replace("amd64", "x86_64");
  }
}
