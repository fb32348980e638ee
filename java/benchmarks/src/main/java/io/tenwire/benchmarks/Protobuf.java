package io.tenwire.benchmarks;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32C;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;

/** What a program without Tenwire or TensorFlow's natives does: protobuf-java and the JDK. */
final class Protobuf {
  private Protobuf() {}

  /** With {@code wrap}, saves a copy through protobuf-java's unsafe API. */
  static TensorProto tensor(float[] floats, long[] shape, boolean wrap) {
    ByteBuffer content = ByteBuffer.allocate(floats.length * Float.BYTES).order(LITTLE_ENDIAN);
    content.asFloatBuffer().put(floats);
    return TensorProto.newBuilder()
        .setDtype(DataType.DT_FLOAT)
        .setTensorShape(shape(shape))
        .setTensorContent(
            wrap ? UnsafeByteOperations.unsafeWrap(content.array()) : ByteString.copyFrom(content))
        .build();
  }

  static TensorShapeProto.Builder shape(long[] shape) {
    TensorShapeProto.Builder dims = TensorShapeProto.newBuilder();
    for (long size : shape) {
      dims.addDim(TensorShapeProto.Dim.newBuilder().setSize(size));
    }
    return dims;
  }

  static float[] floats(byte[] proto) throws IOException {
    return floats(TensorProto.parseFrom(proto));
  }

  static float[] floats(TensorProto proto) {
    ByteString content = proto.getTensorContent();
    float[] floats = new float[content.size() / Float.BYTES];
    content.asReadOnlyByteBuffer().order(LITTLE_ENDIAN).asFloatBuffer().get(floats);
    return floats;
  }

  /** The header, the payload and the footer of a record. */
  static ByteBuffer[] frame(byte[] record) {
    ByteBuffer header = ByteBuffer.allocate(12).order(LITTLE_ENDIAN).putLong(record.length);
    header.putInt(checksum(header.array(), 8));
    ByteBuffer footer = ByteBuffer.allocate(4).order(LITTLE_ENDIAN);
    footer.putInt(checksum(record, record.length));
    return new ByteBuffer[] {header.flip(), ByteBuffer.wrap(record), footer.flip()};
  }

  static void write(byte[] record, FileChannel file) throws IOException {
    ByteBuffer[] frame = frame(record);
    while (frame[2].hasRemaining()) {
      file.write(frame);
    }
  }

  static byte[] read(DataInputStream in) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(12).order(LITTLE_ENDIAN);
    in.readFully(header.array());
    byte[] record = new byte[(int) header.getLong()];
    in.readFully(record);
    if (header.getInt() != checksum(header.array(), 8)
        || Integer.reverseBytes(in.readInt()) != checksum(record, record.length)) {
      throw new IOException("checksum mismatch");
    }
    return record;
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xA282EAD8;
  }
}
