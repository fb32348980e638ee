package io.tenwire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** Assertions and inputs that several tests share. */
final class Checks {
  private Checks() {}

  static <T extends Throwable> T assertFails(Class<T> type, String text, Executable code) {
    T error = assertThrows(type, code);
    assertTrue(error.getMessage().contains(text), error.getMessage());
    return error;
  }

  /** Serializes in every way there is. */
  static void assertSerializes(byte[] expected, Message message) {
    assertArrayEquals(expected, message.serialize());
    assertEquals(expected.length, message.serializedSize());
    for (ByteBuffer target : writable(new byte[expected.length])) {
      int start = target.position();
      assertEquals(expected.length, message.serializeTo(target));
      assertEquals(ByteBuffer.wrap(expected), target.flip().position(start));
    }
  }

  /** A heap and a direct buffer in which {@code bytes} remain, at odd offsets. */
  static List<ByteBuffer> writable(byte[] bytes) {
    return Stream.of(
            ByteBuffer.allocate(bytes.length + 9), ByteBuffer.allocateDirect(bytes.length + 9))
        .map(whole -> whole.position(2).slice().position(3).put(bytes).flip().position(3))
        .toList();
  }

  /** The same, and read-only views of both. */
  static List<ByteBuffer> buffers(byte[] bytes) {
    return writable(bytes).stream()
        .flatMap(buffer -> Stream.of(buffer, buffer.asReadOnlyBuffer()))
        .toList();
  }

  static List<byte[]> readAll(Path path) throws IOException {
    List<byte[]> records = new ArrayList<>();
    try (RecordReader reader = RecordReader.open(path)) {
      reader.forEach(records::add);
    }
    return records;
  }

  /** The names in a folder, hidden ones too. */
  static List<String> names(Path folder) {
    return Stream.of(folder.toFile().listFiles()).map(File::getName).sorted().toList();
  }

  /** The command that starts this JVM again with these arguments. */
  static List<String> java(String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    return command;
  }
}
