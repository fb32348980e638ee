// Records of the wrong type, schemas that match nothing, and inferred schemas that fail.

#include <string>
#include <vector>

#include "example/batches.h"
#include "record/records.h"
#include "support/files.h"
#include "tenwire/batch_reader.h"
#include "tenwire/sample.h"

namespace tenwire::test {
namespace {

// A double in field 1, a message in field 2 and a string in field 5.
std::string CreateOtherMessage() { return Unhex("09 9a9999999999b93f 1204 08011001 2a01 61"); }

std::string CreateSequenceRecord() {
  SequenceExampleBuilder sequence;
  sequence.context().AddInt64("id", 1);
  sequence.steps().AddInt64("frames", 2);
  return Record(sequence);
}

std::string CreateScalarRecord(std::string_view key) {
  return Record(ExampleBuilder().AddInt64(key, 1));
}

Schema CreateVariableSchema(const std::string& key) {
  return Ok(Schema::Create({FeatureSpec::Variable(key, DType::kInt64)}));
}

TEST(ExampleView, RejectsOtherRecordTypesUnlessTheCheckIsDisabled) {
  const std::string other = CreateOtherMessage();
  const std::string tensor = Unhex("0801 1200 2204 0000803f");
  const std::string sequence = CreateSequenceRecord();
  EXPECT_TRUE(Fails(ExampleView::Parse(other), Code::kInvalidArgument, "another Protocol Buffers"));
  EXPECT_TRUE(Fails(SequenceExampleView::Parse(other), Code::kInvalidArgument, "not an Example"));
  EXPECT_TRUE(Fails(ExampleView::Parse(tensor), Code::kInvalidArgument, "is a TensorProto"));
  EXPECT_TRUE(Fails(ExampleView::Parse(sequence), Code::kInvalidArgument, "is a SequenceExample"));
  EXPECT_EQ(Ok(ExampleView::Parse(other, {.check_record_type = false})).features().size(), 0);
  EXPECT_EQ(Ok(ExampleView::Parse(sequence, {.check_record_type = false})).features().size(), 1);
  for (const std::string& valid : {std::string(), Unhex("0a00"), CreateScalarRecord("a") + other}) {
    EXPECT_TRUE(ExampleView::Parse(valid).ok()) << Hex(valid);
  }
}

TEST(BatchDecoder, RejectsAnotherMessageInAnyRow) {
  const std::vector<std::string> records = {CreateScalarRecord("a"), "", CreateOtherMessage()};
  const Schema schema = CreateVariableSchema("a");
  EXPECT_TRUE(
      Fails(Decode(schema, records), Code::kInvalidArgument, "record 2: the record is another"));
  EXPECT_TRUE(Ok(Decode(schema, records, {.check_record_type = false})).Find("a")->IsNull(2));
  const Schema tensors = Ok(Schema::Create({FeatureSpec::Tensor("t", DType::kFloat)},
                                           {.record_type = RecordType::kTensor}));
  EXPECT_TRUE(Fails(Decode(tensors, records), Code::kInvalidArgument,
                    "the record type is Example, but the schema's is TensorProto"));
}

TEST(BatchDecoder, RejectsAKeyInTheOtherMap) {
  const FeatureSpec id = FeatureSpec::Variable("id", DType::kInt64);
  const FeatureSpec frames = FeatureSpec::Variable("frames", DType::kInt64);
  const auto decode = [](const std::vector<FeatureSpec>& specs) {
    return Decode(Ok(Schema::Create(specs)), {CreateSequenceRecord()});
  };
  EXPECT_TRUE(Fails(decode({id, frames}), Code::kInvalidArgument, "set in_steps"));
  EXPECT_TRUE(
      Fails(decode({id.InSteps(), frames.InSteps()}), Code::kInvalidArgument, "remove in_steps"));
  EXPECT_TRUE(decode({id, FeatureSpec::Variable("absent", DType::kInt64)}).ok());
}

TEST(CheckSchemaMatches, SamplesEveryFileAndStopsAtTheFirstMatch) {
  const Scratch scratch;
  WriteFile(scratch / "0", Frames({CreateScalarRecord("a"), CreateScalarRecord("a")}));
  WriteFile(scratch / "1", Frames({CreateScalarRecord("b")}));
  EXPECT_TRUE(CheckSchemaMatches({scratch / "*"}, CreateVariableSchema("b")).ok());
  EXPECT_TRUE(
      Fails(CheckSchemaMatches({scratch / "*"}, CreateVariableSchema("c")), Code::kInvalidArgument,
            R"(3 records: it names feature "c", but the records have feature "a", feature "b")"));
  WriteFile(scratch / "2", Frames({CreateOtherMessage()}));
  EXPECT_TRUE(CheckSchemaMatches({scratch / "*"}, CreateVariableSchema("b")).ok());
  EXPECT_TRUE(Fails(CheckSchemaMatches({scratch / "*"}, CreateVariableSchema("c")),
                    Code::kInvalidArgument, "2: record 0: the record is another"));
}

TEST(CheckSchemaMatches, LeavesCorruptionToTheReader) {
  const Scratch scratch;
  const std::string frame = Frames({CreateScalarRecord("a")});
  WriteFile(scratch / "0", frame + Flipped(frame, size_t{8} * 14) + frame);
  const Schema schema = CreateVariableSchema("b");
  EXPECT_TRUE(CheckSchemaMatches({scratch / "0"}, schema).ok());
  std::vector<SkippedRange> skipped;
  EXPECT_TRUE(Fails(CheckSchemaMatches({scratch / "0"}, schema, {.salvage = CollectInto(skipped)}),
                    Code::kInvalidArgument, "matches nothing"));
  EXPECT_TRUE(skipped.empty());
}

TEST(BatchReader, RejectsASchemaThatMatchesNothing) {
  const Scratch scratch;
  const std::string bytes = Frames({CreateScalarRecord("a"), CreateScalarRecord("b")});
  WriteFile(scratch / "0", bytes);
  const auto read_first_batch = [&](const std::string& key, const DecodeOptions& options) {
    RecordReader reader = Ok(RecordReader::Open(scratch / "0"));
    return BatchReader(CreateVariableSchema(key), options).Next(reader, 1);
  };
  EXPECT_TRUE(read_first_batch("b", {}).ok());
  EXPECT_TRUE(Fails(read_first_batch("c", {}), Code::kInvalidArgument, "matches nothing"));
  EXPECT_TRUE(read_first_batch("c", {.check_schema_match = false}).ok());

  RecordReader stream = FromPipe(bytes);
  BatchReader batches(CreateVariableSchema("c"));
  EXPECT_EQ(Ok(batches.Next(stream, 1))->rows(), 1);
  EXPECT_TRUE(
      Fails(batches.Next(stream, 2), Code::kInvalidArgument, "pipe: the schema matches nothing"));
}

TEST(BatchDecoder, PrintsTheSpecThatFitsAfterInference) {
  const std::vector<uint8_t> pixels(6);
  Summarizer sample;
  Ok(sample.Add(Record(ExampleBuilder().AddTensor("x", View(pixels, {2, 3})))));
  const Schema schema = Ok(sample.Finish().ToSchema());
  EXPECT_TRUE(Ok(schema.Select({"x"})).inferred());
  const std::string record = Record(ExampleBuilder().AddTensor("x", View(pixels, {6, 1})));
  EXPECT_TRUE(
      Fails(Decode(schema, {record}), Code::kInvalidArgument,
            "the schema was inferred from a sample of the records; to read this record too, "
            R"(pass a schema with FeatureSpec::Tensor("x", DType::kUInt8, {-1, -1}))"));
  EXPECT_TRUE(
      Fails(Decode(schema, {""}), Code::kInvalidArgument, "DType::kUInt8, {2, 3}).Optional()"));
}

}  // namespace
}  // namespace tenwire::test
