#include <array>
#include <string>
#include <vector>

#include "example/batches.h"
#include "oracle/messages.pb.h"
#include "support/status.h"
#include "support/streams.h"
#include "tenwire/protobuf.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::test {
namespace {

// Returns libprotobuf's encoding of a bool tensor of rank 1.
std::string EncodeBoolsWithLibprotobuf(const std::string& content) {
  oracle::TensorProto proto;
  proto.set_dtype(static_cast<int>(DType::kBool));
  proto.mutable_tensor_shape()->add_dim()->set_size(std::ssize(content));
  proto.set_tensor_content(content);
  return proto.SerializeAsString();
}

TEST(BoolTensor, EncodesEveryNonzeroByteAsOneInEveryLayout) {
  for (const size_t size : std::array<size_t, 3>{3, 5000, 700'001}) {
    for (const char last_byte : {'\x01', '\x02', '\xFF'}) {
      std::string canonical(size, '\0');
      canonical.front() = canonical.back() = 1;
      const std::string expected = EncodeBoolsWithLibprotobuf(canonical);
      std::string bytes = canonical;
      bytes.back() = last_byte;
      const StringProvider provider(bytes);
      const std::array<int64_t, 1> shape = {std::ssize(bytes)};
      for (const TensorView& view :
           {Ok(TensorView::OfBytes(DType::kBool, bytes, shape)),
            Ok(TensorView::OfBytes(DType::kBool, provider.bytes(), shape)),
            Ok(TensorView::OfStrided(DType::kBool, &bytes.back(), shape, {-1}))}) {
        EXPECT_TRUE(SerializeAllWays(view) == expected) << size;
        oracle::TensorProto message;
        Ok(ToMessage(view, message));
        EXPECT_TRUE(message.tensor_content() == canonical) << size;
      }
    }
  }
}

TEST(BoolTensor, EncodeTensorBorrowsOnlyCanonicalBytes) {
  const auto encode = [](const Bytes& bytes) {
    return EncodeTensor(Ok(TensorView::OfBytes(DType::kBool, bytes, {2})));
  };
  const std::string canonical = "\x01\x01";
  const std::string other = "\x01\xFF";
  EXPECT_EQ(Ok(encode(canonical)).payload.view().data(), canonical.data());
  EXPECT_TRUE(Fails(encode(other), Code::kFailedPrecondition, "use Serialize"));
  EXPECT_TRUE(Fails(encode(StringProvider(other).bytes()), Code::kFailedPrecondition, "Serialize"));
  const auto header = Ok(EncodeTensorHeader(Ok(TensorView::OfBytes(DType::kBool, other, {2}))));
  EXPECT_EQ(std::string(header.begin(), header.end()) + canonical,
            EncodeBoolsWithLibprotobuf(canonical));
}

TEST(BoolTensor, BatchEncoderNormalizesShortAndLongCells) {
  for (const size_t width : std::array<size_t, 3>{2, 300, 70'000}) {
    const std::string bytes(2 * width, '\xFF');
    const Column column = {
        .key = "mask",
        .values = Ok(TensorView::OfBytes(DType::kBool, bytes, {2, static_cast<int64_t>(width)})),
        .storage = Column::Storage::kTensor};
    oracle::Example example;
    (*example.mutable_features()->mutable_feature())["mask"].mutable_bytes_list()->add_value(
        EncodeBoolsWithLibprotobuf(std::string(width, '\x01')));
    EXPECT_TRUE(Ok(Encode({column})) == std::vector(2, example.SerializeAsString())) << width;
  }
}

}  // namespace
}  // namespace tenwire::test
