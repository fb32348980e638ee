#include <algorithm>
#include <complex>
#include <numeric>
#include <string>
#include <vector>

#include "support/corpus.h"
#include "support/random.h"
#include "support/status.h"
#include "support/streams.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

static_assert(DTypeOf<std::complex<double>>() == DType::kComplex128);
static_assert(DTypeOf<uint16_t>() == DType::kUInt16 && DTypeOf<int64_t>() == DType::kInt64);
static_assert(!std::is_copy_constructible_v<Tensor> && std::is_move_constructible_v<Tensor>);

TEST(TensorView, RefusesAShapeThatDoesNotFit) {
  const std::vector<float> six(6);
  const auto fails = [&](Shape shape, const char* text) {
    return Fails(TensorView::Of(absl::MakeConstSpan(six), shape), Code::kInvalidArgument, text);
  };
  EXPECT_TRUE(
      fails({2, 4}, "float32 [2, 4] has 8 elements (32 bytes), but the data has 6 elements"));
  EXPECT_TRUE(fails({}, "does not match"));
  EXPECT_TRUE(fails({-2, -3}, "negative"));
  EXPECT_TRUE(fails({int64_t{1} << 32, int64_t{1} << 32}, "overflows"));
  EXPECT_TRUE(fails({(int64_t{1} << 62) + 6}, "overflows"));  // Its bytes wrap to 24.
  EXPECT_TRUE(fails(std::vector<int64_t>(255, 1), "more than 254 dimensions"));
  const std::vector<std::string> two(2);
  EXPECT_TRUE(Fails(TensorView::OfStrings(two, {3}), Code::kInvalidArgument, "does not match"));
}

TEST(TensorView, RefusesADTypeWithoutRawElements) {
  const auto fails = [](int number, const char* text) {
    return Fails(TensorView::OfBytes(static_cast<DType>(number), "", {0}), Code::kInvalidArgument,
                 text);
  };
  EXPECT_TRUE(fails(7, "strings, not raw bytes"));
  EXPECT_TRUE(fails(20, "resource is not supported"));
  EXPECT_TRUE(fails(21, "variant is not supported"));
  EXPECT_TRUE(fails(77, "unknown dtype number 77"));
}

TEST(TensorView, ChecksTheTypeAndSizeOfACopy) {
  const std::vector<float> values = {1, 2};
  const TensorView view = Ok(TensorView::Of(absl::MakeConstSpan(values), {2}));
  std::vector<int32_t> ints(2);
  std::vector<float> three(3);
  EXPECT_EQ(Ok(view.AsSpan<float>()).data(), values.data());
  EXPECT_TRUE(
      Fails(view.CopyTo(absl::MakeSpan(ints)), Code::kInvalidArgument, "found float32 [2]"));
  EXPECT_TRUE(Fails(view.CopyTo(absl::MakeSpan(three)), Code::kInvalidArgument, "has 8 bytes"));
}

TEST(TensorView, SlicesTheFirstAxis) {
  const std::vector<int16_t> values = {1, 2, 3, 4, 5, 6};
  const TensorView view = Ok(TensorView::Of(absl::MakeConstSpan(values), {3, 2}));
  EXPECT_THAT(Ok(Ok(view.Row(1)).AsSpan<int16_t>()), ElementsAre(3, 4));
  EXPECT_EQ(Ok(view.Row(1)).Describe(), "int16 [2]");
  EXPECT_THAT(Ok(Ok(view.Rows(1, 2)).AsSpan<int16_t>()), ElementsAre(3, 4, 5, 6));
  EXPECT_TRUE(Fails(view.Row(3), Code::kOutOfRange, "int16 [3, 2]"));
  EXPECT_TRUE(Fails(view.Row(-1), Code::kOutOfRange, "int16 [3, 2]"));
  EXPECT_TRUE(Fails(Ok(Ok(view.Row(0)).Row(0)).Row(0), Code::kInvalidArgument, "scalar"));

  const std::vector<std::string> words = {"x", "y", "a", ""};
  EXPECT_EQ(Hex(SerializeAllWays(Ok(Ok(TensorView::OfStrings(words, {2, 2})).Row(1)))),
            "08071204120208024201614200");
}

TEST(Tensor, CanBeFilledInAndMoved) {
  Tensor tensor = Ok(Tensor::Allocate(DType::kFloat, {}));
  std::ranges::copy(Unhex("0000803f"), tensor.mutable_bytes().begin());
  const Tensor moved = std::move(tensor);
  EXPECT_EQ(Hex(SerializeAllWays(moved)), "0801120022040000803f");
}

