#include "example/batches.h"

#include "oracle/checks.h"
#include "support/random.h"

namespace tenwire::test {
namespace {

// The cell that `feature` must decode to, or "!" if it does not fit.
std::string ExpectedCell(const FeatureSpec& spec, const oracle::Feature& feature) {
  const std::vector<std::string> strings(feature.bytes_list().value().begin(),
                                         feature.bytes_list().value().end());
  const auto& floats = feature.float_list().value();
  const auto& ints = feature.int64_list().value();
  const int kind = feature.kind_case();
  if (kind == 0 && !spec.in_steps) return "null";
  if (kind == 0 ? spec.shape.has_value() : kListTypes[static_cast<size_t>(kind - 1)] != spec.dtype)
    return "!";
  if (spec.shape && spec.shape->at(0) != std::ssize(strings) + floats.size() + ints.size())
    return "!";
  if (spec.dtype == DType::kString) return Text(StringList(strings));
  return spec.dtype == DType::kFloat ? Text(absl::MakeConstSpan(floats))
                                     : Text(absl::MakeConstSpan(ints));
}

}  // namespace

std::string Expected(const FeatureSpec& spec, const oracle::SequenceExample& record) {
  if (!spec.in_steps) {
    const auto& features = record.context().feature();
    return features.contains(spec.key) ? ExpectedCell(spec, features.at(spec.key)) : "null";
  }
  const auto& lists = record.feature_lists().feature_list();
  if (!lists.contains(spec.key)) return "null";
  std::vector<std::string> steps;
  for (const oracle::Feature& step : lists.at(spec.key).feature())
    steps.push_back(ExpectedCell(spec, step));
  return "[" + absl::StrJoin(steps, "|") + "]";
}

bool CheckOddRecord(const std::string& input, const FeatureSpec& spec) {
  const absl::StatusOr<Batch> batch =
      Decode(Ok(Schema::Create({spec}, {.record_type = RecordType::kSequenceExample})),
             {input, input}, {.check_record_type = false});
  oracle::SequenceExample record;
  if (!ParseQuietly(input, record)) return false;  // The fault may be in a part that is not read.
  const std::string expected = Expected(spec, record);
  const bool fits = !expected.contains('!');
  EXPECT_EQ(batch.ok() ? Text(batch->columns()[0], 1) : "!", fits ? expected : "!") << Hex(input);
  return fits && expected != "null";
}

}  // namespace tenwire::test
