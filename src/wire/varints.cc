#include "wire/varints.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>

#include "base/cpu.h"
#include "base/memory.h"

namespace tenwire::internal {
namespace {

// The top bit of each byte at `at` that ends a varint.
[[gnu::always_inline]] inline uint64_t Ends(const char* at) {
  return ~Load<uint64_t>(at) & kHighBits;
}

// One bit for each of the 64 bytes at `at` that ends a varint.
[[gnu::always_inline]] inline uint64_t EndsInBlock(const char* at) {
  uint64_t ends = 0;
#if defined(__SSE2__)
  for (size_t first = 0; first < 64; first += 16) {
    const int more =
        _mm_movemask_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(at + first)));
    ends |= uint64_t{static_cast<uint16_t>(~more)} << first;
  }
#else
  for (size_t word = 0; word < 8; ++word) {
    ends |= (Ends(at + (8 * word)) * 0x0002040810204081 >> 56) << (8 * word);
  }
#endif
  return ends;
}

constexpr size_t kBlock = 64;

// Most lists are ids and counts, below 2^28. In lanes of 32 bits, a vector holds twice as many.
// Returns false if one of the kBlock `values` is larger.
[[gnu::always_inline]] inline bool Narrow(const char* values, std::array<int32_t, kBlock>& narrow) {
  uint64_t all = 0;
  for (size_t i = 0; i < kBlock; ++i) {
    const auto value = Load<uint64_t>(values + (8 * i));
    narrow[i] = static_cast<int32_t>(value);
    all |= value;
  }
  return all >> 28 == 0;
}

[[gnu::always_inline]] inline int32_t NarrowSize(int32_t value) {
  return 1 + int32_t{value >= 1 << 7} + int32_t{value >= 1 << 14} + int32_t{value >= 1 << 21};
}

[[gnu::always_inline]] inline char* PutNarrowBlock(char* out, std::array<int32_t, kBlock>& values) {
  std::array<uint32_t, kBlock> sizes;
  for (size_t i = 0; i < kBlock; ++i) {
    const int32_t value = values[i];
    const int32_t halves = (value & 0x3FFF) | ((value << 2) & 0x3FFF0000);
    sizes[i] = static_cast<uint32_t>(NarrowSize(value));
    values[i] = (halves & 0x007F007F) | ((halves << 1) & 0x7F007F00) |
                (value >= 1 << 7 ? 0x80 : 0) | (value >= 1 << 14 ? 0x8000 : 0) |
                (value >= 1 << 21 ? 0x800000 : 0);
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < kBlock; ++i) {
    Store(out, values[i]);
    out += sizes[i];
  }
  return out;
}

// Encodes up to kBlock values. The first loop has no dependency between values, so it vectorizes.
[[gnu::always_inline]] inline char* PutBlock(char* out, const char* values, size_t count) {
  if (std::array<int32_t, kBlock> narrow; count == kBlock && Narrow(values, narrow)) {
    return PutNarrowBlock(out, narrow);
  }
  std::array<uint64_t, kBlock> words;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t groups = SpreadVarint(Load<uint64_t>(values + (8 * i)));
    uint64_t used = (groups + ~kHighBits) & kHighBits;  // The groups that are not zero,
    used |= used >> 8;                                  // and all below them.
    used |= used >> 16;
    used |= used >> 32;
    words[i] = groups | (used >> 8);
  }
  for (size_t i = 0; i < count; ++i) {
    const auto top = Load<uint8_t>(values + (8 * i) + 7);
    if (top == 0) {
      Store(out, words[i]);
      out += 1 + std::popcount(words[i] & kHighBits);
    } else {
      Store(out, words[i] | kHighBits);
      Store(out + 8, static_cast<uint16_t>(top | 0x0100));
      out += 9 + (top >> 7);
    }
  }
  return out;
}

struct Tally {
  size_t count = 0;
  size_t unfinished = 0;  // Bytes of the varint in progress.
  bool too_long = false;
};

