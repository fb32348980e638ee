#include <string>
#include <vector>

#include "example/batches.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;
using testing::IsNan;
using Spec = FeatureSpec;
using Ints = std::vector<int64_t>;
using Floats = std::vector<float>;

TEST(BatchDecoder, GivesArrowsLayout) {
  const Schema schema = Ok(Schema::Create({
      Spec::Fixed("id", DType::kInt64),
      Spec::Fixed("box", DType::kFloat, {2}).Optional(),
      Spec::Variable("tags", DType::kString),
      Spec::Fixed("weight", DType::kFloat, {2}).WithDefault(View(Ints{7}, {})),
  }));
  const std::vector<std::string> tags = {"ab", "", "c"};
  const Batch batch = Ok(Decode(
      schema,
      {Record(
           ExampleBuilder().AddInt64("id", -1).AddBytesList("tags", tags).AddFloats("box", {1, 2})),
       Record(ExampleBuilder().AddInt64("id", 300).AddUnset("box").AddFloats("weight", {3, 4})),
       Record(ExampleBuilder().AddInt64("id", 0).AddBytesList("tags", {}).AddInt64("other", 1))}));
  EXPECT_EQ(batch.rows(), 3);
  EXPECT_THAT(Ok(batch.Values<int64_t>("id")), ElementsAre(-1, 300, 0));
  EXPECT_TRUE(batch.Find("id")->validity.empty());
  EXPECT_THAT(Ok(batch.Values<float>("box")),
              ElementsAre(1, 2, IsNan(), IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(batch.Find("box")->values.shape(), ElementsAre(3, 2));
  EXPECT_EQ(batch.Find("box")->validity[0] & 7, 0b001);
  EXPECT_THAT(Ok(batch.Values<float>("weight")), ElementsAre(7, 7, 3, 4, 7, 7));
  const Column& column = *batch.Find("tags");
  EXPECT_THAT(column.offsets, ElementsAre(0, 3, 3, 3));
  EXPECT_EQ(column.validity[0] & 7, 0b101);
  EXPECT_THAT(column.values.strings().offsets(), ElementsAre(0, 2, 2, 3));
  EXPECT_EQ(column.values.strings().bodies().view(), "abc");
  EXPECT_TRUE(Fails(batch.Values<float>("other"), Code::kNotFound, "\"other\""));
  EXPECT_EQ(Ok(Decode(schema, {})).Find("tags")->rows(), 0);
}

TEST(BatchDecoder, StacksTensorsOfOneShape) {
  const std::vector<int16_t> first = {1, 2, 3, 4};
  const std::vector<std::string> records = {
      Record(ExampleBuilder().AddTensor("t", View(first, {2, 2}))),
      Record(ExampleBuilder().AddBytes(
          "t", std::string_view("\x08\x05\x12\x08\x12\x02\x08\x02\x12\x02\x08\x02"
                                "\x3a\x02\x05\x06")))};  // int_val 5, 6 and repeats.
  for (const Spec& spec :
       {Spec::Tensor("t", DType::kInt16, {2, 2}), Spec::Tensor("t", DType::kInt16),
        Spec::Tensor("t", DType::kInt16, {-1, 2})}) {
    const Batch batch = Ok(Decode(Ok(Schema::Create({spec})), records));
    const TensorView stacked = Ok(batch.columns()[0].Stacked());
    EXPECT_THAT(stacked.shape(), ElementsAre(2, 2, 2));
    EXPECT_THAT(Ok(stacked.AsSpan<int16_t>()), ElementsAre(1, 2, 3, 4, 5, 6, 6, 6));
  }
}

TEST(BatchDecoder, KeepsTheShapeOfEachTensorThatDiffers) {
  const std::vector<std::string> words = {"a", "bc", "d"};
  const std::vector<std::string> records = {
      Record(ExampleBuilder().AddTensor("t", Ok(TensorView::OfStrings(words, {3, 1})))),
      Record(ExampleBuilder()),
      Record(ExampleBuilder().AddTensor("t", Ok(Ok(TensorView::OfStrings(words, {3})).Row(1))))};
  const Batch batch =
      Ok(Decode(Ok(Schema::Create({Spec::Tensor("t", DType::kString).Optional()})), records));
  const Column& column = batch.columns()[0];
  EXPECT_EQ(Ok(column.Cell(0)).Describe(), "string [3, 1]");
  EXPECT_TRUE(column.IsNull(1));
  EXPECT_EQ(Ok(column.Cell(2)).strings()[0].view(), "bc");
  EXPECT_TRUE(Fails(column.Stacked(), Code::kFailedPrecondition, "cell 1 is string [0]"));
  EXPECT_TRUE(Fails(column.Cell(3), Code::kOutOfRange, "no cell 3"));
  EXPECT_EQ(Ok(Encode(batch.columns())), records);
}

TEST(BatchDecoder, ReadsEveryTensorOfTheCorpusAsParseTensorDoes) {
  for (const CorpusCase& row : CorpusCase::LoadAll("parse")) {
    SCOPED_TRACE(row.Text("name"));
    const std::string proto = row.Bytes("input");
    const absl::StatusOr<Tensor> expected = ParseTensor(proto);
    const Spec spec = Spec::Tensor("t", expected.ok() ? expected->dtype() : DType::kFloat);
    const absl::StatusOr<Batch> batch =
        Decode(Ok(Schema::Create({spec}, {.record_type = RecordType::kTensor})), {proto, proto});
    ASSERT_EQ(batch.ok(), expected.ok());
    if (!batch.ok() || row.Text("verdict") != "ok") continue;  // It was asked for another dtype.
    EXPECT_EQ(Hex(Record(Ok(batch->columns()[0].Cell(1)))), row.Text("canonical"));
  }
}

TEST(BatchDecoder, NamesTheFirstMismatch) {
  const Schema schema = Ok(Schema::Create({
      Spec::Fixed("a", DType::kInt64),
      Spec::Variable("v", DType::kFloat),
      Spec::Tensor("t", DType::kFloat, {-1, 2}).Optional(),
      Spec::Fixed("s", DType::kInt64, {2}).Optional().InSteps(),
  }));
  const auto refusal = [&](const std::string& bad) {
    std::vector<std::string> records(100, Record(ExampleBuilder().AddInt64("a", 1)));
    records[70] = records[70] + bad;
    records[71] = "";
    return std::string(Decode(schema, records).status().message());
  };
  EXPECT_EQ(refusal(Record(ExampleBuilder().AddFloat("a", 1))),
            "record 70: feature \"a\": expected 1 int64 value, but found 1 float value");
  EXPECT_EQ(refusal(Record(ExampleBuilder().AddInt64s("a", absl::Span<const int64_t>()))),
            "record 70: feature \"a\": expected 1 int64 value, but found 0 int64 values");
  EXPECT_EQ(refusal(Record(ExampleBuilder().AddBytes("v", "x"))),
            "record 70: feature \"v\": expected float values, but found 1 bytes value");
  EXPECT_EQ(
      refusal(Record(ExampleBuilder().AddTensor("t", View(Floats{1, 2, 3}, {1, 3})))),
      "record 70: feature \"t\": expected a tensor of float32 [?, 2], but found float32 [1, 3]");
  SequenceExampleBuilder sequence;
  sequence.steps().AddInt64s("s", {1, 2}).AddInt64("s", 3);
  EXPECT_EQ(
      refusal(Record(sequence)),
      "record 70: feature list \"s\": step 1: expected 2 int64 values, but found 1 int64 value");
  EXPECT_THAT(refusal("\x0a\x05"), testing::StartsWith("record 70: not a valid SequenceExample"));
  EXPECT_THAT(refusal(""), testing::StartsWith("record 71: feature \"a\": expected int64 [], but "
                                               "the record lacks it"));
}

TEST(BatchDecoder, ACompleteSchemaHidesNothing) {
  const Schema schema = Ok(Schema::Create({Spec::Fixed("a", DType::kInt64)}, {.complete = true}));
  const std::string good = Record(ExampleBuilder().AddInt64("a", 1).AddUnset("nothing"));
  const std::string extra = good + Record(ExampleBuilder().AddBytes("b", "x"));
  SequenceExampleBuilder lists;
  lists.steps().AddUnset("a").AddFloat("a", 1);
  EXPECT_TRUE(Decode(schema, {good}).ok());
  EXPECT_TRUE(Fails(Decode(schema, {good, extra}), Code::kInvalidArgument,
                    "record 1: feature \"b\": the schema lacks it"));
  EXPECT_TRUE(Fails(Decode(schema, {good + Record(lists)}), Code::kInvalidArgument,
                    "feature list \"a\": the schema lacks it"));
  EXPECT_TRUE(Decode(Ok(schema.Select({"a"})), {extra + Record(lists)}).ok());
  EXPECT_TRUE(Fails(schema.Select({"b"}), Code::kNotFound, "\"b\""));
}

TEST(BatchDecoder, LimitsWhatAWholeBatchMakesUp) {
  const std::string claim = Unhex("0801 1207 1205 08 80808020");  // 2^26 floats, and no value.
  const Schema open = Ok(Schema::Create({Spec::Tensor("t", DType::kFloat)}));
  const std::vector<std::string> records(1000, Record(ExampleBuilder().AddBytes("t", claim)));
  EXPECT_TRUE(Fails(Decode(open, records), Code::kResourceExhausted, "record 4: feature \"t\""));
  const Schema nulls = Ok(Schema::Create({Spec::Fixed("f", DType::kFloat, {1000}).Optional()}));
  EXPECT_TRUE(Decode(nulls, {"", ""}, {.max_fill_bytes = 8000}).ok());
  EXPECT_TRUE(Fails(Decode(nulls, {"", "", ""}, {.max_fill_bytes = 8000}), Code::kResourceExhausted,
                    "limit of 8000 bytes"));
}

TEST(BatchDecoder, IsUsableAfterAnError) {
  BatchDecoder decoder(Ok(Schema::Create(
      {Spec::Fixed("a", DType::kInt64), Spec::Fixed("b", DType::kInt64).Optional()})));
  const std::string bad = Record(ExampleBuilder().AddInt64("b", 5));
  const std::string good = Record(ExampleBuilder().AddInt64("a", 1));
  EXPECT_FALSE(decoder.Decode({bad}).ok());
  EXPECT_TRUE(Ok(decoder.Decode({good})).Find("b")->IsNull(0));
}

TEST(Schema, RefusesWhatCannotBeDecoded) {
  const auto refuses = [](const std::vector<Spec>& specs, const char* cause) {
    return Fails(Schema::Create(specs), Code::kInvalidArgument, cause);
  };
  const Spec pair = Spec::Fixed("a", DType::kInt64, {2});
  EXPECT_TRUE(refuses({Spec::Fixed("a", DType::kDouble)}, "\"a\": a list holds int64"));
  EXPECT_TRUE(refuses({Spec::Fixed("a", DType::kFloat, {-1})}, "negative"));
  EXPECT_TRUE(refuses({Spec::Tensor("a", DType::kFloat, {-2})}, "negative"));
  EXPECT_TRUE(refuses({Spec::Fixed("a", DType::kFloat, {1 << 20, 1 << 20})}, "too large"));
  EXPECT_TRUE(refuses({pair, pair.InSteps()}, "only one with this key"));
  EXPECT_TRUE(refuses({pair.WithDefault(View(Ints{1, 2, 3}))}, "the default: expected int64 [2]"));
  EXPECT_TRUE(refuses({pair.WithDefault(View(Floats{1}))}, "but found float32"));
  EXPECT_TRUE(refuses({pair.InSteps().WithDefault(View(Ints{1}))}, "cannot have a default"));
  EXPECT_TRUE(Fails(Schema::Create({pair}, {.record_type = RecordType::kTensor}),
                    Code::kInvalidArgument, "one tensor"));
}

TEST(Schema, OwnsItsDefaults) {
  Schema schema;
  {
    const std::vector<std::string> unknown = {"unknown"};
    schema = Ok(Schema::Create(
        {Spec::Fixed("s", DType::kString, {2}).WithDefault(Ok(TensorView::OfStrings(unknown, {}))),
         Spec::Tensor("t", DType::kDouble).WithDefault(View(std::vector<double>{0.1}, {})),
         Spec::Fixed("i", DType::kInt64).WithDefault(View(Ints{-5}))}));
  }
  const Batch batch = Ok(Decode(schema, {""}));
  EXPECT_EQ(batch.Find("s")->values.strings().bodies().view(), "unknownunknown");
  EXPECT_THAT(Ok(batch.Values<double>("t")), ElementsAre(0.1));
  EXPECT_THAT(Ok(batch.Values<int64_t>("i")), ElementsAre(-5));
}

TEST(BatchDecoder, ACompleteSchemaGoesByTheLastEntryOfAnUnknownKey) {
  const Schema schema = Ok(Schema::Create({}, {.complete = true}));
  const std::string with_value = Record(ExampleBuilder().AddInt64("a", 1));
  const std::string unset = Record(ExampleBuilder().AddUnset("a"));
  EXPECT_TRUE(Decode(schema, {with_value + unset}).ok());
  EXPECT_TRUE(Fails(Decode(schema, {unset + with_value}), Code::kInvalidArgument, "lacks it"));
}

}  // namespace
}  // namespace tenwire::test
