// What the codecs ask of the features of a Schema.

#ifndef TENWIRE_SRC_EXAMPLE_SPECS_H_
#define TENWIRE_SRC_EXAMPLE_SPECS_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "example/fields.h"
#include "tensor/access.h"
#include "tenwire/feature_kind.h"
#include "tenwire/schema.h"

namespace tenwire::internal {

// The list that holds values of kInt64, kFloat or kString.
inline FeatureKind KindOf(DType list) {
  if (list == DType::kInt64) return FeatureKind::kInt64;
  return list == DType::kFloat ? FeatureKind::kFloat : FeatureKind::kBytes;
}

inline FeatureKind KindOf(const FeatureSpec& spec) {
  return spec.form == FeatureSpec::Form::kTensor ? FeatureKind::kBytes : KindOf(spec.dtype);
}

// The elements of one row or step. Requires spec.stacks().
inline uint64_t ElementsOf(const FeatureSpec& spec) { return *TryCountElements(*spec.shape); }

inline bool ShapeFits(const FeatureSpec& spec, Shape shape) {
  return !spec.shape || std::ranges::equal(*spec.shape, shape, [](int64_t wanted, int64_t size) {
    return wanted == -1 || wanted == size;
  });
}

// Whether `spec` is of tensors that may have zero rows, and so accepts an empty list as one.
inline bool AllowsZeroRows(const FeatureSpec& spec) {
  return spec.form == FeatureSpec::Form::kTensor &&
         (!spec.shape || (!spec.shape->empty() && spec.shape->front() <= 0));
}

// Widens the shape of a tensor spec so that it allows zero rows. A scalar widens to any rank.
inline void WidenFirstDimension(std::optional<std::vector<int64_t>>& shape) {
  if (shape && !shape->empty()) {
    shape->front() = -1;
  } else {
    shape.reset();
  }
}

inline absl::Status CheckTensorFits(const FeatureSpec& spec, const TensorView& tensor) {
  if (tensor.dtype() == spec.dtype && ShapeFits(spec, tensor.shape())) return absl::OkStatus();
  return Mismatch(Cat("a ", spec.Describe()), tensor.Describe());
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_SPECS_H_
