// Random input, with libprotobuf to decode and encode the messages.

#include <algorithm>
#include <string>
#include <vector>

#include "oracle/checks.h"
#include "support/corpus.h"
#include "support/random.h"
#include "support/status.h"
#include "support/streams.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::test {
namespace {

using oracle::TensorProto;

DType RandomDType(Random& random) {
  while (true) {
    if (const auto dtype = DTypeFromNumber(static_cast<int>(random.Below(34))); dtype.ok()) {
      return *dtype;
    }
  }
}

std::vector<int64_t> RandomShape(Random& random, size_t largest) {
  std::vector<int64_t> shape(random.Below(4));
  for (int64_t& size : shape) size = static_cast<int64_t>(random.Below(largest + 1));
  return shape;
}

std::vector<std::string> RandomElements(Random& random, DType dtype, size_t count) {
  std::vector<std::string> elements(count);
  for (std::string& element : elements) {
    element = random.Bytes(dtype == DType::kString ? random.Below(200) : ElementSize(dtype));
    if (dtype == DType::kBool) element[0] &= 1;
  }
  return elements;
}

TEST(TensorDifferential, ParsesOddEncodingsAsLibprotobufDoes) {
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 60'000 && !HasFailure(); ++round) {
    std::string input = random.OddMessage(*TensorProto::descriptor()) +
                        Head(RandomDType(random), RandomShape(random, 5)).SerializeAsString();
    if (random.OneIn(3)) random.Damage(input);
    accepted += CheckTensor(input) ? 1 : 0;
  }
  EXPECT_GT(accepted, 15'000);
}

// These lie on both sides of the border between the fast path and the general one.
TEST(TensorDifferential, ParsesNearlyCanonicalEncodingsAsLibprotobufDoes) {
  Random random(2);
  int accepted = 0;
  for (int round = 0; round < 60'000 && !HasFailure(); ++round) {
    const DType dtype = RandomDType(random);
    const std::vector<int64_t> shape = RandomShape(random, 2);
    std::string input =
        Canonical(dtype, shape, RandomElements(random, dtype, Ok(CountElements(shape))));
    for (size_t left = random.Below(3); left > 0; --left) random.Damage(input);
    accepted += CheckTensor(input) ? 1 : 0;
  }
  EXPECT_GT(accepted, 15'000);
}

TEST(TensorDifferential, WritesWhatLibprotobufWrites) {
  Random random(3);
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    const DType dtype = round % 5 == 0 ? DType::kString : RandomDType(random);
    const std::vector<int64_t> shape = RandomShape(random, 50);
    const std::vector<std::string> elements =
        RandomElements(random, dtype, Ok(CountElements(shape)));
    std::string joined;
    std::vector<int64_t> offsets = {0};
    for (const std::string& element : elements) offsets.push_back(std::ssize(joined += element));
    const StringProvider provider(joined, std::max<size_t>(ElementSize(dtype), 1));
    const std::string expected = Canonical(dtype, shape, elements);
    for (const Bytes& bytes : {Bytes(joined), provider.bytes()}) {
      const TensorView tensor =
          Ok(dtype == DType::kString
                 ? TensorView::OfStrings(Ok(StringList::Packed(offsets, bytes)), shape)
                 : TensorView::OfBytes(dtype, bytes, shape));
      EXPECT_TRUE(SerializeAllWays(tensor) == expected) << tensor.Describe();
      const Tensor copy = Ok(Tensor::CopyOf(tensor));
      EXPECT_TRUE(SerializeAllWays(copy) == expected) << tensor.Describe();
    }
  }
}

TEST(TensorDifferential, AllowsTheNestingThatLibprotobufAllows) {
  for (size_t depth = 98; depth <= 102; ++depth) {
    const std::string groups = std::string(depth, '\x7b') + std::string(depth, '\x7c');
    EXPECT_EQ(CheckTensor(Unhex("0801") + groups), depth <= 100);
    TensorProto outer = Head(DType::kFloat, {});
    TensorProto* inner = &outer;
    for (size_t level = 2; level <= depth; level += 2)
      inner = inner->add_variant_val()->add_tensors();
    if (depth % 2 == 1) inner->add_variant_val();
    EXPECT_EQ(CheckTensor(outer.SerializeAsString()), depth <= 100);
  }
}

}  // namespace
}  // namespace tenwire::test