[[gnu::always_inline]] inline Tally TallyWords(std::string_view run) {
  Tally tally;
  for (; run.size() >= kBlock; run.remove_prefix(kBlock)) {
    const uint64_t ends = EndsInBlock(run.data());
    // The bytes from which two, four and then ten in a row end no varint.
    const uint64_t two = ~ends & (~ends >> 1);
    const uint64_t four = two & (two >> 2);
    tally.too_long |= (four & (four >> 4) & (two >> 8)) != 0;
    tally.too_long |=
        tally.unfinished + static_cast<size_t>(std::countr_zero(ends)) >= kMaxVarintBytes;
    tally.unfinished = static_cast<size_t>(std::countl_zero(ends));
    tally.count += static_cast<size_t>(std::popcount(ends));
  }
  for (; run.size() >= 8; run.remove_prefix(8)) {
    const uint64_t ends = Ends(run.data());
    tally.unfinished += static_cast<size_t>(std::countr_zero(ends)) / 8;
    tally.too_long |= tally.unfinished >= kMaxVarintBytes;
    if (ends != 0) tally.unfinished = static_cast<size_t>(std::countl_zero(ends)) / 8;
    tally.count += static_cast<size_t>(std::popcount(ends));
  }
  return tally;
}

// Decodes the varints of a block that end at `ends`, if none has more than 4 bytes, and returns the
// bytes they take. May write all of kBlock values.
template <typename T>
[[gnu::always_inline]] inline size_t DecodeNarrowBlock(const char* block, uint64_t ends, T* out) {
  constexpr size_t kAtOnce = 8;  // Going a little too far costs less than a branch for each value.
  const auto count = static_cast<size_t>(std::popcount(ends));
  const size_t size = kBlock - static_cast<size_t>(std::countl_zero(ends));
  std::array<uint32_t, kBlock> words;
  size_t start = 0;
  for (size_t first = 0; first < count; first += kAtOnce) {
    for (size_t i = first; i < first + kAtOnce; ++i) {
      words[i] = Load<uint32_t>(block + start);
      start = static_cast<size_t>(std::countr_zero(ends)) + 1;
      ends &= ends - 1;
    }
  }
  for (size_t first = 0; first < count; first += kAtOnce) {
#pragma GCC unroll 1
    for (size_t i = 0; i < kAtOnce; ++i) {
      const uint32_t stops = ~words[first + i] & 0x80808080;
      const uint32_t bytes = words[first + i] & (stops ^ (stops - 1));
      const uint32_t halves = (bytes & 0x007F007F) | ((bytes & 0x7F007F00) >> 1);
      out[first + i] = static_cast<T>((halves & 0x3FFF) | ((halves & 0x3FFF0000) >> 2));
    }
  }
  return size;
}

// The same for varints of any size.
template <typename T>
[[gnu::always_inline]] inline size_t DecodeWideBlock(const char* block, uint64_t ends, T* out) {
  constexpr size_t kAtOnce = 4;
  const auto count = static_cast<size_t>(std::popcount(ends));
  const size_t size = kBlock - static_cast<size_t>(std::countl_zero(ends));
  std::array<uint64_t, kBlock> words;
  std::array<uint64_t, kBlock> tails;
  size_t start = 0;
  for (size_t first = 0; first < count; first += kAtOnce) {
    for (size_t i = first; i < first + kAtOnce; ++i) {
      words[i] = Load<uint64_t>(block + start);
      tails[i] = Load<uint16_t>(block + start + 8);
      start = static_cast<size_t>(std::countr_zero(ends)) + 1;
      ends &= ends - 1;
    }
  }
  for (size_t first = 0; first < count; first += kAtOnce) {
#pragma GCC unroll 1
    for (size_t i = 0; i < kAtOnce; ++i) {
      const uint64_t stops = ~words[first + i] & kHighBits;
      // The ninth byte's top bit says that there is a tenth, whose lowest bit takes its place.
      const uint64_t top = tails[first + i] & ((tails[first + i] >> 1) | 0x7F);
      out[first + i] = static_cast<T>(SqueezeVarint(words[first + i] & (stops ^ (stops - 1))) |
                                      ((top << 56) & (0 - uint64_t{stops == 0})));
    }
  }
  return size;
}

