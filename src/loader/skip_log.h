#ifndef TENWIRE_SRC_LOADER_SKIP_LOG_H_
#define TENWIRE_SRC_LOADER_SKIP_LOG_H_

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "tenwire/skipped_range.h"

namespace tenwire::internal {

// Passes the corrupt ranges of one pass from the workers to the caller's thread, each range once
// however often it is read. Thread-safe.
class SkipLog {
 public:
  void Add(const SkippedRange& range) {
    const std::scoped_lock lock(mutex_);
    if (seen_.emplace(range.file, range.offset).second) unreported_.push_back(range);
  }

  std::optional<SkippedRange> PopUnreported() {
    const std::scoped_lock lock(mutex_);
    if (unreported_.empty()) return std::nullopt;
    SkippedRange range = std::move(unreported_.front());
    unreported_.pop_front();
    return range;
  }

 private:
  std::mutex mutex_;  // Guards seen_ and unreported_.
  std::set<std::pair<std::string, uint64_t>> seen_;
  std::deque<SkippedRange> unreported_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_SKIP_LOG_H_
