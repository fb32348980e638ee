// The words for what can be wrong with a record file, shared by all its readers.

#ifndef TENWIRE_SRC_RECORD_DAMAGE_H_
#define TENWIRE_SRC_RECORD_DAMAGE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace tenwire::internal {

struct RecordPlace {
  std::string_view file;
  uint64_t record = 0;
  uint64_t offset = 0;

  std::string Describe() const;
  absl::Status Damaged(std::string_view cause) const;
  absl::Status TooLong(uint64_t length, uint64_t limit) const;
};

// A record that is intact, where its offset would not help.
std::string NameRecord(std::string_view file, uint64_t record);

inline constexpr std::string_view kBadPayload = "payload checksum mismatch";

std::string_view BadHeader(uint64_t offset);

// For a frame of which the file has only `present` bytes. `length` matters if they hold the header.
std::string CutShort(uint64_t length, uint64_t present);

// `action` is what an uncompressed file would allow.
absl::Status CompressedError(std::string_view file, std::string_view action);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_DAMAGE_H_
