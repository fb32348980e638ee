#ifndef TENWIRE_FEATURE_KIND_H_
#define TENWIRE_FEATURE_KIND_H_

#include <cstdint>
#include <string_view>

namespace tenwire {

// The list that a feature holds, numbered as the fields of tf.train.Feature.
enum class FeatureKind : uint8_t { kUnset = 0, kBytes = 1, kFloat = 2, kInt64 = 3 };

constexpr std::string_view FeatureKindName(FeatureKind kind) {
  if (kind == FeatureKind::kUnset) return "unset";
  if (kind == FeatureKind::kBytes) return "bytes";
  return kind == FeatureKind::kFloat ? "float" : "int64";
}

}  // namespace tenwire

#endif  // TENWIRE_FEATURE_KIND_H_
