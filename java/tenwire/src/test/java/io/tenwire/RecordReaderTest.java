package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RecordReaderTest {
  @TempDir Path folder;

  static List<Corpus> files() throws IOException {
    return Corpus.load("records");
  }

  /** The row whose records a file holds, where TensorFlow is misled, stops early or drops some. */
  private static Corpus truth(Corpus row) throws IOException {
    String name = row.text("file");
    boolean misread = row.text("origin").equals("misread") || name.startsWith("zlib_concatenated");
    if (!misread && !name.matches(".*_(really|stream_flip)_.*")) {
      return row;
    }
    String twin =
        name.matches(".*(concatenated|middle).tfrecord") ? "none_concatenated." : "none_three.";
    return files().stream().filter(each -> each.text("file").startsWith(twin)).findAny().get();
  }

  @ParameterizedTest
  @MethodSource("files")
  void givesTensorFlowsRecordsAndReportsAllDamage(Corpus row) throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    try (RecordReader reader = RecordReader.open(row.path("file"))) {
      int count = Integer.parseInt(truth(row).text("records"));
      if (row.text("file").contains("trailer_on_boundary")) {
        assertEquals(
            256 * 1024 + 4 - 200, reader.read().length); // It comes before the usual three.
      }
      for (int i = 0; i < count; i++) {
        byte[] record = reader.read();
        digest.update(ByteBuffer.allocate(8).order(LITTLE_ENDIAN).putLong(record.length).flip());
        digest.update(record);
      }
      assertEquals(truth(row).text("sha256"), Corpus.hex(digest.digest()));
      if (row.text("origin").equals("damaged")
          && !row.text("file").matches(".*_(really|zero_bytes|concatenated).*")) {
        assertFails(DataLossException.class, row.text("file") + ": record " + count, reader::read);
        assertInstanceOf(
            DataLossException.class,
            assertThrows(UncheckedIOException.class, reader.iterator()::hasNext).getCause());
      } else {
        assertNull(reader.read());
        boolean lossy =
            row.text("origin").equals("misread")
                || row.text("file").startsWith("zlib_concatenated");
        assertEquals(lossy, reader.tensorFlowMayLoseRecords());
        assertThrows(NoSuchElementException.class, reader.iterator()::next);
      }
    }
  }

  @Test
  void refusesATinyFileThatClaimsATebibyte() throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(32).order(LITTLE_ENDIAN).putLong(1L << 40);
    CRC32C crc = new CRC32C();
    crc.update(bytes.array(), 0, 8);
    bytes.putInt(Integer.rotateRight((int) crc.getValue(), 15) + 0xA282EAD8);
    try (RecordReader reader =
        RecordReader.open(Files.write(folder.resolve("in"), bytes.array()))) {
      assertFails(DataLossException.class, "announces 1099511627776 bytes", reader::read);
    }
  }

  @Test
  void withholdsALargeRecordThatIsDamaged() throws IOException {
    Path path = write(new byte[1_000_000]);
    byte[] bytes = Files.readAllBytes(path);
    bytes[500_000] ^= 1;
    try (RecordReader reader = RecordReader.open(Files.write(path, bytes))) {
      assertFails(DataLossException.class, "payload checksum mismatch", reader::read);
    }
  }

  @Test
  void appliesTheLimitItIsGiven() throws IOException {
    Path path = write(new byte[5], new byte[6]);
    try (RecordReader reader = RecordReader.open(path, ReadOptions.DEFAULT.withMaxRecordBytes(5))) {
      assertArrayEquals(new byte[5], reader.read());
      assertFails(IOException.class, "above the limit of 5", reader::read);
    }
  }

  @Test
  void takesNoCallsOnceClosed() throws IOException {
    RecordReader reader = RecordReader.open(write(new byte[1], new byte[1]));
    reader.read();
    reader.close();
    reader.close();
    assertFails(IllegalStateException.class, "the reader is closed", reader::read);
  }

  @Test
  void namesAMissingFile() {
    assertFails(
        NoSuchFileException.class, "absent", () -> RecordReader.open(folder.resolve("absent")));
  }

  private Path write(byte[]... records) throws IOException {
    Path path = folder.resolve("in");
    try (RecordWriter writer = RecordWriter.create(path)) {
      for (byte[] record : records) {
        writer.write(record);
      }
      writer.commit();
    }
    return path;
  }
}
