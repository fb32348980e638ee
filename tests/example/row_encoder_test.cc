#include "tenwire/row_encoder.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "support/status.h"
#include "tenwire/example_builder.h"

namespace tenwire {
namespace {

class RowEncoderTest : public testing::Test {
 protected:
  absl::Status Encode(absl::FunctionRef<absl::Status()> fill) {
    return rows_.Encode(fill, [&](const Encodable& record) {
      TENWIRE_ASSIGN_OR_RETURN(last_, SerializeToString(record));
      return absl::OkStatus();
    });
  }

  template <typename T>
  static TensorView Scalar(const T& value) {
    return *TensorView::Of(absl::MakeConstSpan(&value, 1), {});
  }

  static std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

  BatchEncoder columns_;
  RowEncoder rows_{columns_};
  std::string last_;
};

TEST_F(RowEncoderTest, ShortcutsGiveTheBytesOfTheGeneralWay) {
  const int64_t count = -3;
  const float weight = 0.1F;
  const std::vector<std::string_view> name = {"x"};
  test::Ok(Encode([&] {
    TENWIRE_RETURN_IF_ERROR(rows_.Add("count", Scalar(count)));
    TENWIRE_RETURN_IF_ERROR(rows_.Add("weight", Scalar(weight)));
    return rows_.Add("name", *TensorView::OfStrings(name, {}));
  }));
  const std::string general = last_;
  test::Ok(Encode([&] {
    EXPECT_TRUE(rows_.TryAddBytes("name", "x"));
    EXPECT_FALSE(rows_.TryAddInt64("weight", 1));
    EXPECT_TRUE(rows_.TryAddFloat("weight", 0.1));
    EXPECT_TRUE(rows_.TryAddInt64("count", count));
    EXPECT_FALSE(rows_.TryAddFloat("time", 1.7e9 + 1));
    return absl::OkStatus();
  }));
  EXPECT_EQ(last_, general);
}

TEST_F(RowEncoderTest, SharesEachKeysTypeWithTheColumns) {
  const std::vector<float> floats = {1, 2};
  test::Ok(Encode([&] { return rows_.Add("x", Scalar(true)); }));
  const Column column = {.key = "x", .values = *TensorView::Of(absl::MakeConstSpan(floats), {2})};
  EXPECT_THAT(MessageOf(columns_.Encode({column}, [](auto&) { return absl::OkStatus(); })),
              testing::HasSubstr("expected lists of int64 as before"));
  EXPECT_EQ(columns_.DTypeOf("x"), DType::kInt64);
}

TEST_F(RowEncoderTest, ARefusedRowLeavesNoType) {
  columns_.SetSchema(*Schema::Create({FeatureSpec::Fixed("label", DType::kInt64)}));
  EXPECT_EQ(MessageOf(Encode([&] { return rows_.Add("x", Scalar(1.0F)); })),
            "feature \"label\": expected int64 [], but found no value");
  EXPECT_EQ(columns_.DTypeOf("x"), std::nullopt);
}

TEST_F(RowEncoderTest, TryAddFloatRoundsALargeValueOnlyWithASpec) {
  columns_.SetSchema(*Schema::Create({FeatureSpec::Variable("named", DType::kFloat)}));
  for (int row = 0; row < 2; ++row) {
    test::Ok(Encode([&] {
      EXPECT_FALSE(rows_.TryAddFloat("x", 123456789.0));
      EXPECT_TRUE(rows_.TryAddFloat("x", 0x1p30));
      EXPECT_TRUE(rows_.TryAddFloat("named", 123456789.0));
      return absl::OkStatus();
    }));
  }
}

}  // namespace
}  // namespace tenwire
