#include "tenwire/packed.h"

#include <algorithm>
#include <string>
#include <vector>

#include "support/corpus.h"
#include "support/random.h"
#include "support/status.h"

namespace tenwire::test {
namespace {

constexpr DType kSubByteDTypes[] = {DType::kInt2, DType::kUInt2, DType::kInt4, DType::kUInt4,
                                    DType::kFloat4E2M1FN};

// The reference: reads element `index` one bit at a time, least significant bit first.
char ReadBits(const std::vector<char>& packed, size_t index, size_t bits) {
  int value = 0;
  for (size_t bit = 0; bit < bits; ++bit) {
    const size_t offset = (index * bits) + bit;
    value |= ((packed.at(offset / 8) >> (offset % 8)) & 1) << bit;
  }
  return static_cast<char>(value);
}

// Has no spare capacity, so that AddressSanitizer detects an overread.
std::vector<char> MakeRandomBytes(Random& random, size_t size) {
  const std::string bytes = random.Bytes(size);
  return {bytes.begin(), bytes.end()};
}

TEST(ElementBits, IsBelowEightOnlyForSubByteDTypes) {
  EXPECT_EQ(ElementBits(DType::kInt2), 2);
  EXPECT_EQ(ElementBits(DType::kUInt2), 2);
  EXPECT_EQ(ElementBits(DType::kInt4), 4);
  EXPECT_EQ(ElementBits(DType::kUInt4), 4);
  EXPECT_EQ(ElementBits(DType::kFloat4E2M1FN), 4);
  EXPECT_EQ(ElementBits(DType::kBool), 8);
  EXPECT_EQ(ElementBits(DType::kComplex128), 128);
  EXPECT_EQ(ElementBits(DType::kString), 0);
}

TEST(UnpackElements, StartsAtTheLeastSignificantBits) {
  std::string output(3, '?');
  EXPECT_TRUE(UnpackElements(DType::kFloat4E2M1FN, "\xc2\xf0", absl::MakeSpan(output)).ok());
  EXPECT_EQ(Hex(output), "020c00");
  EXPECT_TRUE(UnpackElements(DType::kInt2, "\x1b", absl::MakeSpan(output)).ok());
  EXPECT_EQ(Hex(output), "030201");
}

TEST(UnpackElements, MatchesTheReferenceForEveryCount) {
  Random random(1);
  for (const DType dtype : kSubByteDTypes) {
    const size_t bits = ElementBits(dtype);
    for (size_t count = 0; count < 600; ++count) {
      const std::vector<char> packed = MakeRandomBytes(random, ((count * bits) + 7) / 8);
      std::vector<char> expected(count);
      for (size_t i = 0; i < count; ++i) expected[i] = ReadBits(packed, i, bits);
      std::vector<char> output(count);
      ASSERT_TRUE(
          UnpackElements(dtype, {packed.data(), packed.size()}, absl::MakeSpan(output)).ok());
      ASSERT_EQ(output, expected) << DTypeName(dtype) << " " << count;
    }
  }
}

TEST(UnpackElements, RejectsWrongSizeOrDType) {
  std::string output(3, '?');
  for (const std::string_view packed : {"a", "abc"}) {
    EXPECT_TRUE(Fails(UnpackElements(DType::kInt4, packed, absl::MakeSpan(output)),
                      Code::kInvalidArgument, "3 elements of int4 occupy 2"));
  }
  for (const DType dtype : {DType::kInt8, DType::kString}) {
    EXPECT_TRUE(Fails(UnpackElements(dtype, "abc", absl::MakeSpan(output)), Code::kInvalidArgument,
                      "cannot unpack dtype"));
  }
}

TEST(UnpackTensor, MatchesTheReferenceForRandomStrides) {
  Random random(2);
  for (int round = 0; round < 3000; ++round) {
    const DType dtype = kSubByteDTypes[random.Below(std::size(kSubByteDTypes))];
    const size_t bits = ElementBits(dtype);
    const auto per_byte = static_cast<int64_t>(8 / bits);
    std::vector<int64_t> shape(random.Below(4));
    std::vector<int64_t> strides(shape.size());
    std::vector<int64_t> indices = {0};  // Of all elements, in row-major order.
    int64_t contiguous_stride = 1;
    for (size_t axis = shape.size(); axis-- > 0;) {
      shape[axis] = static_cast<int64_t>(random.Below(axis + 1 == shape.size() ? 80 : 5));
      strides[axis] =
          random.OneIn(2) ? contiguous_stride : static_cast<int64_t>(random.Below(41)) - 20;
      contiguous_stride = strides[axis] * shape[axis];
      std::vector<int64_t> outer_indices;
      for (int64_t i = 0; i < shape[axis]; ++i) {
        for (const int64_t index : indices) outer_indices.push_back((i * strides[axis]) + index);
      }
      indices = std::move(outer_indices);
    }
    const int64_t min_index = indices.empty() ? 0 : std::ranges::min(indices);
    const int64_t max_index = indices.empty() ? 0 : std::ranges::max(indices);
    const int64_t first_byte = (per_byte - 1 - min_index) / per_byte;
    const std::vector<char> packed =
        MakeRandomBytes(random, static_cast<size_t>(first_byte + (max_index / per_byte) + 1));
    std::string expected;
    for (const int64_t index : indices) {
      expected += ReadBits(packed, static_cast<size_t>((first_byte * per_byte) + index), bits);
    }
    const Tensor tensor = Ok(UnpackTensor(dtype, packed.data() + first_byte, shape, strides));
    ASSERT_EQ(tensor.dtype(), dtype);
    ASSERT_EQ(tensor.shape(), Shape(shape));
    ASSERT_EQ(Hex(*tensor.view().bytes()), Hex(expected)) << "round " << round;
  }
}

TEST(UnpackTensor, RejectsInvalidArguments) {
  const char byte = 0;
  EXPECT_TRUE(Fails(UnpackTensor(DType::kUInt8, &byte, {1}, {1}), Code::kInvalidArgument, "uint8"));
  EXPECT_TRUE(Fails(UnpackTensor(DType::kInt4, &byte, {2}, {}), Code::kInvalidArgument, "rank 1"));
  EXPECT_TRUE(Fails(UnpackTensor(DType::kInt4, &byte, {-1}, {1}), Code::kInvalidArgument, "-1"));
  for (const int64_t stride : {INT64_MIN, INT64_MAX}) {
    EXPECT_TRUE(Fails(UnpackTensor(DType::kInt4, &byte, {2}, {stride}), Code::kInvalidArgument,
                      "exceeds the address space"));
  }
}

}  // namespace
}  // namespace tenwire::test
