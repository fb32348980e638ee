#include <optional>

#include "example/rebuild.h"
#include "oracle/checks.h"
#include "support/corpus.h"
#include "support/random.h"
#include "tenwire/record_type.h"
#include "tenwire/serving.h"

namespace tenwire::test {

std::string AsBuilt(oracle::SequenceExample message) {
  message.DiscardUnknownFields();
  if (message.context().feature().empty()) message.clear_context();
  message.mutable_feature_lists();
  return Deterministic(message);
}

size_t CheckExample(const std::string& input, ExampleView& view) {
  const std::vector<char> exact(input.begin(), input.end());  // So that ASan sees an overread.
  oracle::Example expected;
  const bool valid = ParseQuietly(input, expected);
  const bool accepted = view.Reset({exact.data(), exact.size()}, {.check_record_type = false}).ok();
  EXPECT_EQ(accepted, valid) << Hex(input);
  if (!valid || !accepted) return 0;
  expected.DiscardUnknownFields();
  expected.mutable_features();
  EXPECT_EQ(Hex(Rebuild(view)), Hex(Deterministic(expected))) << Hex(input);
  return view.features().size();
}

size_t CheckSequenceExample(const std::string& input, SequenceExampleView& view) {
  const std::vector<char> exact(input.begin(), input.end());
  oracle::SequenceExample expected;
  const bool valid = ParseQuietly(input, expected);
  const bool accepted = view.Reset({exact.data(), exact.size()}, {.check_record_type = false}).ok();
  EXPECT_EQ(accepted, valid) << Hex(input);
  const RecordType type = DetectRecordType({exact.data(), exact.size()});
  if (type == RecordType::kExample || type == RecordType::kSequenceExample) {
    EXPECT_TRUE(valid) << Hex(input);
    EXPECT_EQ(type == RecordType::kSequenceExample, expected.has_feature_lists()) << Hex(input);
  }
  if (!valid || !accepted) return 0;
  EXPECT_EQ(Hex(Rebuild(view)), Hex(AsBuilt(expected))) << Hex(input);
  size_t steps = 0;
  for (const FeatureListView& list : view.lists()) steps += list.steps().size();
  return steps;
}

size_t CheckResponse(const std::string& input) {
  const std::vector<char> exact(input.begin(), input.end());
  oracle::PredictResponse expected;
  const absl::StatusOr<PredictResponse> response =
      PredictResponse::Parse({exact.data(), exact.size()});
  EXPECT_EQ(response.ok(), ParseQuietly(input, expected)) << Hex(input);
  if (!response.ok()) return 0;
  const oracle::ModelSpec& spec = expected.model_spec();
  const ModelSpec& model = response->model();
  EXPECT_EQ(model.name + "/" + model.signature, spec.name() + "/" + spec.signature_name());
  EXPECT_EQ(model.version,
            spec.has_version() ? std::optional(spec.version().value()) : std::nullopt);
  EXPECT_EQ(model.version_label,
            spec.has_version_label() ? std::optional(spec.version_label()) : std::nullopt);
  EXPECT_EQ(response->outputs().size(), expected.outputs().size()) << Hex(input);
  for (const PredictResponse::Output& output : response->outputs()) {
    oracle::TensorProto tensor;
    EXPECT_TRUE(ParseQuietly(std::string(output.proto), tensor));
    EXPECT_EQ(Deterministic(tensor),
              Deterministic(expected.outputs().at(std::string(output.name))));
  }
  return response->outputs().size();
}

}  // namespace tenwire::test
