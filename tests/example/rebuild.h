#ifndef TENWIRE_TESTS_EXAMPLE_REBUILD_H_
#define TENWIRE_TESTS_EXAMPLE_REBUILD_H_

#include <deque>
#include <string>
#include <vector>

#include "support/status.h"
#include "support/streams.h"
#include "tenwire/sequence_example_builder.h"
#include "tenwire/sequence_example_view.h"

namespace tenwire::test {

template <typename T>
std::vector<T> ValuesOf(const FeatureView& feature) {
  std::vector<T> values(feature.size());
  Ok(feature.CopyTo(absl::MakeSpan(values)));
  return values;
}

// Decodes features, and keeps their values for a builder to borrow.
class Copier {
 public:
  void Add(const FeatureView& feature, ExampleBuilder& builder) {
    const std::string_view key = feature.key();
    if (feature.kind() == FeatureKind::kBytes) {
      builder.AddBytesList(key, strings_.emplace_back(ValuesOf<std::string_view>(feature)));
    } else if (feature.kind() == FeatureKind::kFloat) {
      builder.AddFloats(key, floats_.emplace_back(ValuesOf<float>(feature)));
    } else if (feature.kind() == FeatureKind::kInt64) {
      builder.AddInt64s(key, ints_.emplace_back(ValuesOf<int64_t>(feature)));
    } else {
      builder.AddUnset(key);
    }
  }

  void AddInReverse(const ExampleView& view, ExampleBuilder& builder) {
    for (size_t i = view.features().size(); i-- > 0;) Add(view.features()[i], builder);
  }

 private:
  std::deque<std::vector<int64_t>> ints_;
  std::deque<std::vector<float>> floats_;
  std::deque<std::vector<std::string_view>> strings_;
};

// Both decode every value of `view`, and serialize them again with the keys added in reverse.
inline std::string Rebuild(const ExampleView& view) {
  Copier copier;
  ExampleBuilder builder;
  copier.AddInReverse(view, builder);
  return SerializeAllWays(builder);
}

inline std::string Rebuild(const SequenceExampleView& view) {
  Copier copier;
  SequenceExampleBuilder builder;
  copier.AddInReverse(view.context(), builder.context());
  for (size_t i = view.lists().size(); i-- > 0;) {
    builder.AddList(view.lists()[i].key());
    for (const FeatureView& step : view.lists()[i].steps()) copier.Add(step, builder.steps());
  }
  return SerializeAllWays(builder);
}

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_EXAMPLE_REBUILD_H_
