#ifndef TENWIRE_SRC_BASE_ORDERED_WORK_H_
#define TENWIRE_SRC_BASE_ORDERED_WORK_H_

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace tenwire::internal {

// Runs jobs on helper threads and gives them back in the order they came. A job is a slot in a ring
// that the owner keeps, which bounds the memory. Only the owner's thread calls these methods.
//
// The owner works too while it waits, so nothing depends on a helper: they start only once jobs
// pile up, and it does not matter if they cannot.
class OrderedWork {
 public:
  // `work` must not throw.
  OrderedWork(size_t helpers, size_t slots, std::function<void(size_t slot)> work);
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;

  // Waits for the jobs that are running, and drops the others.
  ~OrderedWork();

  bool empty() const { return taken_ == submitted_; }
  bool full() const { return submitted_ - taken_ == slots_; }

  // The slot to fill before the next Submit. Both require !full().
  size_t free_slot() const { return submitted_ % slots_; }
  void Submit();

  // Returns the slot of the oldest job and frees it. Without `wait`, only if that job is done.
  std::optional<size_t> Take(bool wait);

 private:
  void Help();
  void RunOne(std::unique_lock<std::mutex>& lock);

  std::function<void(size_t)> work_;
  size_t wanted_helpers_;
  size_t slots_;
  uint64_t taken_ = 0;

  std::mutex mutex_;  // Guards the next four; the owner may read submitted_ without it.
  uint64_t submitted_ = 0;
  uint64_t started_ = 0;
  std::vector<bool> done_;
  bool stopping_ = false;

  std::condition_variable has_work_;
  std::condition_variable has_result_;
  std::vector<std::jthread> helpers_;  // Last, so that they are joined first.
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_ORDERED_WORK_H_
