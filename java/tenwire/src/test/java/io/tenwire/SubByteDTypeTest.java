package io.tenwire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The dtypes whose elements have fewer than 8 bits. TensorCorpusTest checks their encoding. */
final class SubByteDTypeTest {
  @Test
  void roundTripsThroughExamplesAndBatches() {
    byte[] elements = {1, 2, 3, 0, 2, 1};
    for (DType dtype :
        List.of(DType.INT2, DType.UINT2, DType.INT4, DType.UINT4, DType.FLOAT4_E2M1FN)) {
      assertEquals(1, dtype.elementSize());
      Schema schema = Schema.of(FeatureSpec.tensor("x", dtype, 3));
      List<byte[]> records =
          schema.encode(Batch.builder().put("x", Tensor.of(dtype, elements, 2, 3)).build());
      assertArrayEquals(
          new byte[] {0, 2, 1}, Example.parse(records.get(1)).tensor("x", dtype).toByteArray());
      Tensor decoded = schema.decode(records).tensor("x");
      assertEquals(dtype, decoded.dtype());
      assertArrayEquals(elements, decoded.toByteArray());
    }
  }
}
