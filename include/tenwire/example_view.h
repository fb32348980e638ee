#ifndef TENWIRE_EXAMPLE_VIEW_H_
#define TENWIRE_EXAMPLE_VIEW_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/feature_kind.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"

namespace tenwire {

namespace internal {
class ExampleParser;
}  // namespace internal

// One feature of an ExampleView. Valid until that view is reset or destroyed.
class FeatureView {
 public:
  std::string_view key() const { return key_; }
  FeatureKind kind() const { return kind_; }

  // The number of values.
  size_t size() const { return size_; }

  // Decodes the values. The kind must match and `out` must have size() elements. Bytes values
  // point into the parsed input.
  absl::Status CopyTo(absl::Span<int64_t> out) const;
  absl::Status CopyTo(absl::Span<float> out) const;
  absl::Status CopyTo(absl::Span<std::string_view> out) const;

  // The values of a float list in place, little-endian and usually misaligned, if they lie in one
  // piece, as every common writer leaves them.
  std::optional<std::string_view> float_bytes() const;

 private:
  friend class internal::ExampleParser;

  absl::Status Check(FeatureKind kind, size_t size) const;

  std::string_view key_;
  const std::string_view* runs_ = nullptr;  // Each is a packed run, or one bytes value.
  int64_t integer_ = 0;                     // The only value of an int64 list that has no run.
  uint32_t first_run_ = 0;
  uint32_t num_runs_ = 0;
  uint32_t size_ = 0;
  uint32_t position_ = 0;  // Among the entries of the input.
  FeatureKind kind_ = FeatureKind::kUnset;
};

struct ExampleParseOptions {
  // Whether it is an error if parsing would drop the record's content: the feature lists of a
  // SequenceExample that is parsed as an Example, or all fields of another message type. If false,
  // the parser accepts exactly what Protocol Buffers accepts.
  bool check_record_type = true;
};

// A parsed tf.train.Example that points into its input, which must outlive it.
//
// Follows the rules of Protocol Buffers: of two features with one key the last wins, and unknown
// fields are skipped. Move-only, and safe to read from several threads.
class ExampleView {
 public:
  static absl::StatusOr<ExampleView> Parse(std::string_view example,
                                           const ExampleParseOptions& options = {});

  ExampleView() = default;
  ExampleView(ExampleView&&) = default;
  ExampleView& operator=(ExampleView&&) = default;

  // Parses another Example; once warm, without allocating. After an error the view is empty.
  absl::Status Reset(std::string_view example, const ExampleParseOptions& options = {});

  // A temporary string would be gone before the view is used.
  template <std::same_as<std::string> Temporary>
  static void Parse(Temporary&& example, const ExampleParseOptions& options = {}) = delete;
  template <std::same_as<std::string> Temporary>
  void Reset(Temporary&& example, const ExampleParseOptions& options = {}) = delete;

  // All features, in ascending byte order of their keys.
  absl::Span<const FeatureView> features() const { return features_; }

  // The feature with this key, or null.
  const FeatureView* Find(std::string_view key) const;

  // The only value of a feature. A missing key is kNotFound; another kind or length is
  // kInvalidArgument.
  absl::StatusOr<int64_t> GetInt64(std::string_view key) const;
  absl::StatusOr<float> GetFloat(std::string_view key) const;
  absl::StatusOr<std::string_view> GetBytes(std::string_view key) const;

  // All values of a feature.
  absl::StatusOr<std::vector<int64_t>> GetInt64s(std::string_view key) const;
  absl::StatusOr<std::vector<float>> GetFloats(std::string_view key) const;
  absl::StatusOr<std::vector<std::string_view>> GetBytesList(std::string_view key) const;

  // The only bytes value of a feature, through the functions of tensor_proto.h.
  absl::StatusOr<TensorView> ViewTensor(std::string_view key,
                                        const ParseOptions& options = {}) const;
  absl::StatusOr<Tensor> ParseTensor(std::string_view key, const ParseOptions& options = {}) const;

 private:
  friend class internal::ExampleParser;

  std::vector<FeatureView> features_;
  std::vector<std::string_view> runs_;
};

}  // namespace tenwire

#endif  // TENWIRE_EXAMPLE_VIEW_H_
