// The running checksums of gzip and zlib streams.

#ifndef TENWIRE_SRC_IO_CHECKSUMS_H_
#define TENWIRE_SRC_IO_CHECKSUMS_H_

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <cstdint>
#include <string_view>

namespace tenwire::internal {

// Starts from 0.
inline uint32_t GzipCrc(uint32_t crc, std::string_view bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

// Starts from 1.
inline uint32_t Adler32(uint32_t sum, std::string_view bytes) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
#if defined(__x86_64__)
  return isal_adler32(sum, data, bytes.size());
#else
  // The aarch64 code of ISA-L 2.30 reads past the end, and LLVM's linker discards half of its
  // table.
  return bytes.empty() ? sum : static_cast<uint32_t>(adler32_z(sum, data, bytes.size()));
#endif
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_CHECKSUMS_H_
