// The features of a dataset's records, as columns of a batch hold them.

#ifndef TENWIRE_SCHEMA_H_
#define TENWIRE_SCHEMA_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/dtype.h"
#include "tenwire/record_type.h"
#include "tenwire/tensor.h"

namespace tenwire {

// One feature of a schema. A feature that has no kind counts as missing, as in TensorFlow. Under a
// tensor spec with no default whose first dimension varies, it is a tensor of zero rows instead.
struct FeatureSpec {
  enum class Form : uint8_t { kFixed, kVariable, kTensor };

  // A list of kInt64, kFloat or kString with as many values as `shape` has elements.
  static FeatureSpec Fixed(std::string key, DType dtype, std::vector<int64_t> shape = {});

  // Such a list of any length. It may always be missing.
  static FeatureSpec Variable(std::string key, DType dtype);

  // One serialized tensor of any dtype. A dimension of -1 admits any size, and no shape any rank.
  static FeatureSpec Tensor(std::string key, DType dtype);
  static FeatureSpec Tensor(std::string key, DType dtype, std::vector<int64_t> shape);

  // Copies with one of the fields below set.
  FeatureSpec Optional() const;
  FeatureSpec WithDefault(const TensorView& value) const;
  FeatureSpec InSteps() const;

  // Whether every row, or every step, has the same shape, so that a column is one array.
  bool stacks() const;

  // Such as "float32 [2, 3]", "list of int64" or "tensor of uint8 [?, ?, 3]".
  std::string Describe() const;

  std::string key;
  Form form = Form::kFixed;
  DType dtype = DType::kFloat;
  std::optional<std::vector<int64_t>> shape = std::nullopt;

  // Whether a record may lack the feature. Its row is then null.
  bool optional = false;

  // Stands in for a missing feature instead. For kFixed, one value is repeated to fill the shape.
  // Borrowed until the Schema is made.
  std::optional<TensorView> default_value = std::nullopt;

  // Whether the key names a feature list of a SequenceExample. Form and shape are then each step's.
  bool in_steps = false;
};

struct SchemaOptions {
  // kExample becomes kSequenceExample if a feature is in steps. With kTensor or kOther, the whole
  // record is the only feature: a tensor, or one string.
  RecordType record_type = RecordType::kExample;

  // Whether a feature that the schema lacks is an error. Otherwise it is left out when reading.
  bool complete = false;

  // Whether the schema was inferred from a sample. The error for a record that does not fit then
  // says so, and prints a FeatureSpec that fits.
  bool inferred = false;
};

// Checked features with distinct keys. Immutable and cheap to copy.
class Schema {
 public:
  static absl::StatusOr<Schema> Create(std::vector<FeatureSpec> features,
                                       const SchemaOptions& options = {});

  // The schema of records that are not parsed: one string, under kRecordKey.
  static Schema Raw();
  static constexpr std::string_view kRecordKey = "record";

  // No features.
  Schema();

  absl::Span<const FeatureSpec> features() const;
  RecordType record_type() const;
  bool complete() const;
  bool inferred() const;

  // The feature with this key, or null.
  const FeatureSpec* Find(std::string_view key) const;

  // The schema of just these features, in this order, which leaves all others out.
  absl::StatusOr<Schema> Select(absl::Span<const std::string> keys) const;

 private:
  struct Contents;

  std::shared_ptr<const Contents> contents_;
};

}  // namespace tenwire

#endif  // TENWIRE_SCHEMA_H_
