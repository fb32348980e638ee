#include "tenwire/summary.h"

#include <string>
#include <vector>

#include "example/batches.h"
#include "record/records.h"
#include "support/files.h"
#include "tenwire/sample.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;
using Bytes8 = std::vector<uint8_t>;

Summary Summarize(const std::vector<std::string>& records) {
  Summarizer summarizer;
  for (size_t i = 0; i < records.size(); ++i) Ok(summarizer.Add(records[i], "file", i));
  return summarizer.Finish();
}

std::vector<std::string> Describe(const Schema& schema) {
  std::vector<std::string> lines;
  for (const FeatureSpec& spec : schema.features()) {
    lines.push_back(spec.key + (spec.in_steps ? ": steps of " : ": ") + spec.Describe() +
                    (spec.optional ? "?" : ""));
  }
  return lines;
}

TEST(Summary, InfersTheNarrowestSchemaThatReadsTheSample) {
  SequenceExampleBuilder first;
  first.context()
      .AddInt64("id", 1)
      .AddFloats("box", {1, 2})
      .AddInt64s("ids", {1, 2})
      .AddUnset("no");
  const Bytes8 pixels(6);
  first.context().AddTensor("image", View(pixels, {2, 3})).AddBytes("name", "caf\xc3\xa9");
  first.steps().AddFloat("t", 1).AddFloat("t", 2);
  ExampleBuilder second;
  second.AddInt64("id", 2).AddUnset("box").AddInt64("ids", 3).AddBytes("name", "");
  second.AddTensor("image", Ok(View(pixels, {2, 3}).Rows(0, 1)));
  const std::vector<std::string> records = {Record(second), Record(first)};
  const Summary summary = Summarize(records);
  EXPECT_EQ(summary.record_type, RecordType::kSequenceExample);
  const Schema schema = Ok(summary.ToSchema());
  EXPECT_THAT(Describe(schema), ElementsAre("box: float32 [2]?", "id: int64 []",
                                            "ids: list of int64?", "image: tensor of uint8 [?, 3]",
                                            "name: string []", "t: steps of float32 []?"));
  EXPECT_TRUE(schema.complete());
  EXPECT_TRUE(Decode(schema, records).ok());
  const FeatureSummary& ids = summary.features[2];
  EXPECT_THAT((std::array{ids.records, ids.length.min, ids.length.max}), ElementsAre(2, 1, 2));
  EXPECT_EQ(summary.features[4].content, BytesContent::kText);
  EXPECT_EQ(summary.features[5].kind, FeatureKind::kUnset);
  EXPECT_EQ(summary.features[6].steps.max, 2);
}

TEST(Summary, SeesInsideBytes) {
  const std::string jpeg = "\xff\xd8\xff\xe0";
  const std::string png = "\x89PNG\r\n\x1a\n";
  const std::string floats = Record(View(std::vector<float>{1}));
  const std::string ints = Record(View(std::vector<int32_t>{1}, {}));
  const auto content = [](const std::vector<std::string>& values) {
    return Summarize({Record(ExampleBuilder().AddBytesList("b", values))}).features[0].content;
  };
  EXPECT_EQ(content({"a", "\xff", "b"}), BytesContent::kBinary);
  EXPECT_EQ(content({std::string(4, '\0')}), BytesContent::kBinary);
  EXPECT_EQ(content({"", jpeg}), BytesContent::kJpeg);
  EXPECT_EQ(content({png}), BytesContent::kPng);
  EXPECT_EQ(content({png, jpeg, png}), BytesContent::kImage);
  EXPECT_EQ(content({floats, ints}), BytesContent::kTensor);
  EXPECT_EQ(content({floats, "text"}), BytesContent::kBinary);

  EXPECT_THAT(Describe(Ok(Summarize({floats, floats}).ToSchema())),
              ElementsAre("record: tensor of float32 [1]"));
  for (const std::string& other : {ints, jpeg, std::string()}) {
    const Schema schema = Ok(Summarize({floats, other}).ToSchema());
    EXPECT_EQ(Text(Ok(Decode(schema, {floats, other})).columns()[0], 1),
              "bytes(x" + Hex(other) + ")");
  }
}

TEST(Summary, NamesWhereKindsConflict) {
  const Summary summary = Summarize({Record(ExampleBuilder().AddInt64("a", 1).AddInt64("b", 1)),
                                     Record(ExampleBuilder().AddFloat("a", 1))});
  EXPECT_TRUE(
      Fails(summary.ToSchema(), Code::kInvalidArgument,
            "\"a\": it has int64 values in record 0 of file, but float values in record 1"));
  EXPECT_FALSE(Ok(summary.ToSchema({"b"})).complete());
  EXPECT_TRUE(Fails(summary.ToSchema({"c"}), Code::kNotFound, "\"c\""));
}

TEST(Summary, SamplesEveryFile) {
  const Scratch scratch;
  for (const std::string key : {"a", "b", "c"}) {
    const std::vector<std::string> records(50, Record(ExampleBuilder().AddInt64(key, 1)));
    WriteFile(scratch / key, Written(records, {.compression = Compression::kGzip}));
  }
  EXPECT_EQ(Ok(SummarizeFiles({scratch / "*"}, {.records = 30})).records, 30);
  EXPECT_EQ(Ok(SummarizeFiles({scratch / "*"}, {.bytes = 1})).records, 3);
  EXPECT_EQ(Ok(InferSchema({scratch / "*"}, {.records = 1})).features().size(), 3);
}

}  // namespace
}  // namespace tenwire::test
