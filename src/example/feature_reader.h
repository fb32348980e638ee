// Reading the messages inside an Example by the rules of C++ Protocol Buffers.

#ifndef TENWIRE_SRC_EXAMPLE_FEATURE_READER_H_
#define TENWIRE_SRC_EXAMPLE_FEATURE_READER_H_

#include <cstdint>
#include <string_view>

#include "base/memory.h"
#include "example/fields.h"
#include "tenwire/feature_kind.h"
#include "wire/reader.h"

namespace tenwire::internal {

// The wire type of one value of a list.
inline WireType ElementType(FeatureKind kind) {
  if (kind == FeatureKind::kBytes) return WireType::kBytes;
  return kind == FeatureKind::kFloat ? WireType::kFixed32 : WireType::kVarint;
}

// The four bytes before the packed run of a short canonical Feature.
constexpr uint32_t HeadOf(FeatureKind kind, size_t run) {
  return (BytesTag(static_cast<uint32_t>(kind)) | 2 << 8 | BytesTag(kValuesField) << 16) +
         (static_cast<uint32_t>(run) * 0x01000100);
}

// These two accept only the canonical Feature of one number, and compare every other byte of it.
// The 4 bytes before it must be readable, as they are inside a record.
[[gnu::always_inline]] inline bool TakeScalar(std::string_view feature, float& value) {
  if (feature.size() != 8) return false;
  value = Load<float>(feature.data() + 4);
  return Load<uint32_t>(feature.data()) == HeadOf(FeatureKind::kFloat, 4);
}

[[gnu::always_inline]] inline bool TakeScalar(std::string_view feature, uint64_t& value) {
  const size_t size = feature.size() - 4;
  if (size - 1 >= kMaxVarintBytes ||
      Load<uint32_t>(feature.data()) != HeadOf(FeatureKind::kInt64, size)) {
    return false;
  }
  if (size > 8) {
    const auto low = Load<uint64_t>(feature.data() + 4);
    uint64_t high = 0;
    const char* end = ReadVarint(feature.data() + 12, feature.end(), 2, high);
    value = SqueezeVarint(low) | high << 56;
    return (low & kHighBits) == kHighBits && end == feature.end();
  }
  // Loading up to the feature's end, not from the run's start, stays inside the record.
  const size_t unused_bits = 64 - (8 * size);
  const uint64_t bytes = Load<uint64_t>(feature.end() - 8) >> unused_bits;
  value = SqueezeVarint(bytes);
  return (bytes & kHighBits) == kHighBits >> 8 >> unused_bits;
}

// A feature whose values are the runs from `first_run` on. Each is a packed run or one bytes value.
struct ParsedFeature {
  FeatureKind kind = FeatureKind::kUnset;
  uint32_t size = 0;
  uint32_t first_run = 0;
};

// Merges a Feature message into `feature`. The kinds are a oneof: the same kind again appends, and
// another replaces.
template <typename Runs>
[[gnu::always_inline]] inline void MergeFeature(FieldReader fields, ParsedFeature& feature,
                                                Runs& runs) {
  while (fields.Next()) {
    if (fields.type() != WireType::kBytes ||
        fields.number() > static_cast<uint32_t>(FeatureKind::kInt64)) {
      continue;
    }
    const auto kind = static_cast<FeatureKind>(fields.number());
    if (kind != feature.kind) feature = {kind, 0, static_cast<uint32_t>(runs.size())};
    const WireType element = ElementType(kind);
    for (FieldReader list = fields.Nested(); list.Next();) {
      if (list.number() != kValuesField || !list.Holds(element)) continue;
      feature.size += static_cast<uint32_t>(list.CountValues(element));
      runs.emplace_back(list.bytes().data(), list.bytes().size());
    }
  }
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_FEATURE_READER_H_
