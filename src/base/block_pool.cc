#include "base/block_pool.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/pages.h"
#include "base/text.h"

namespace tenwire::internal {
namespace {

constexpr uint64_t kSmallestMapped = uint64_t{32} << 10;
constexpr uint64_t kLargest = uint64_t{1} << 62;

}  // namespace

Block::~Block() {
  if (pool_ != nullptr) {
    pool_->Return(memory_);
  } else {
    std::free(memory_.data());
  }
}

BlockPool::BlockPool(size_t most_idle, uint64_t limit) : most_idle_(most_idle), limit_(limit) {
  idle_.reserve(most_idle + 1);  // So that Return cannot throw.
}

BlockPool::~BlockPool() { SetLimit(0); }

uint64_t BlockPool::Footprint(uint64_t size) {
  if (size < kSmallestMapped) return size;
  // Eight sizes to each power of two, so that blocks for similar batches fit one another.
  size = std::min(size, kLargest);
  const uint64_t step = std::bit_floor(size) / 8;
  return (size + step - 1) & ~(step - 1);
}

absl::StatusOr<Block> BlockPool::Take(uint64_t size) {
  size = Footprint(size);
  Block block;
  if (size == 0) return block;
  if (size < kSmallestMapped) {
    block.memory_ = {static_cast<char*>(std::malloc(size)), size};
  } else {
    const std::scoped_lock lock(mutex_);
    const auto fitting = std::ranges::find(idle_.rbegin(), idle_.rend(), size,
                                           [](absl::Span<char> idle) { return idle.size(); });
    if (fitting != idle_.rend()) {
      block.memory_ = *fitting;
      idle_.erase(std::next(fitting).base());
    } else {
      mapped_ += size;
      Trim();
      block.memory_ = {MapPages(size), size};
      if (block.data() == nullptr) mapped_ -= size;
    }
    if (block.data() != nullptr) block.pool_ = shared_from_this();
  }
  if (block.data() != nullptr) return block;
  return absl::ResourceExhaustedError(Cat("out of memory for ", size, " bytes"));
}

void BlockPool::SetLimit(uint64_t limit) {
  const std::scoped_lock lock(mutex_);
  limit_ = limit;
  Trim();
}

void BlockPool::Return(absl::Span<char> memory) noexcept {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(memory);
  Trim();
}

void BlockPool::Trim() {
  while (!idle_.empty() && (mapped_ > limit_ || idle_.size() > most_idle_)) {
    mapped_ -= idle_.front().size();
    UnmapPages(idle_.front().data(), idle_.front().size());
    idle_.erase(idle_.begin());
  }
}

}  // namespace tenwire::internal
