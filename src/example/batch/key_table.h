#ifndef TENWIRE_SRC_EXAMPLE_BATCH_KEY_TABLE_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_KEY_TABLE_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "base/memory.h"

namespace tenwire::internal {

// Finds a key among a fixed set. A key of up to 16 bytes is two words to hash and compare, with no
// call and no branch on its length, so the order in which keys come does not matter.
class KeyTable {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  // Borrows `key`, which must be new.
  void Add(std::string_view key, uint32_t value) {
    entries_.push_back({WordsOf(key, key.end()), key, value});
  }

  // Must follow the last Add.
  void Finish() {
    const size_t size = std::bit_ceil(std::max<size_t>(8 * entries_.size(), 256));
    shift_ = 64 - std::countr_zero(size);
    slots_.assign(size, nullptr);
    for (const Entry& entry : entries_) {
      size_t slot = SlotOf(entry.words, entry.key.size());
      while (slots_[slot] != nullptr) slot = (slot + 1) & (size - 1);
      slots_[slot] = &entry;
    }
  }

  // The bytes from the start of `key` up to `readable_end` may be loaded.
  [[gnu::always_inline]] uint32_t Find(std::string_view key, const char* readable_end) const {
    const Words words = WordsOf(key, readable_end);
    for (size_t slot = SlotOf(words, key.size());; slot = (slot + 1) & (slots_.size() - 1)) {
      const Entry* entry = slots_[slot];
      if (entry == nullptr) return kAbsent;
      if (entry->words == words && entry->key.size() == key.size() &&
          (key.size() <= kShort || entry->key == key)) [[likely]] {
        return entry->value;
      }
    }
  }

 private:
  static constexpr size_t kShort = 16;
  static constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;

  // A short key padded with zeros; the start of a long one and a hash of its rest.
  struct Words {
    uint64_t first;
    uint64_t second;
    bool operator==(const Words&) const = default;
  };

  struct Entry {
    Words words;
    std::string_view key;
    uint32_t value;
  };

  [[gnu::always_inline]] static Words WordsOf(std::string_view key, const char* readable_end) {
    static constexpr std::array<uint64_t, 4> kMasks = {UINT64_MAX, UINT64_MAX, 0, 0};
    if (key.size() > kShort) {
      uint64_t rest = Load<uint64_t>(key.data() + key.size() - 8);
      for (size_t at = 8; at + 8 < key.size(); at += 8) {
        rest = std::rotl(rest * kOdd, 29) ^ Load<uint64_t>(key.data() + at);
      }
      return {Load<uint64_t>(key.data()), rest};
    }
    if (readable_end - key.data() < ptrdiff_t{kShort}) [[unlikely]] {
      std::array<char, kShort> padded = {};
      Copy(padded.data(), key.data(), key.size());
      return {Load<uint64_t>(padded.data()), Load<uint64_t>(padded.data() + 8)};
    }
    const char* mask = reinterpret_cast<const char*>(kMasks.data()) + kShort - key.size();
    return {Load<uint64_t>(key.data()) & Load<uint64_t>(mask),
            Load<uint64_t>(key.data() + 8) & Load<uint64_t>(mask + 8)};
  }

  size_t SlotOf(const Words& words, size_t size) const {
    const uint64_t mixed = (words.first * kOdd) + words.second + size;
    return ((mixed ^ (mixed >> 32)) * kOdd) >> shift_;
  }

  std::vector<Entry> entries_;
  std::vector<const Entry*> slots_;
  int shift_ = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_KEY_TABLE_H_
