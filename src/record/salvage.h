#ifndef TENWIRE_SRC_RECORD_SALVAGE_H_
#define TENWIRE_SRC_RECORD_SALVAGE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/input.h"

namespace tenwire::internal {

// Finds the next intact frame after damage.
//
// The easy way, taking the next bytes that look like a frame, would mistake a TFRecord file stored
// inside a payload for records. So it first tries to learn where the damaged frame really ends, and
// scans only if that fails.
class Salvager {
 public:
  // Holds no frame longer than `limit`.
  Salvager(Input& in, uint64_t limit) : in_(in), limit_(limit), start_(in.position()) {}

  // Consumes input until the window starts with a whole, intact frame, or with the intact header of
  // one that is too long to check; or until it is empty at the end. If it consumed anything,
  // `cause` says what was wrong first. Fails only if reading does.
  // `last_length` is that of the record before, if there was one.
  absl::Status SkipDamage(std::optional<uint64_t> last_length, std::string& cause);

  // Whether the input starts with an intact payload under a header of which one half is left.
  absl::StatusOr<bool> StartsWithHeadlessFrame();

 private:
  // All offsets count from the start of the window.
  const char* At(uint64_t offset) const { return in_.window().data() + offset; }
  bool Has(uint64_t size);
  bool IsBoundary(uint64_t offset);
  bool HasHeader(uint64_t offset);
  bool PayloadMatches(uint64_t offset, uint64_t length);
  bool HasFrame(uint64_t offset);
  bool CanAfford(uint64_t cost, uint64_t factor) const;

  // Skips the frame at the start of the window and says why, or returns an empty cause if it stays.
  std::string SkipFrame(bool after_damage, bool after_eight_bytes);
  std::optional<uint64_t> EndFromHeader(uint64_t offset);
  std::optional<uint64_t> EndFromPayload(uint64_t offset);
  std::optional<uint64_t> EndOfHeadlessFrame(uint64_t offset);
  uint64_t RecordsWithin(uint64_t size);
  bool StartsFrame();
  void ScanFrom(uint64_t offset);

  Input& in_;
  uint64_t limit_;
  uint64_t start_;
  bool ended_ = false;
  uint64_t wasted_ = 0;  // Bytes that were checksummed or searched in vain.
  absl::Status status_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_SALVAGE_H_