// An array with random strides in random memory, and its elements as a plain loop finds them.
struct StridedCase {
  StridedCase(Random& random, DType type, std::vector<int64_t> dims)
      : dtype(type),
        shape(std::move(dims)),
        strides(shape.size()),
        order(random.OneIn(3) ? std::endian::big : std::endian::little) {
    std::vector<size_t> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    auto extent = static_cast<int64_t>(ElementSize(dtype));
    for (size_t left = axes.size(); left > 0; --left) {
      std::swap(axes[random.OneIn(2) ? left - 1 : random.Below(left)], axes[left - 1]);
      const size_t axis = axes[left - 1];
      if (random.OneIn(8)) continue;  // Broadcast.
      if (random.OneIn(4)) extent += static_cast<int64_t>(random.Below(9));
      strides[axis] = random.OneIn(4) ? -extent : extent;
      if (strides[axis] < 0) first += extent * (shape[axis] - 1);
      extent *= shape[axis];
    }
    memory = random.Bytes(static_cast<size_t>(extent));
  }

  std::string Expected() const {
    std::string bytes;
    const auto count = static_cast<int64_t>(Ok(CountElements(shape)));
    const size_t width = ComponentSize(dtype);
    for (int64_t index = 0; index < count; ++index) {
      int64_t offset = first;
      int64_t rest = index;
      for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
        offset += rest % shape[axis] * strides[axis];
      }
      for (size_t i = 0; i < ElementSize(dtype); ++i) {
        bytes +=
            memory[static_cast<size_t>(offset) + (order == std::endian::big ? i ^ (width - 1) : i)];
      }
    }
    return bytes;
  }

  void Check() const {
    const TensorView view =
        Ok(TensorView::OfStrided(dtype, memory.data() + first, shape, strides, order));
    SCOPED_TRACE(view.Describe() + testing::PrintToString(strides));
    const std::string expected = Expected();
    const TensorView plain = Ok(TensorView::OfBytes(dtype, expected, shape));
    EXPECT_TRUE(SerializeAllWays(view) == Ok(SerializeToString(plain)));
    if (shape.empty()) return;
    const int64_t last = shape[0] - 1;
    EXPECT_TRUE(SerializeAllWays(Ok(view.Row(last))) == Ok(SerializeToString(Ok(plain.Row(last)))));
  }

  DType dtype;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  std::endian order;
  int64_t first = 0;
  std::string memory;
};

constexpr std::array kWidths = {DType::kInt8,   DType::kHalf,      DType::kFloat,
                                DType::kDouble, DType::kComplex64, DType::kComplex128};

TEST(StridedView, GivesTheElementsInRowMajorOrder) {
  Random random(1);
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    std::vector<int64_t> shape(random.Below(6));
    for (int64_t& size : shape)
      size = static_cast<int64_t>(1 + random.Below(shape.size() < 3 ? 80 : 4));
    StridedCase(random, kWidths[random.Below(kWidths.size())], shape).Check();
  }
}

TEST(StridedView, GivesThemAcrossChunksAndThreads) {
  Random random(2);
  for (int round = 0; round < 12 && !HasFailure(); ++round) {
    const DType dtype = kWidths[random.Below(kWidths.size())];
    StridedCase(random, dtype, {37, static_cast<int64_t>(1500 / ElementSize(dtype)), 101}).Check();
  }
}

// These sizes lie on both sides of the squares that the fast path transposes.
TEST(StridedView, TransposesMatricesOfEverySize) {
  Random random(3);
  for (const DType dtype : kWidths) {
    const auto width = static_cast<int64_t>(ElementSize(dtype));
    for (int round = 0; round < 100; ++round) {
      const auto rows = static_cast<int64_t>(1 + random.Below(80));
      const auto columns = static_cast<int64_t>(1 + random.Below(40));
      const std::string bytes = random.Bytes(static_cast<size_t>(rows * columns * width));
      std::string expected;
      for (int64_t i = 0; i < rows * columns; ++i) {
        const int64_t from = (i / columns) + (i % columns * rows);
        expected += bytes.substr(static_cast<size_t>(from * width), static_cast<size_t>(width));
      }
      std::string copy(bytes.size(), '\0');
      Ok(Ok(TensorView::OfStrided(dtype, bytes.data(), {rows, columns}, {width, rows * width}))
             .CopyBytesTo(absl::MakeSpan(copy)));
      ASSERT_EQ(Hex(copy), Hex(expected)) << rows << "x" << columns << " of " << width;
    }
  }
}

TEST(StridedView, IsZeroCopyOnlyIfRowMajor) {
  const std::vector<float> values(6);
  const auto encode = [&](Shape strides) {
    return EncodeTensor(
        Ok(TensorView::OfStrided(DType::kFloat, values.data(), {2, 1, 3}, strides)));
  };
  EXPECT_EQ(Ok(encode({12, 99, 4})).payload.size(), 24);
  EXPECT_TRUE(Fails(encode({4, 4, 8}), Code::kFailedPrecondition, "use Serialize"));
  EXPECT_TRUE(Fails(TensorView::OfStrided(DType::kFloat, values.data(), {6}, {}),
                    Code::kInvalidArgument, "0 strides"));
}

}  // namespace
}  // namespace tenwire::test
