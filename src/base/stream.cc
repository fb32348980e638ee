#include "tenwire/stream.h"

#include "tenwire/status_macros.h"

namespace tenwire {

absl::StatusOr<size_t> Source::ReadFully(absl::Span<char> out) {
  size_t filled = 0;
  while (filled < out.size()) {
    TENWIRE_ASSIGN_OR_RETURN(const size_t count, Read(out.subspan(filled)));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

}  // namespace tenwire
