#include "record/crc32c.h"

#include <isa-l/crc.h>

namespace tenwire::internal {

uint32_t Crc32c::Invert(uint32_t masked) {
  constexpr uint32_t kPolynomial = 0x82F63B78;
  uint32_t state = ~std::rotl(masked - kMaskOffset, 15);
  // Each step of a CRC can be undone: its top bit tells whether the polynomial went in.
  for (int bit = 0; bit < 64; ++bit) {
    state = (state >> 31) == 0 ? state << 1 : ((state ^ kPolynomial) << 1) | 1;
  }
  return ~state;
}

uint32_t Crc32c::ExtendLong(uint32_t state, std::string_view bytes) {
  constexpr size_t kLargestCall = size_t{1} << 30;  // ISA-L takes the length as an int.
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kLargestCall);
    // ISA-L only reads the buffer, though its signature lacks the const.
    state = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(part.data())),
                        static_cast<int>(part.size()), state);
    bytes.remove_prefix(part.size());
  }
  return state;
}

}  // namespace tenwire::internal
