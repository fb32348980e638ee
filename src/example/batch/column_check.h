#ifndef TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_CHECK_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_CHECK_H_

#include "absl/status/statusor.h"
#include "tenwire/batch.h"
#include "tenwire/dtype.h"
#include "tenwire/schema.h"

namespace tenwire::internal {

// How the cells of a column go into records.
struct StoredType {
  bool operator==(const StoredType&) const = default;
  std::string Describe() const;

  DType dtype = DType::kFloat;  // Of the list, or of the tensors.
  bool tensors = false;
  bool in_steps = false;
};

// An error if `spec` is not null and differs in whether it has steps.
absl::Status CheckSteps(bool in_steps, const FeatureSpec* spec);

// Checks one cell against `spec`, unless that is null.
absl::StatusOr<StoredType> CheckValue(const TensorView& cell, Column::Storage storage,
                                      bool in_steps, const FeatureSpec* spec);

// Checks that the parts of `column` agree with one another, and with `spec` unless that is null.
absl::StatusOr<StoredType> CheckColumn(const Column& column, const FeatureSpec* spec);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_CHECK_H_
