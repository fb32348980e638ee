#ifndef TENWIRE_COMPRESSION_H_
#define TENWIRE_COMPRESSION_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tenwire/stream.h"

namespace tenwire {

// How a whole record file is compressed. TensorFlow calls these "", "GZIP" and "ZLIB".
enum class Compression : uint8_t { kNone, kGzip, kZlib };

constexpr std::string_view CompressionName(Compression compression) {
  if (compression == Compression::kNone) return "none";
  return compression == Compression::kGzip ? "gzip" : "zlib";
}

constexpr std::optional<Compression> CompressionFromName(std::string_view name) {
  for (const Compression each : {Compression::kNone, Compression::kGzip, Compression::kZlib}) {
    if (CompressionName(each) == name) return each;
  }
  return std::nullopt;
}

// Tells a record file's compression from its first 12 bytes, or from all of a shorter one.
Compression DetectCompression(std::string_view start);

// Any other file's bytes, decompressed if they start as gzip does. Damage is a kDataLoss error that
// calls the source `name`.
absl::StatusOr<std::unique_ptr<Source>> Gunzip(std::unique_ptr<Source> source, std::string name);

}  // namespace tenwire

#endif  // TENWIRE_COMPRESSION_H_
