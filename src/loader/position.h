#ifndef TENWIRE_SRC_LOADER_POSITION_H_
#define TENWIRE_SRC_LOADER_POSITION_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tenwire::internal {

// A point in the record order of one shard. A group is a run of files that is read independently of
// the files before it; an exact shuffle has only one.
struct Cursor {
  uint64_t epoch = 0;
  uint64_t group = 0;
  uint64_t record = 0;  // Records taken from the group.
};

// The state of a loader between two batches.
struct Position {
  static Position AtPassStart(uint64_t epoch, bool equal_shards) {
    return {.cursor = {.epoch = epoch}, .first_epoch = epoch, .equal_shards = equal_shards};
  }

  Cursor cursor;
  uint64_t first_epoch = 0;    // Of the pass.
  uint64_t batch_index = 0;    // Batches taken in the pass.
  uint64_t epoch_records = 0;  // Records taken in the epoch. Used only with `equal_shards`.
  bool equal_shards = false;   // A pass keeps the value that it started with.
};

// Hashes of everything that the record order depends on.
struct Fingerprint {
  uint64_t options = 0;
  uint64_t files = 0;     // Sizes and sampled content.
  uint64_t format_1 = 0;  // What tenwire-position-1 stored: options and file sizes.
};

// Writes tenwire-position-2.
std::string FormatPosition(const Position& position, const Fingerprint& fingerprint);

// Reads tenwire-position-1 or tenwire-position-2, and fails if it does not match `fingerprint`.
absl::StatusOr<Position> ParsePosition(std::string_view text, const Fingerprint& fingerprint);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_POSITION_H_
