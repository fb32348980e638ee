#include <array>
#include <string>
#include <vector>

#include "support/allocations.h"
#include "support/status.h"
#include "support/streams.h"
#include "tenwire/example_builder.h"
#include "tenwire/example_view.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

template <typename Value>
concept AddsAsBytes =
    requires(ExampleBuilder builder) { builder.AddBytes("k", std::declval<Value>()); };
static_assert(AddsAsBytes<std::string&> && AddsAsBytes<std::string_view> &&
              !AddsAsBytes<std::string>);

template <typename Value>
concept AddsAsList =
    requires(ExampleBuilder builder) { builder.AddFloats("k", std::declval<Value>()); };
static_assert(AddsAsList<std::vector<float>&> && !AddsAsList<std::vector<float>>);
static_assert(std::convertible_to<std::vector<std::string>&, StringList> &&
              !std::convertible_to<std::vector<std::string>, StringList>);
static_assert(std::convertible_to<Tensor&, TensorView> && !std::convertible_to<Tensor, TensorView>);

std::vector<std::string> KeysOf(const ExampleBuilder& builder) {
  const std::string bytes = SerializeAllWays(builder);
  const ExampleView view = Ok(ExampleView::Parse(bytes));
  std::vector<std::string_view> keys;
  for (const FeatureView& feature : view.features()) keys.push_back(feature.key());
  std::ranges::sort(keys, {}, [](std::string_view key) { return key.data(); });  // As written.
  return {keys.begin(), keys.end()};
}

TEST(ExampleBuilder, OrdersAgainWhenTheSameLettersMakeOtherKeys) {
  ExampleBuilder builder;
  EXPECT_THAT(KeysOf(builder.AddInt64("b", 1).AddInt64("ca", 2)), ElementsAre("b", "ca"));
  builder.Clear();
  EXPECT_THAT(KeysOf(builder.AddInt64("bc", 1).AddInt64("a", 2)), ElementsAre("a", "bc"));
}

TEST(ExampleBuilder, RefusesABadKeyEveryTime) {
  ExampleBuilder builder;
  builder.AddInt64("a", 1).AddInt64("b", 1).AddFloat("a", 2);
  for (int again = 0; again < 2; ++again) {
    EXPECT_TRUE(Fails(Serialize(builder), Code::kInvalidArgument, "feature \"a\": added twice"));
  }
  builder.Clear();
  EXPECT_TRUE(Fails(Serialize(builder.AddInt64("\xff", 1)), Code::kInvalidArgument, "not UTF-8"));
}

TEST(ExampleBuilder, RefusesRawBytesThatAreNotWholeValues) {
  EXPECT_TRUE(Fails(Serialize(ExampleBuilder().AddRawFloats("f", "12345")), Code::kInvalidArgument,
                    "feature \"f\": 5 bytes are not a whole number of 4-byte values"));
  EXPECT_TRUE(Fails(Serialize(ExampleBuilder().AddRawInt64s("i", "1234")), Code::kInvalidArgument,
                    "8-byte values"));
}

TEST(ExampleBuilder, ReadsBorrowedValuesWhenItIsWritten) {
  std::vector<int64_t> values = {1, 2};
  ExampleBuilder builder;
  Ok(Serialize(builder.AddInt64s("v", values)));
  values[1] = -5;
  const std::string bytes = SerializeAllWays(builder);
  EXPECT_THAT(Ok(Ok(ExampleView::Parse(bytes)).GetInt64s("v")), ElementsAre(1, -5));
}

TEST(ExampleBuilder, CopiesNumbersInBraces) {
  ExampleBuilder builder;
  for (int64_t i = 0; i < 20; ++i) {
    builder.AddInt64s("i" + std::to_string(i), {i, -i});
    builder.AddFloats("f" + std::to_string(i), {static_cast<float>(i)});
  }
  const std::string bytes = SerializeAllWays(ExampleBuilder(std::move(builder)));
  EXPECT_THAT(Ok(Ok(ExampleView::Parse(bytes)).GetInt64s("i3")), ElementsAre(3, -3));
  EXPECT_THAT(Ok(Ok(ExampleView::Parse(bytes)).GetFloats("f4")), ElementsAre(4));
}

TEST(ExampleBuilder, NoticesIntegersThatChangeWhileItWrites) {
  struct Changing : ByteProvider {
    absl::Status Read(uint64_t /*offset*/, absl::Span<char> out) const override {
      std::ranges::fill(out, std::exchange(fill, static_cast<char>(~fill)));
      return absl::OkStatus();
    }
    mutable char fill = 0;
  } changing;
  for (const char first : {'\0', '\xff'}) {
    changing.fill = first;
    EXPECT_TRUE(Fails(Serialize(ExampleBuilder().AddRawInt64s("v", Bytes(changing, 800))),
                      Code::kFailedPrecondition, "changed while it was being written"));
  }
}

TEST(ExampleBuilder, RefusesFeaturesThatTogetherReachTwoGibibytes) {
  const FailingProvider unread;
  const TensorView half = Ok(TensorView::OfBytes(DType::kUInt8, Bytes(unread, 1 << 30), {1 << 30}));
  ExampleBuilder builder;
  Ok(builder.AddTensor("a", half).EncodedSize());
  EXPECT_TRUE(Fails(Serialize(builder.AddTensor("b", half)), Code::kOutOfRange,
                    "with the feature \"b\", the Example is too large"));
  EXPECT_TRUE(Fails(Serialize(ExampleBuilder().AddBytes("c", Bytes(unread, UINT64_MAX))),
                    Code::kOutOfRange, "too large"));
}

TEST(ExampleBuilder, AllocatesNothingOnceWarm) {
  const std::vector<int64_t> ids = {1, 2, 3};
  const std::vector<std::string> words = {"a", "b"};
  const TensorView tensor = Ok(TensorView::Of(absl::MakeConstSpan(ids), {1, 1, 1, 1, 1, 1, 1, 3}));
  std::array<char, 512> out{};
  ExampleBuilder builder;
  ExampleView view;
  const auto count_allocations = [&] {
    const uint64_t before = AllocationCount();
    builder.Clear();
    builder.AddTensor("a rather long key for a tensor", tensor).AddInt64s("ids", ids);
    builder.AddBytesList("words", words).AddFloat("f", 1).AddBytes("b", "text");
    Ok(view.Reset({out.data(), Ok(SerializeTo(builder, absl::MakeSpan(out)))}));
    return AllocationCount() - before;
  };
  EXPECT_GT(count_allocations(), 0);
  EXPECT_EQ(count_allocations(), 0);
}

}  // namespace
}  // namespace tenwire::test
