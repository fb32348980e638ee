// Cutting an uncompressed record file between records, for readers that share it.
//
// A header in the middle of a file may belong to a file that is stored in a payload, and only the
// chain of headers from the start tells. To follow that chain on many machines, let each guess it
// in one stretch. A guess is right if it begins where the chain before it ends.

#ifndef TENWIRE_RECORD_RUN_H_
#define TENWIRE_RECORD_RUN_H_

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace tenwire {

// Records that follow one another. Only their headers were checked.
struct RecordRun {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t records = 0;
};

// Fills `out` with the bytes at `offset`, as far as there are any, and returns the count.
using ReadAt = absl::FunctionRef<absl::StatusOr<size_t>(uint64_t offset, absl::Span<char> out)>;

// Follows the headers from `begin` in a file of `size` bytes. The run ends at the first record that
// starts at `to` or later, or at the end of the file. Damage is no error: the run then ends short
// of `to`, where the last record before the damage starts.
absl::StatusOr<RecordRun> FollowRecords(ReadAt read, uint64_t size, uint64_t begin, uint64_t to);

// The first run from `from` on that reaches `to`. If it finds none, or the file is compressed, an
// empty one at `to`.
absl::StatusOr<RecordRun> GuessRecords(ReadAt read, uint64_t size, uint64_t from, uint64_t to);

}  // namespace tenwire

#endif  // TENWIRE_RECORD_RUN_H_
