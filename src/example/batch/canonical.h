// The encoding that all common writers give a Feature: one list, with its numbers in one packed
// run. Columns are decoded from this form alone, and any other is rewritten to it first.

#ifndef TENWIRE_SRC_EXAMPLE_BATCH_CANONICAL_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_CANONICAL_H_

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "example/feature_reader.h"
#include "example/fields.h"
#include "tenwire/feature_kind.h"
#include "wire/reader.h"

namespace tenwire::internal {

// Takes the field at the start of `rest`, if it is whole and has this one-byte tag.
[[gnu::always_inline]] inline bool TakeField(std::string_view& rest, uint32_t tag,
                                             std::string_view& value) {
  if (rest.empty() || static_cast<uint8_t>(rest[0]) != tag) return false;
  uint64_t size = 0;
  const char* start = ReadVarint(rest.data() + 1, rest.end(), 5, size);
  if (start == nullptr || size > static_cast<size_t>(rest.end() - start)) return false;
  value = {start, size};
  rest = {start + size, rest.end()};
  return true;
}

struct List {
  FeatureKind kind = FeatureKind::kUnset;
  std::string_view body;  // A packed run, or the fields of a bytes_list. Not checked yet.
};

// Returns false if `feature` is not in the canonical form.
[[gnu::always_inline]] inline bool OpenList(std::string_view feature, List& list) {
  list = {};
  if (feature.empty()) return true;
  const uint32_t number = static_cast<uint8_t>(feature[0]) >> 3;
  if (number - 1 >= static_cast<uint32_t>(FeatureKind::kInt64) ||
      !TakeField(feature, BytesTag(number), list.body) || !feature.empty()) {
    return false;
  }
  list.kind = static_cast<FeatureKind>(number);
  if (list.kind == FeatureKind::kBytes || list.body.empty()) return true;
  std::string_view fields = list.body;
  return TakeField(fields, BytesTag(kValuesField), list.body) && fields.empty();
}

// Rewrites messages to the canonical form, and keeps them until Clear. Like a message in a record,
// each has kReadableBefore bytes before it that may be loaded.
class Rewriter {
 public:
  static constexpr size_t kReadableBefore = 4;

  // Merges `parts`, which are Features or else FeatureLists.
  absl::StatusOr<std::string_view> Rewrite(absl::Span<const std::string_view> parts, bool lists);

  std::string_view Keep(std::string_view canonical);
  void Clear();
  uint64_t kept_bytes() const { return kept_bytes_; }

 private:
  std::forward_list<std::string> kept_;
  uint64_t kept_bytes_ = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_CANONICAL_H_
