package io.tenwire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;

/** Conversions that refuse what the JDK's usual ones would silently replace. */
final class Utf8 {
  private Utf8() {}

  static byte[] encode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        try {
          UTF_8.newEncoder().encode(CharBuffer.wrap(text));
          break;
        } catch (CharacterCodingException e) {
          throw new IllegalArgumentException("text with an unpaired surrogate has no UTF-8", e);
        }
      }
    }
    return text.getBytes(UTF_8);
  }

  static byte[][] encode(String[] texts) {
    byte[][] encoded = new byte[texts.length][];
    for (int i = 0; i < texts.length; i++) {
      encoded[i] = encode(texts[i]);
    }
    return encoded;
  }

  /** Throws UnsupportedOperationException for a path outside the default file system. */
  static byte[] encode(Path path) {
    return encode(path.toFile().getPath());
  }

  static byte[][] encode(List<Path> paths) {
    return paths.stream().map(Utf8::encode).toArray(byte[][]::new);
  }

  /** Decodes all strings. {@code owner} names them in the error. */
  static String[] decode(ByteStrings strings, String owner) {
    String[] texts = new String[strings.count()];
    for (int i = 0; i < texts.length; i++) {
      ByteBuffer bytes = strings.get(i);
      try {
        texts[i] = UTF_8.newDecoder().decode(bytes).toString();
      } catch (CharacterCodingException e) {
        throw new IllegalArgumentException(
            owner + ": value " + i + " is not UTF-8; read it as bytes", e);
      }
    }
    return texts;
  }

  /** Decodes text for people to read, where a replaced character does no harm. */
  static String decodeMessage(byte[] utf8) {
    return new String(utf8, UTF_8);
  }
}
