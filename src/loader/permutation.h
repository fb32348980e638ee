#ifndef TENWIRE_SRC_LOADER_PERMUTATION_H_
#define TENWIRE_SRC_LOADER_PERMUTATION_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace tenwire::internal {

// The finalizer of SplitMix64.
constexpr uint64_t Mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// A seed for the part `label` of whatever `seed` is for.
constexpr uint64_t Derive(uint64_t seed, uint64_t label) {
  return Mix(Mix(seed + 0x9E3779B97F4A7C15) + label);
}

// A pseudo-random order of the numbers below `size` that takes no memory and can be entered
// anywhere: a Feistel network over enough bits, applied again until the result is in range.
//
// Saved positions depend on these exact values.
class Permutation {
 public:
  Permutation() = default;
  Permutation(uint64_t size, uint64_t seed) : size_(size) {
    // With fewer bits, some orders of a small set would be clearly more likely than others.
    const int bits = std::max(static_cast<int>(std::bit_width(size - 1)), 8);
    low_bits_ = bits / 2;
    high_bits_ = bits - low_bits_;
    for (size_t round = 0; round < keys_.size(); ++round) keys_[round] = Derive(seed, round);
  }

  // Requires index < size.
  uint64_t operator[](uint64_t index) const {
    const uint64_t low_mask = (uint64_t{1} << low_bits_) - 1;
    const uint64_t high_mask = (uint64_t{1} << high_bits_) - 1;
    do {
      uint64_t low = index & low_mask;
      uint64_t high = index >> low_bits_;
      for (size_t round = 0; round < keys_.size(); round += 2) {
        high = (high + Mix(low + keys_[round])) & high_mask;
        low = (low + Mix(high + keys_[round + 1])) & low_mask;
      }
      index = high << low_bits_ | low;
    } while (index >= size_);
    return index;
  }

 private:
  uint64_t size_ = 0;
  int low_bits_ = 0;
  int high_bits_ = 0;
  std::array<uint64_t, 6> keys_ = {};
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_PERMUTATION_H_
