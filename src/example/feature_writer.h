// Writing the messages around the values of a feature.

#ifndef TENWIRE_SRC_EXAMPLE_FEATURE_WRITER_H_
#define TENWIRE_SRC_EXAMPLE_FEATURE_WRITER_H_

#include <cstdint>
#include <string_view>

#include "base/output.h"
#include "example/fields.h"
#include "tenwire/feature_kind.h"
#include "wire/map_entry.h"
#include "wire/writer.h"

namespace tenwire::internal {

// The sizes of a list and of its Feature. `values` is the size of a packed run, or of all fields of
// a bytes_list.
struct FeatureSizes {
  FeatureSizes(FeatureKind list_kind, uint64_t values_size)
      : kind(list_kind),
        packed(kind != FeatureKind::kBytes && values_size != 0),
        values(values_size),
        list(packed ? FieldSize(values) : values),
        feature(kind == FeatureKind::kUnset ? 0 : FieldSize(list)) {}

  // Writes what a Feature has before its values.
  char* PutStart(char* at) const {
    if (kind != FeatureKind::kUnset) at = PutFieldStart(at, static_cast<uint32_t>(kind), list);
    return packed ? PutFieldStart(at, kValuesField, values) : at;
  }

  FeatureKind kind;
  bool packed;  // An empty list has no packed run.
  uint64_t values;
  uint64_t list;
  uint64_t feature;
};

// With a key of up to this size, each length in the entry of one number is one byte.
inline constexpr size_t kLongestShortKey = 100;
inline constexpr size_t kShortEntryOverhead = 10;

// The 6 bytes between the key and a packed run of `size` bytes in such an entry.
constexpr uint64_t ShortEntryMiddle(FeatureKind kind, size_t size) {
  return (BytesTag(kValueField) | 4 << 8 | BytesTag(static_cast<uint32_t>(kind)) << 16 | 2 << 24 |
          uint64_t{BytesTag(kValuesField)} << 32) +
         (size * 0x010001000100);
}

// Completes such an entry whose key is in place, without a branch on the size of most numbers, and
// returns its size. Needs room for the longest varint.
[[gnu::always_inline]] inline size_t FinishIntegerEntry(char* entry, size_t key_size,
                                                        uint64_t value) {
  const size_t size = VarintSize(value);
  char* run = entry + key_size + kShortEntryOverhead;
  entry[1] = static_cast<char>(key_size + kShortEntryOverhead - 2 + size);
  Store(run - 6, ShortEntryMiddle(FeatureKind::kInt64, size));
  if (size <= 8) {
    Store(run, SpreadVarint(value) | kHighBits >> 8 >> (64 - (8 * size)));
  } else {
    Store(run, SpreadVarint(value) | kHighBits);
    Store(run + 8, static_cast<uint16_t>(value >> 56 | 0x0100));
  }
  return key_size + kShortEntryOverhead + size;
}

// Writes the whole entry of one number, given as its bits. Needs the same room.
[[gnu::always_inline]] inline char* PutNumberEntry(char* at, std::string_view key, FeatureKind kind,
                                                   uint64_t bits) {
  const size_t float_size = key.size() + kShortEntryOverhead + sizeof(float);
  PutFieldStart(PutFieldStart(at, kEntryField, float_size - 2), kKeyField, key.size());
  Copy(at + 4, key.data(), key.size());
  if (kind == FeatureKind::kInt64) return at + FinishIntegerEntry(at, key.size(), bits);
  Store(at + 4 + key.size(), ShortEntryMiddle(kind, sizeof(float)));
  Store(at + float_size - sizeof(float), static_cast<uint32_t>(bits));
  return at + float_size;
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_FEATURE_WRITER_H_
