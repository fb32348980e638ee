// The field numbers of tf.train.Example and SequenceExample. Those of Feature are the values of
// FeatureKind.

#ifndef TENWIRE_SRC_EXAMPLE_FIELDS_H_
#define TENWIRE_SRC_EXAMPLE_FIELDS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/text.h"
#include "tenwire/feature_kind.h"

namespace tenwire::internal {

inline constexpr uint32_t kFeaturesField = 1;  // In Example, and the context of SequenceExample.
inline constexpr uint32_t kListsField = 2;     // In SequenceExample.
inline constexpr uint32_t kEntryField = 1;     // In Features and FeatureLists.
inline constexpr uint32_t kStepField = 1;      // In FeatureList.
inline constexpr uint32_t kValuesField = 1;    // In BytesList, FloatList and Int64List.

// What errors call a feature, or a feature list.
inline std::string NameFeature(std::string_view key, bool list = false) {
  return Cat(list ? "feature list " : "feature ", Quote(key));
}

// `status` as an error of that feature.
inline absl::Status AtFeature(std::string_view key, const absl::Status& status, bool list = false) {
  return At(NameFeature(key, list), status);
}

// Such as "2 float values".
inline std::string DescribeList(FeatureKind kind, size_t size) {
  if (kind == FeatureKind::kUnset) return "no list";
  return Cat(size, " ", FeatureKindName(kind), size == 1 ? " value" : " values");
}

inline absl::Status Mismatch(std::string_view expected, std::string_view found) {
  return absl::InvalidArgumentError(Cat("expected ", expected, ", but found ", found));
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_FIELDS_H_
