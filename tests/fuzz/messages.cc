// The parsers of Protocol Buffers messages, beside libprotobuf.

#include <string>
#include <vector>

#include "example/batches.h"
#include "fuzz/targets.h"
#include "oracle/checks.h"
#include "support/random.h"
#include "tenwire/serving.h"
#include "tenwire/summary.h"

namespace tenwire::test {
namespace {

constexpr uint64_t kSmallFill = 1 << 16;

// The canonical bytes of a tensor, or "!". Its fill limit is not reached before a batch's.
std::string Reparsed(std::string_view proto, std::optional<DType> dtype = std::nullopt) {
  const absl::StatusOr<Tensor> tensor = ParseTensor(proto, {dtype, 16 * kSmallFill});
  return tensor.ok() ? Record(*tensor) : "!";
}

// The schema that is inferred from a record decodes it, and any record with the same content.
void CheckInferred(const std::string& input, const oracle::SequenceExample& message) {
  Summarizer sample;
  Ok(sample.Add(input));
  const absl::StatusOr<Schema> schema = sample.Finish().ToSchema();
  if (!schema.ok()) return;
  const absl::StatusOr<Batch> batch = Decode(*schema, {input, input}, {kSmallFill});
  if (absl::IsResourceExhausted(batch.status())) return;
  ASSERT_TRUE(batch.ok()) << batch.status();
  if (schema->record_type() == RecordType::kTensor || schema->record_type() == RecordType::kOther ||
      batch->columns().empty()) {
    return;
  }
  const Batch plain = Ok(Decode(*schema, {Deterministic(message), input}, {kSmallFill}));
  EXPECT_EQ(Ok(Encode(batch->columns(), *schema)), Ok(Encode(plain.columns(), *schema)));
}

void CheckTensorColumn(const std::string& input, const oracle::SequenceExample& message) {
  const auto& features = message.context().feature();
  if (!features.contains("a") || features.at("a").bytes_list().value_size() != 1) return;
  for (const DType dtype : {DType::kFloat, DType::kString, DType::kBool, DType::kInt32}) {
    const Schema schema = Ok(Schema::Create(
        {{.key = "a", .form = FeatureSpec::Form::kTensor, .dtype = dtype, .shape = std::nullopt}}));
    const absl::StatusOr<Batch> batch = Decode(schema, {input}, {kSmallFill});
    if (absl::IsResourceExhausted(batch.status())) continue;
    EXPECT_EQ(batch.ok() ? Record(Ok(batch->columns()[0].Cell(0))) : "!",
              Reparsed(features.at("a").bytes_list().value(0), dtype));
  }
}

}  // namespace

void FuzzTensor(const std::string& input) {
  CheckTensor(input);
  // An unknown field in front leaves it to the general path.
  EXPECT_EQ(Reparsed(input), Reparsed(Unhex("f80700") + input));
}

void FuzzExample(const std::string& input) {
  ExampleView view;
  CheckExample(input, view);
}

void FuzzSequenceExample(const std::string& input) {
  SequenceExampleView view;
  CheckSequenceExample(input, view);
}

// The first byte chooses a feature.
void FuzzBatch(const std::string& input) {
  if (input.empty()) return;
  const auto choice = static_cast<uint8_t>(input[0]);
  const std::string record = input.substr(1);
  const DType dtype = kListTypes[choice % 3];
  const int64_t length = (choice / 3) % 4;
  FeatureSpec spec = length == 3 ? FeatureSpec::Variable("a", dtype)
                                 : FeatureSpec::Fixed("a", dtype, {length}).Optional();
  spec.in_steps = choice >= 128;
  CheckOddRecord(record, spec);
  oracle::SequenceExample message;
  const bool valid = ParseQuietly(record, message);
  CheckInferred(record, message);
  if (valid) CheckTensorColumn(record, message);
}

void FuzzResponse(const std::string& input) {
  if (CheckResponse(input) == 0) return;
  const PredictResponse response = Ok(PredictResponse::Parse(input));
  for (const PredictResponse::Output& output : response.outputs()) {
    CheckTensor(std::string(output.proto));
  }
}

}  // namespace tenwire::test
