#include "base/ordered_work.h"

#include <exception>
#include <utility>

namespace tenwire::internal {

OrderedWork::OrderedWork(size_t helpers, size_t slots, std::function<void(size_t)> work)
    : work_(std::move(work)), wanted_helpers_(helpers), slots_(slots), done_(slots) {}

OrderedWork::~OrderedWork() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
}

void OrderedWork::Submit() {
  uint64_t waiting = 0;
  {
    const std::scoped_lock lock(mutex_);
    done_[free_slot()] = false;
    waiting = ++submitted_ - started_;
  }
  has_work_.notify_one();
  if (waiting < 2 || helpers_.size() >= wanted_helpers_) return;
  try {
    helpers_.emplace_back([this] { Help(); });
  } catch (const std::exception&) {
    wanted_helpers_ = helpers_.size();
  }
}

std::optional<size_t> OrderedWork::Take(bool wait) {
  if (empty()) return std::nullopt;
  const size_t slot = taken_ % slots_;
  std::unique_lock lock(mutex_);
  while (!done_[slot]) {
    if (!wait) return std::nullopt;
    if (started_ < submitted_) {
      RunOne(lock);
    } else {
      has_result_.wait(lock);
    }
  }
  ++taken_;
  return slot;
}

void OrderedWork::Help() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [this] { return stopping_ || started_ < submitted_; });
    if (stopping_) return;
    RunOne(lock);
    has_result_.notify_one();
  }
}

void OrderedWork::RunOne(std::unique_lock<std::mutex>& lock) {
  const size_t slot = started_++ % slots_;
  lock.unlock();
  work_(slot);
  lock.lock();
  done_[slot] = true;
}

}  // namespace tenwire::internal
