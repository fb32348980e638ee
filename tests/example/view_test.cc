#include <string>
#include <vector>

#include "oracle/messages.pb.h"
#include "support/corpus.h"
#include "support/status.h"
#include "tenwire/example_view.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

std::string Sample() {
  oracle::Example example;
  auto& features = *example.mutable_features()->mutable_feature();
  features["label"].mutable_int64_list()->add_value(-3);
  features["weight"].mutable_float_list()->add_value(0.5);
  features["box"].mutable_float_list()->mutable_value()->Resize(2, 1);
  features["name"].mutable_bytes_list()->add_value("cat");
  features["tensor"].mutable_bytes_list()->add_value(Unhex("0801 1200 2204 0000803f"));
  features["unset"];
  return example.SerializeAsString();
}

TEST(ExampleView, GivesSingleValuesAfterAMove) {
  const std::string bytes = Sample();
  ExampleView parsed = Ok(ExampleView::Parse(bytes));
  const ExampleView view = std::move(parsed);
  EXPECT_EQ(Ok(view.GetInt64("label")), -3);
  EXPECT_EQ(Ok(view.GetFloat("weight")), 0.5);
  EXPECT_EQ(Ok(view.GetBytes("name")), "cat");
  const Tensor tensor = Ok(view.ParseTensor("tensor"));
  EXPECT_THAT(Ok(tensor.AsSpan<float>()), ElementsAre(1));
}

TEST(ExampleView, GivesAListOfStrings) {
  const std::vector<std::string> words = {"a", ""};
  const std::string record = Unhex("0a0e 0a0c 0a0177 1207 0a05 0a0161 0a00");
  EXPECT_THAT(Ok(Ok(ExampleView::Parse(record)).GetBytesList("w")),
              testing::ElementsAreArray(words));
}

TEST(ExampleView, PointsIntoItsInput) {
  const std::string bytes = Sample();
  const ExampleView view = Ok(ExampleView::Parse(bytes));
  const auto offset = [&](std::optional<std::string_view> part) {
    return static_cast<size_t>(part.value_or("").data() - bytes.data());
  };
  EXPECT_EQ(offset(Ok(view.GetBytes("name"))), bytes.find("cat"));
  EXPECT_EQ(offset(Ok(view.ViewTensor("tensor")).bytes()), bytes.find(Unhex("08011200 2204")) + 6);
  EXPECT_EQ(offset(view.Find("box")->float_bytes()), bytes.find(Unhex("0000803f 0000803f")));
}

TEST(ExampleView, NamesTheKeyAndWhatItFound) {
  const std::string bytes = Sample();
  const ExampleView view = Ok(ExampleView::Parse(bytes));
  constexpr Code kWrong = Code::kInvalidArgument;
  EXPECT_TRUE(Fails(view.GetInt64("lable"), Code::kNotFound, "no feature \"lable\""));
  EXPECT_TRUE(Fails(view.GetInt64("box"), kWrong,
                    "feature \"box\": expected 1 int64 value, but found 2 float values"));
  EXPECT_TRUE(Fails(view.GetFloat("box"), kWrong, "expected 1 float value"));
  EXPECT_TRUE(Fails(view.GetFloats("unset"), kWrong, "but found no list"));
  EXPECT_TRUE(Fails(view.ParseTensor("name"), kWrong, "feature \"name\": not a valid TensorProto"));
  EXPECT_TRUE(Fails(view.ViewTensor("tensor", {.dtype = DType::kInt8}), kWrong, "of int8"));
}

TEST(ExampleView, IsEmptyAfterAnError) {
  const std::string bytes = Sample() + "\x0a";
  ExampleView view;
  EXPECT_TRUE(Fails(view.Reset(bytes), Code::kInvalidArgument,
                    "not a valid Example: at byte " + std::to_string(bytes.size() - 1)));
  EXPECT_TRUE(view.features().empty());
}

}  // namespace
}  // namespace tenwire::test
