#ifndef TENWIRE_SRC_LOADER_BUDGET_H_
#define TENWIRE_SRC_LOADER_BUDGET_H_

#include <atomic>
#include <cstdint>
#include <utility>

namespace tenwire::internal {

// Counts the bytes that a loader holds. Whoever waits for room is woken by the loader, not by this.
class Budget {
 public:
  explicit Budget(uint64_t limit) : limit_(limit) {}

  uint64_t limit() const { return limit_; }
  uint64_t peak() const { return peak_; }

 private:
  friend class Charge;

  uint64_t limit_;
  std::atomic<uint64_t> held_ = 0;
  std::atomic<uint64_t> peak_ = 0;
};

// Bytes that count against a budget until this is destroyed.
class Charge {
 public:
  explicit Charge(Budget& budget) : budget_(&budget) {}
  Charge(Charge&& other) noexcept
      : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
  Charge& operator=(Charge&&) = delete;
  ~Charge() { Set(0); }

  uint64_t bytes() const { return bytes_; }

  // Changes the amount, unless it would grow past the limit without `force`.
  bool Set(uint64_t bytes, bool force = true) {
    uint64_t held = budget_->held_;
    uint64_t wanted = 0;
    do {
      wanted = held - bytes_ + bytes;
      if (bytes > bytes_ && wanted > budget_->limit_ && !force) return false;
    } while (bytes != bytes_ && !budget_->held_.compare_exchange_weak(held, wanted));
    bytes_ = bytes;
    for (uint64_t peak = budget_->peak_;
         wanted > peak && !budget_->peak_.compare_exchange_weak(peak, wanted);) {
    }
    return true;
  }

 private:
  Budget* budget_;
  uint64_t bytes_ = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_BUDGET_H_
