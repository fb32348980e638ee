package io.tenwire;

import static io.tenwire.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StreamsTest {
  private final byte[][] records = {new byte[0], new byte[700_000], new byte[3], new byte[5000]};

  StreamsTest() {
    Arrays.stream(records).forEach(new Random(1)::nextBytes);
  }

  private static WriteOptions options(Compression compression) {
    return WriteOptions.DEFAULT.withCompression(compression);
  }

  private void fill(RecordWriter writer) throws IOException {
    try (writer) {
      for (byte[] record : records) {
        writer.write(record);
      }
      writer.commit();
    }
  }

  private byte[] file(Compression compression) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    fill(RecordWriter.create(out, options(compression)));
    return out.toByteArray();
  }

  private void assertReads(RecordReader reader) throws IOException {
    try (reader) {
      for (byte[] record : records) {
        assertArrayEquals(record, reader.read());
      }
      assertNull(reader.read());
    }
  }

  @ParameterizedTest
  @EnumSource
  void carriesRecordsThroughStreamsAndChannels(Compression compression) throws IOException {
    byte[] file = file(compression);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    fill(RecordWriter.create(Channels.newChannel(out), options(compression)));
    assertArrayEquals(file, out.toByteArray());
    assertReads(RecordReader.open(new ByteArrayInputStream(file)));
    assertReads(
        RecordReader.open(
            Channels.newChannel(new ByteArrayInputStream(file)), ReadOptions.DEFAULT));
    assertReads(
        RecordReader.open(
            new ByteArrayInputStream(file) {
              @Override
              public synchronized int read(byte[] bytes, int offset, int length) {
                return super.read(bytes, offset, pos % 2); // One byte, or none for now.
              }
            }));
  }

  @Test
  void writesGzipThatTheJdkReads() throws IOException {
    InputStream in = new GZIPInputStream(new ByteArrayInputStream(file(Compression.GZIP)));
    assertArrayEquals(file(Compression.NONE), in.readAllBytes());
  }

  @Test
  void flushesTheStreamButLeavesItOpen() throws IOException {
    List<String> calls = new ArrayList<>();
    fill(
        RecordWriter.create(
            new ByteArrayOutputStream() {
              @Override
              public void flush() {
                calls.add("flush");
              }

              @Override
              public void close() {
                calls.add("close");
              }
            }));
    assertEquals(List.of("flush"), calls);
  }

  @ParameterizedTest
  @EnumSource
  void passesOnTheExceptionOfAnOutputStream(Compression compression) throws IOException {
    for (Exception failure :
        List.of(new IOException("quota"), new IllegalArgumentException("bad"))) {
      OutputStream out =
          new OutputStream() {
            @Override
            public void write(int value) throws IOException {
              if (failure instanceof IOException exception) {
                throw exception;
              }
              throw (RuntimeException) failure;
            }
          };
      RecordWriter writer = RecordWriter.create(out, options(compression));
      assertSame(failure, assertThrows(Exception.class, () -> fill(writer)));
      assertEquals(0, failure.getSuppressed().length);
      assertSame(failure, assertThrows(IOException.class, writer::commit).getCause());
    }
  }

  @ParameterizedTest
  @EnumSource
  void passesOnTheExceptionOfAnInputStreamEvenWhenSalvaging(Compression compression)
      throws IOException {
    IOException failure = new IOException("reset");
    InputStream broken =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw failure;
          }
        };
    InputStream in =
        new SequenceInputStream(new ByteArrayInputStream(file(compression), 0, 400_000), broken);
    try (RecordReader reader =
        RecordReader.open(in, ReadOptions.DEFAULT.withSalvage(range -> {}))) {
      assertArrayEquals(records[0], reader.read());
      assertSame(failure, assertThrows(IOException.class, reader::read));
      assertFails(IOException.class, "an earlier call", reader::read);
    }
  }

  @Test
  void leavesTheStreamUnfinishedWithoutACommit() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    RecordWriter writer = RecordWriter.create(out, options(Compression.GZIP));
    writer.write(records[1]);
    writer.flush();
    assertFails(IOException.class, "without commit()", writer::close);
    try (RecordReader reader = RecordReader.open(new ByteArrayInputStream(out.toByteArray()))) {
      assertArrayEquals(records[1], reader.read());
      assertFails(DataLossException.class, "cut short", reader::read);
    }
  }

  @Test
  void survivesAStreamThatClosesItsOwnWriter() throws IOException {
    RecordWriter[] writer = new RecordWriter[1];
    writer[0] =
        RecordWriter.create(
            new OutputStream() {
              @Override
              public void write(int value) {
                writer[0].abort();
              }
            });
    assertFails(IllegalStateException.class, "its own reader or writer", () -> fill(writer[0]));
  }
}
