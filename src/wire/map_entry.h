// The entries of a map field whose keys are strings and whose values are messages.

#ifndef TENWIRE_SRC_WIRE_MAP_ENTRY_H_
#define TENWIRE_SRC_WIRE_MAP_ENTRY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/output.h"
#include "wire/reader.h"
#include "wire/writer.h"

namespace tenwire::internal {

inline constexpr uint32_t kKeyField = 1;
inline constexpr uint32_t kValueField = 2;

// The size of an entry as a field of its map.
inline uint64_t EntrySize(size_t key, uint64_t value) {
  return FieldSize(FieldSize(key) + FieldSize(value));
}

// Writes all of an entry that comes before the `value` bytes of its value.
[[gnu::always_inline]] inline void WriteEntryStart(Output& out, uint32_t map_field,
                                                   std::string_view key, uint64_t value) {
  char* at = PutFieldStart(out.Reserve(), map_field, FieldSize(key.size()) + FieldSize(value));
  out.Advance(PutFieldStart(at, kKeyField, key.size()));
  out.Append(key);
  out.Advance(PutFieldStart(out.Reserve(), kValueField, value));
}

// The fast path of reading a map. Takes the entry at `at` if it is below 128 bytes and is a key and
// then a value, and nothing else. Does not check that the key is UTF-8.
[[gnu::always_inline]] inline bool TakeShortEntry(const char*& at, const char* end,
                                                  uint32_t map_field, std::string_view& key,
                                                  std::string_view& value) {
  constexpr uint32_t kMask = 0x80FF80FF;  // Also requires two lengths of one byte.
  const uint32_t head = end - at >= 4 ? Load<uint32_t>(at) : 0;
  const size_t size = head >> 8 & 0xFF;
  const size_t key_size = head >> 24;
  if ((head & kMask) != (BytesTag(map_field) | BytesTag(kKeyField) << 16) || size < key_size + 4 ||
      size + 2 > static_cast<size_t>(end - at) ||
      Load<uint16_t>(at + 4 + key_size) != (BytesTag(kValueField) | (size - key_size - 4) << 8))
      [[unlikely]] {
    return false;
  }
  key = {at + 4, key_size};
  value = {at + 6 + key_size, size - key_size - 4};
  at += size + 2;
  return true;
}

// Returns the key of an entry, and has `merge` read each value field. The last key counts.
template <typename Merge>
[[gnu::always_inline]] inline std::string_view ReadEntry(FieldReader entry, Merge merge) {
  std::string_view key;
  while (entry.Next()) {
    if (entry.tag() == BytesTag(kKeyField)) {
      entry.CheckUtf8();
      key = entry.bytes();
    } else if (entry.tag() == BytesTag(kValueField)) {
      merge(entry);
    }
  }
  return key;
}

// As a.compare(b), but keys are too short for a call to memcmp to pay.
inline int CompareKeys(std::string_view a, std::string_view b) {
  const size_t common = std::min(a.size(), b.size());
  size_t at = 0;
  while (at + 4 <= common && Load<uint32_t>(a.data() + at) == Load<uint32_t>(b.data() + at))
    at += 4;
  while (at < common && a[at] == b[at]) ++at;
  if (at < common) return static_cast<uint8_t>(a[at]) - static_cast<uint8_t>(b[at]);
  return int{a.size() > b.size()} - int{a.size() < b.size()};
}

// Sorts entries by key. Of those that share one, keeps the one with the highest position.
template <typename Entry, typename Key, typename Position>
void KeepLastOfEachKey(std::vector<Entry>& entries, Key Entry::* key, Position Entry::* position) {
  const auto not_before = [](std::string_view a, std::string_view b) {
    return CompareKeys(a, b) >= 0;
  };
  if (std::ranges::adjacent_find(entries, not_before, key) == entries.end()) return;
  std::ranges::sort(entries, [&](const Entry& a, const Entry& b) {
    const int order = CompareKeys(a.*key, b.*key);
    return order != 0 ? order < 0 : a.*position > b.*position;
  });
  entries.erase(std::ranges::unique(entries, {}, key).begin(), entries.end());
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_WIRE_MAP_ENTRY_H_
