#include <string>
#include <vector>

#include "oracle/messages.pb.h"
#include "support/corpus.h"
#include "support/files.h"
#include "support/status.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

oracle::TensorProto Vector(DType dtype, int64_t size) {
  oracle::TensorProto proto;
  proto.set_dtype(static_cast<int>(dtype));
  proto.mutable_tensor_shape()->add_dim()->set_size(size);
  return proto;
}

TEST(ViewTensor, PointsIntoTensorContentOrPackedFloats) {
  for (const char* tag : {"22", "2a"}) {
    const std::string proto =
        Unhex(std::string("0801 1204 12020802") + tag + "08 0000803f 00000040");
    const TensorView view = Ok(ViewTensor(proto));
    EXPECT_EQ(view.bytes().value_or("").data() - proto.data(), 10);
    std::vector<float> values(2);
    Ok(view.CopyTo(absl::MakeSpan(values)));
    EXPECT_THAT(values, ElementsAre(1, 2));
    EXPECT_TRUE(Fails(view.AsSpan<float>(), Code::kFailedPrecondition, "misaligned; use CopyTo"));
  }
}

TEST(ViewTensor, SendsEncodedElementsToParseTensor) {
  const std::string proto = Unhex("0803 1204 12020803 3a02 0708");
  EXPECT_TRUE(Fails(ViewTensor(proto), Code::kFailedPrecondition, "use ParseTensor"));
  const Tensor tensor = Ok(ParseTensor(proto));
  EXPECT_THAT(Ok(tensor.AsSpan<int32_t>()), ElementsAre(7, 8, 8));
}

TEST(ViewOrParseTensor, LeavesStringsInTheProto) {
  for (const char* values : {"420161 420162", "2204 0101 6162"}) {
    const std::string proto = Unhex(std::string("0807 1204 12020802") + values);
    Tensor storage;
    const TensorView view = Ok(ViewOrParseTensor(proto, storage));
    EXPECT_EQ(view.strings()[0].view(), "a");
    EXPECT_EQ(view.strings()[1].view().data(), &proto.back());
  }
}

TEST(ParseTensor, OwnsItsElements) {
  std::string numbers = Unhex("0801 1200 2204 0000803f");
  std::string strings = Unhex("0807 1204 12020802 420161 4200");
  const Tensor one = Ok(ParseTensor(numbers));
  const Tensor letters = Ok(ParseTensor(strings));
  std::ranges::fill(numbers, '#');
  std::ranges::fill(strings, '#');
  EXPECT_THAT(Ok(one.AsSpan<float>()), ElementsAre(1));
  EXPECT_THAT(letters.strings(), ElementsAre("a", ""));
}

TEST(ParseTensor, RefusesATinyProtoThatClaimsEightBillionElements) {
  const std::string proto = Unhex("0801 120f 120308d00f 120308d00f 120308d00f 2a04 0000803f");
  ASSERT_EQ(proto.size(), 25);
  const PeakMemory memory;
  EXPECT_TRUE(
      Fails(ParseTensor(proto), Code::kResourceExhausted,
            "float32 [2000, 2000, 2000] has 8000000000 elements, but the proto holds only 1"));
  EXPECT_LT(memory.GrowthInBytes(), 8 << 20);
}

TEST(ParseTensor, CountsOnlyMadeUpElementsAgainstTheLimit) {
  oracle::TensorProto proto = Vector(DType::kInt64, 100'000);
  for (int i = 1; i <= 10'000; ++i) proto.add_int64_val(i);
  const std::string bytes = proto.SerializeAsString();
  EXPECT_TRUE(Fails(ParseTensor(bytes, {.max_fill_bytes = 719'999}), Code::kResourceExhausted,
                    "raise the fill limit"));
  const Tensor tensor = Ok(ParseTensor(bytes, {.max_fill_bytes = 720'000}));
  const absl::Span<const int64_t> values = Ok(tensor.AsSpan<int64_t>());
  for (size_t i = 0; i < 100'000; ++i) ASSERT_EQ(values[i], std::min<size_t>(i + 1, 10'000));
}

TEST(ParseTensor, CountsEachRepeatOfAStringAgainstTheLimit) {
  oracle::TensorProto proto = Vector(DType::kString, 1'000'000);
  proto.add_string_val(std::string(2000, 'x'));
  EXPECT_TRUE(Fails(ParseTensor(proto.SerializeAsString()), Code::kResourceExhausted, "limit"));
}

TEST(ParseTensor, DoesNotAllocateForStringsThatTheContentLacks) {
  oracle::TensorProto proto = Vector(DType::kString, int64_t{1} << 60);
  proto.set_tensor_content("\1a");
  EXPECT_TRUE(Fails(ParseTensor(proto.SerializeAsString()), Code::kInvalidArgument, "not a list"));
}

TEST(ParseTensor, ReportsAFillThatCannotBeAllocated) {
  for (const int64_t size : {int64_t{1} << 58, int64_t{1} << 60}) {
    EXPECT_TRUE(Fails(ParseTensor(Vector(DType::kDouble, size).SerializeAsString(),
                                  {.max_fill_bytes = UINT64_MAX}),
                      Code::kResourceExhausted, "out of memory"));
  }
}

TEST(ParseTensor, NamesWhatIsWrong) {
  const auto fails = [](const char* hex, const char* text) {
    return Fails(ParseTensor(Unhex(hex), {.dtype = DType::kFloat}), Code::kInvalidArgument, text);
  };
  EXPECT_TRUE(fails("0814 1200", "resource is not supported"));
  EXPECT_TRUE(fails("0815 1200", "variant is not supported"));
  EXPECT_TRUE(fails("", "no dtype"));
  EXPECT_TRUE(fails("0803 1200 2204 00000000", "expected a tensor of float32, but found int32 []"));
  EXPECT_TRUE(fails("0801 1200 2204 0000", "at byte 4 of 8, a field runs past the end"));
  EXPECT_TRUE(fails("0801 1200 2202 0000", "the shape does not match the data"));
}

}  // namespace
}  // namespace tenwire::test
