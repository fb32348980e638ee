#ifndef TENWIRE_SRC_EXAMPLE_BATCH_KEY_TYPES_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_KEY_TYPES_H_

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "example/batch/column_check.h"
#include "tenwire/schema.h"

namespace tenwire::internal {

// What an encoder knows of its keys: what the schema says, and how each was stored so far.
class KeyTypes {
 public:
  // A feature or a feature list. It stays where it is.
  struct Key {
    // An error unless the key may be stored as `given`.
    absl::Status CheckSame(const StoredType& given) const;

    // The shape of a tensor with no elements that fits this key: 0, and then the other dimensions
    // of its spec or of its first tensor. Returns nullopt if the key does not store tensors.
    std::optional<std::vector<int64_t>> GetEmptyShape() const;

    // The same, but only if an array of `dtype` and shape [0] would be refused without it.
    std::optional<std::vector<int64_t>> GetRequiredEmptyShape(DType dtype,
                                                              Column::Storage storage) const;

    std::string_view name;
    const FeatureSpec* spec = nullptr;
    std::optional<StoredType> type = std::nullopt;

    // Set instead of `type` while the key has had only empty lists, which tensors may still follow.
    std::optional<StoredType> empty_list_type = std::nullopt;

    std::vector<int64_t> first_shape = {};  // Of the first cell, if `type` is of tensors.

    // For a RowEncoder: the key that last came after this one, and the last row that had this one.
    Key* next = nullptr;
    uint64_t row = 0;
  };

  void SetSchema(const Schema& schema);
  const Schema& schema() const { return schema_; }

  // Whether the records are SequenceExamples. Once they are, they stay so.
  bool sequences() const { return sequences_; }
  void NoteSequence() { sequences_ = true; }

  // Adds the key if it is new.
  Key& Find(std::string_view name, bool in_steps);

  std::optional<DType> DTypeOf(std::string_view name, bool in_steps) const;

  std::optional<std::vector<int64_t>> GetEmptyShape(std::string_view name, bool in_steps) const;

  absl::Status CheckRecordType() const;
  absl::Status CheckAllowed(const Key& key) const;

  // An error for the first required feature of the schema that is not `present`.
  absl::Status CheckNoneIsMissing(absl::FunctionRef<bool(const FeatureSpec&)> present,
                                  std::string_view found) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Schema schema_;
  bool sequences_ = false;
  // Of features, and of lists.
  std::array<std::unordered_map<std::string, Key, Hash, std::equal_to<>>, 2> keys_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_KEY_TYPES_H_
