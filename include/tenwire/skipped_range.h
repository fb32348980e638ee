#ifndef TENWIRE_SKIPPED_RANGE_H_
#define TENWIRE_SKIPPED_RANGE_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/status.h"

namespace tenwire {

// Damaged bytes that were passed over or cut off.
struct SkippedRange {
  std::string file;

  // In a compressed file these count decompressed bytes. What cannot be decompressed has no size,
  // so a range at the end of such a file may be empty; the cause then says what is lost.
  uint64_t offset = 0;
  uint64_t size = 0;

  std::string cause;

  // All of the above in one line.
  std::string Describe() const;
};

// Told of each range. Setting one is the only way to allow a loss, so none is silent. An error
// that it returns stops the work and is passed on.
using SkipHandler = std::function<absl::Status(const SkippedRange&)>;

}  // namespace tenwire

#endif  // TENWIRE_SKIPPED_RANGE_H_
