package io.tenwire;

/** Constants that Maven substitutes at build time. */
final class BuildInfo {
  /** The version of this jar, which the native library's version must equal. */
  static final String VERSION = "${project.version}";

  private BuildInfo() {}
}
