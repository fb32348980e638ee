#ifndef TENWIRE_SRC_BASE_PARALLEL_H_
#define TENWIRE_SRC_BASE_PARALLEL_H_

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace tenwire::internal {

// Memory bandwidth, not processors, limits the work that is shared, so more would not help.
inline constexpr size_t kMaxShares = 4;

// Cuts [0, size) into parts of at least `smallest`, one for each processor and at most kMaxShares,
// and runs `work(begin, end)` on all of them at once. Returns when all are done. If no thread can
// be started, the caller does the work.
void ShareRange(size_t size, size_t smallest, absl::FunctionRef<void(size_t, size_t)> work);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_PARALLEL_H_
