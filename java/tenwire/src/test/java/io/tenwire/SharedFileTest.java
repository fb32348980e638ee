package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a connector needs for files that only it can open. */
class SharedFileTest {
  private static byte[] fileOf(Batch batch) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (RecordWriter writer = RecordWriter.create(out)) {
      writer.write(batch);
      writer.commit();
    }
    return out.toByteArray();
  }

  @Test
  void aRunIsFoundThroughShortReadsAndReadWithItsPlaceInTheFile() throws IOException {
    byte[] bytes = fileOf(Batch.builder().put("x", new long[10]).build());
    int each = bytes.length / 10;
    RecordRun.File file =
        (position, buffer, offset, length) ->
            new ByteArrayInputStream(bytes, (int) position, 5).read(buffer, offset, length);
    RecordRun first = RecordRun.follow(file, bytes.length, 0, 2L * each + 1);
    RecordRun second = RecordRun.guess(file, bytes.length, 2L * each + 1, 5L * each);
    assertEquals(List.of(3L, 3L * each), List.of(first.records(), first.end()));
    assertEquals(List.of(first.end(), 2L), List.of(second.begin(), second.records()));

    ReadOptions options = ReadOptions.DEFAULT.withName("s3://é").withStart(3, second.begin());
    try (RecordReader reader =
        RecordReader.open(new ByteArrayInputStream(bytes, 3 * each, each + 1), options)) {
      reader.read();
      assertFails(DataLossException.class, "s3://é: record 4 at byte " + 4 * each, reader::read);
    }
  }

  @Test
  void aFilesExceptionReachesTheCaller() {
    IOException thrown = new IOException("gone");
    RecordRun.File file =
        (position, buffer, offset, length) -> {
          throw thrown;
        };
    assertSame(thrown, assertThrows(IOException.class, () -> RecordRun.guess(file, 99, 0, 50)));
  }

  @Test
  void eachStreamGivesItsShareOfASample() throws IOException {
    Summarizer sample = Summarizer.create();
    for (String key : List.of("a", "b")) {
      byte[] bytes = fileOf(Batch.builder().put(key, new long[10]).build());
      try (RecordReader reader = RecordReader.open(new ByteArrayInputStream(bytes))) {
        sample.add(reader, 2, 6);
      }
    }
    assertEquals(6, sample.summary().records());
    assertEquals(
        2, sample.summary().toSchema().features().stream().filter(FeatureSpec::isOptional).count());
    sample.close();
    assertFails(IllegalStateException.class, "closed", sample::summary);
  }

  @Test
  void stringsGoBackToBackInBothDirections() throws IOException {
    Column packed = Column.ofStrings(new byte[] {'a', 'b', 'c', '?'}, new long[] {0, 2, 2, 3});
    Column apart = Column.of(Tensor.of(new String[] {"ab", "", "c"}));
    assertArrayEquals(
        fileOf(Batch.builder().put("x", apart).build()),
        fileOf(Batch.builder().put("x", packed).build()));
    assertArrayEquals(new byte[] {'a', 'b', 'c'}, apart.stringBytes());
    assertArrayEquals(packed.stringOffsets(), apart.stringOffsets());
    for (long[] offsets : new long[][] {{1, 1}, {0, 2, 1}, {0, 3}}) {
      assertFails(
          IllegalArgumentException.class, "ascend", () -> Column.ofStrings(new byte[2], offsets));
    }
  }
}
