package io.tenwire;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;

/**
 * A parsed {@code tensorflow.serving.PredictResponse}. Has no native state, and borrows its input.
 */
public final class PredictResponse {
  private final ModelSpec model;
  private final Map<String, ByteBuffer> outputs = new LinkedHashMap<>();

  private PredictResponse(Input in) {
    Reply reply = new Reply(Native.parseResponse(in.array, in.bytes, in.offset, in.bytes.limit()));
    model = ModelSpec.read(reply);
    for (int left = reply.count(); left > 0; left--) {
      outputs.put(
          reply.text(),
          reply.flag()
              ? ByteStrings.slice(in.bytes, reply.word())
              : ByteBuffer.wrap(reply.bytes()));
    }
  }

  /**
   * Parses a response by the rules of Protocol Buffers.
   *
   * @param response the serialized message, which the result borrows
   * @return the response
   * @throws IllegalArgumentException if it is malformed
   */
  public static PredictResponse parse(byte[] response) {
    return parse(ByteBuffer.wrap(response));
  }

  /**
   * Like {@link #parse(byte[])}, for what remains in a buffer. The buffer is not moved.
   *
   * @param response the serialized message, which the result borrows
   * @return the response
   */
  public static PredictResponse parse(ByteBuffer response) {
    return new PredictResponse(new Input(response));
  }

  /**
   * Returns the model that answered.
   *
   * @return the model
   */
  public ModelSpec model() {
    return model;
  }

  /**
   * Returns the names of the outputs, in ascending byte order.
   *
   * @return an unmodifiable set
   */
  public Set<String> names() {
    return Collections.unmodifiableSet(outputs.keySet());
  }

  /**
   * Parses an output.
   *
   * @param name its name in the signature
   * @return the tensor
   * @throws NoSuchElementException if there is none
   */
  public Tensor output(String name) {
    return output(name, ParseOptions.DEFAULT);
  }

  /**
   * Like {@link #output(String)}, with options.
   *
   * @param name its name in the signature
   * @param options the expected type, and limits
   * @return the tensor
   */
  public Tensor output(String name, ParseOptions options) {
    ByteBuffer proto = outputs.get(name);
    if (proto == null) {
      throw new NoSuchElementException("the response has no output \"" + name + "\"");
    }
    return Tensor.parse(proto, options);
  }
}
