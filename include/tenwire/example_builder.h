#ifndef TENWIRE_EXAMPLE_BUILDER_H_
#define TENWIRE_EXAMPLE_BUILDER_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/bytes.h"
#include "tenwire/encodable.h"
#include "tenwire/feature_kind.h"
#include "tenwire/tensor.h"

namespace tenwire {

// Builds a tf.train.Example, to pass to a RecordWriter or to Serialize.
//
// Keys, single numbers and numbers in braces are copied. All other values are borrowed, and read
// when the Example is written; a temporary would be gone by then, so passing one does not compile.
// Keys may be added in any order and are written in ascending byte order. A key that is not UTF-8,
// or is added twice, is an error when the Example is written.
//
// Call Clear() between rows: once warm, the builder allocates nothing. Move-only. Not thread-safe,
// even to write.
class ExampleBuilder final : public Encodable {
 public:
  ExampleBuilder() = default;
  ExampleBuilder(ExampleBuilder&&) = default;
  ExampleBuilder& operator=(ExampleBuilder&&) = default;

  // An int64_list.
  ExampleBuilder& AddInt64(std::string_view key, int64_t value);
  ExampleBuilder& AddInt64s(std::string_view key, absl::Span<const int64_t> values);
  ExampleBuilder& AddInt64s(std::string_view key, std::initializer_list<int64_t> values);
  ExampleBuilder& AddInt64s(std::string_view key, std::vector<int64_t>&& values) = delete;

  // A float_list.
  ExampleBuilder& AddFloat(std::string_view key, float value);
  ExampleBuilder& AddFloats(std::string_view key, absl::Span<const float> values);
  ExampleBuilder& AddFloats(std::string_view key, std::initializer_list<float> values);
  ExampleBuilder& AddFloats(std::string_view key, std::vector<float>&& values) = delete;

  // The same lists from little-endian bytes, which may be misaligned or behind a ByteProvider.
  ExampleBuilder& AddRawInt64s(std::string_view key, Bytes values);
  ExampleBuilder& AddRawFloats(std::string_view key, Bytes values);

  // A bytes_list.
  ExampleBuilder& AddBytes(std::string_view key, Bytes value);
  ExampleBuilder& AddBytesList(std::string_view key, const StringList& values);
  template <std::same_as<std::string> Temporary>
  ExampleBuilder& AddBytes(std::string_view key, Temporary&& value) = delete;

  // A bytes_list of serialized tensors, which tf.io.parse_tensor reads. The views are copied.
  ExampleBuilder& AddTensor(std::string_view key, const TensorView& value);
  ExampleBuilder& AddTensors(std::string_view key, absl::Span<const TensorView> values);

  // A list or a serialized tensor, whichever value_mapping.h says. Numbers that must be widened or
  // gathered for a list are copied.
  ExampleBuilder& AddValue(std::string_view key, const TensorView& value);

  // A feature with no kind, which TensorFlow's parsing ops take as missing.
  ExampleBuilder& AddUnset(std::string_view key);

  // Removes all features and keeps the memory.
  void Clear();

  size_t size() const { return entries_.size(); }

  absl::StatusOr<uint64_t> EncodedSize() const override;

 private:
  friend class SequenceExampleBuilder;

  // How a feature's values were given.
  enum class Form : uint8_t { kNone, kInt64, kInt64s, kFloat, kFloats, kBytes, kStrings, kTensors };

  struct Entry {
    bool is_short_number() const;  // Whether it has a fast path.

    size_t key_offset;  // In keys_.
    size_t key_size;
    uint64_t value;  // A number's bits, or an index into bytes_, strings_ or tensors_.
    size_t count;    // Of tensors.
    FeatureKind kind;
    Form form;
    mutable uint64_t values_size;  // As last measured: a packed run, or all fields of a bytes_list.
  };

  struct SizedTensor {
    TensorView view;
    mutable uint64_t size = 0;  // As last measured.
  };

  struct Place {
    size_t index;  // In entries_.
    size_t key_size;
  };

  ExampleBuilder& Add(std::string_view key, FeatureKind kind, Form form, uint64_t value,
                      size_t count = 1);
  ExampleBuilder& AddBorrowed(std::string_view key, FeatureKind kind, Form form,
                              const Bytes& values);
  absl::Span<char> NewCopy(size_t size);
  Bytes Own(const void* values, size_t size);
  std::string_view KeyOf(const Entry& entry) const {
    return {keys_.data() + entry.key_offset, entry.key_size};
  }
  absl::Status OrderKeys() const;
  absl::StatusOr<uint64_t> MeasureValues(const Entry& entry) const;
  void EncodeValues(const Entry& entry, internal::Output& out) const;
  void EncodeTo(internal::Output& out) const override;

  std::vector<Entry> entries_;
  std::string keys_;  // Only the first keys_size_ bytes belong to this row.
  size_t keys_size_ = 0;
  std::vector<Bytes> bytes_;
  std::vector<StringList> strings_;
  std::vector<SizedTensor> tensors_;  // Only the first num_tensors_ belong to this row.
  size_t num_tensors_ = 0;
  std::vector<std::vector<char>> copies_;  // Likewise the first num_copies_.
  size_t num_copies_ = 0;
  absl::Status error_;  // Of AddValue.

  // Set by EncodedSize for EncodeTo.
  mutable std::vector<Place> order_;  // By ascending key.
  mutable std::string ordered_keys_;  // What the keys were when order_ was made.
  mutable uint64_t features_size_ = 0;
};

}  // namespace tenwire

#endif  // TENWIRE_EXAMPLE_BUILDER_H_
