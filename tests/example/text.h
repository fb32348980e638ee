// Features in the text form that tests/corpus/README.md defines.

#ifndef TENWIRE_TESTS_EXAMPLE_TEXT_H_
#define TENWIRE_TESTS_EXAMPLE_TEXT_H_

#include <bit>
#include <format>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "example/rebuild.h"
#include "support/corpus.h"
#include "tenwire/batch.h"
#include "tenwire/sequence_example_view.h"

namespace tenwire::test {

inline std::string Text(absl::Span<const int64_t> values) {
  return "int64(" + absl::StrJoin(values, ",") + ")";
}

inline std::string Text(absl::Span<const float> values) {
  std::vector<std::string> items;
  for (const float value : values) {
    items.push_back(std::format("{:08x}", std::bit_cast<uint32_t>(value)));
  }
  return "float(" + absl::StrJoin(items, ",") + ")";
}

inline std::string Text(const StringList& values) {
  std::vector<std::string> items(values.size());
  for (size_t i = 0; i < values.size(); ++i) items[i] = "x" + Hex(values[i].view());
  return "bytes(" + absl::StrJoin(items, ",") + ")";
}

inline std::string Text(const FeatureView& feature) {
  if (feature.kind() == FeatureKind::kUnset) return "none";
  if (feature.kind() == FeatureKind::kInt64)
    return Text(absl::Span<const int64_t>(ValuesOf<int64_t>(feature)));
  if (feature.kind() == FeatureKind::kFloat)
    return Text(absl::Span<const float>(ValuesOf<float>(feature)));
  const std::vector<std::string_view> values = ValuesOf<std::string_view>(feature);
  return Text(StringList(values));
}

inline std::string Text(const ExampleView& view) {
  std::vector<std::string> entries;
  for (const FeatureView& feature : view.features()) {
    entries.push_back("x" + Hex(feature.key()) + "=" + Text(feature));
  }
  return "{" + absl::StrJoin(entries, ";") + "}";
}

inline std::string Text(const SequenceExampleView& view) {
  std::vector<std::string> entries;
  for (const FeatureListView& list : view.lists()) {
    std::vector<std::string> steps;
    for (const FeatureView& step : list.steps()) steps.push_back(Text(step));
    entries.push_back("x" + Hex(list.key()) + "=[" + absl::StrJoin(steps, "|") + "]");
  }
  return Text(view.context()) + "{" + absl::StrJoin(entries, ";") + "}";
}

// One row of a column of lists, or "null".
inline std::string Text(const Column& column, size_t row) {
  const auto cell = [&](int64_t index) {
    const TensorView values = Ok(column.Cell(static_cast<size_t>(index)));
    if (values.dtype() == DType::kString) return Text(values.strings());
    if (values.dtype() == DType::kFloat) return Text(Ok(values.AsSpan<float>()));
    return Text(Ok(values.AsSpan<int64_t>()));
  };
  if (column.IsNull(row)) return "null";
  if (column.step_offsets.empty()) return cell(static_cast<int64_t>(row));
  std::vector<std::string> steps;
  for (int64_t i = column.step_offsets[row]; i < column.step_offsets[row + 1]; ++i) {
    steps.push_back(cell(i));
  }
  return "[" + absl::StrJoin(steps, "|") + "]";
}

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_EXAMPLE_TEXT_H_
