package io.tenwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class SoakTest {
  /** The short form; scripts/soak.sh runs the long one. */
  @Test
  void nativeMemoryStaysFlat() throws Exception {
    List<String> command =
        Checks.java(
            "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch", Soak.class.getName(), "4", "1000000");
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, child.waitFor(), output);
  }
}