// Decodes a block whose varints all have the size of a Word, and returns their count.
template <typename T, typename Word>
[[gnu::always_inline]] inline size_t DecodeEvenBlock(const char* __restrict block,
                                                     T* __restrict out) {
  for (size_t i = 0; i < kBlock / sizeof(Word); ++i) {
    const auto word = Load<Word>(block + (i * sizeof(Word)));
    out[i] = static_cast<T>((word & 0x7F) | ((word & 0x7F00) >> 1));
  }
  return kBlock / sizeof(Word);
}

// Decodes whole blocks while the run and the room last, and advances `at`. Finding all ends of a
// block first frees each value from waiting for the length of the one before.
template <typename T>
[[gnu::always_inline]] inline size_t DecodeBlocks(const char*& at, const char* end, T* out,
                                                  size_t room) {
  size_t count = 0;
  const char* block = at;
  while (static_cast<size_t>(end - block) > kBlock + kMaxVarintBytes && room - count >= kBlock) {
    const uint64_t ends = EndsInBlock(block);
    if (ends == UINT64_MAX || ends == 0xAAAAAAAAAAAAAAAA) {
      count += ends == UINT64_MAX ? DecodeEvenBlock<T, uint8_t>(block, out + count)
                                  : DecodeEvenBlock<T, uint16_t>(block, out + count);
      block += kBlock;
      continue;
    }
    if (ends == 0) break;  // Only if the run was changed after it was checked.
    const uint64_t pairs = ~ends & (~ends >> 1);
    block += (pairs & (pairs >> 2)) == 0 ? DecodeNarrowBlock(block, ends, out + count)
                                         : DecodeWideBlock(block, ends, out + count);
    count += static_cast<size_t>(std::popcount(ends));
  }
  at = block;
  return count;
}

}  // namespace

uint64_t PackedSize(std::string_view values) {
  return RunTuned([values] {
    uint64_t size = 0;
    size_t at = 0;
    for (std::array<int32_t, kBlock> narrow;
         values.size() - at >= 8 * kBlock && Narrow(values.data() + at, narrow); at += 8 * kBlock) {
      int32_t block_size = 0;
      for (const int32_t value : narrow) block_size += NarrowSize(value);
      size += static_cast<uint64_t>(block_size);
    }
    for (; at < values.size(); at += 8) {
      size += VarintSize(Load<uint64_t>(values.data() + at));
    }
    return size;
  });
}

char* PutPacked(char* out, std::string_view values) {
  return RunTuned([out, values] {
    char* end = out;
    for (size_t first = 0; first < values.size(); first += 8 * kBlock) {
      end = PutBlock(end, values.data() + first, std::min(kBlock, (values.size() - first) / 8));
    }
    return end;
  });
}

std::optional<size_t> CountPacked(std::string_view run) {
  Tally tally;
  if (run.size() >= kBlock) {
    tally = RunTuned([run] { return TallyWords(run); });
    run.remove_prefix(run.size() / 8 * 8);
  }
  for (const char byte : run) {
    const bool ends = static_cast<uint8_t>(byte) < 0x80;
    tally.unfinished = ends ? 0 : tally.unfinished + 1;
    tally.too_long |= tally.unfinished >= kMaxVarintBytes;
    tally.count += ends ? 1 : 0;
  }
  if (tally.too_long || tally.unfinished != 0) return std::nullopt;
  return tally.count;
}

template <typename T>
size_t DecodePacked(std::string_view run, T* out, size_t room) {
  const char* at = run.data();
  const char* end = at + run.size();
  size_t count = 0;
  if (room >= kBlock && run.size() > kBlock)
    count = RunTuned([&] { return DecodeBlocks(at, end, out, room); });
  for (; at != end && at != nullptr && count < room; ++count) {
    uint64_t value = 0;
    at = ReadVarint(at, end, kMaxVarintBytes, value);
    out[count] = static_cast<T>(value);
  }
  return count;
}

template size_t DecodePacked(std::string_view, bool*, size_t);
template size_t DecodePacked(std::string_view, uint8_t*, size_t);
template size_t DecodePacked(std::string_view, uint16_t*, size_t);
template size_t DecodePacked(std::string_view, uint32_t*, size_t);
template size_t DecodePacked(std::string_view, uint64_t*, size_t);

}  // namespace tenwire::internal
