#ifndef TENWIRE_SRC_BASE_BLOCK_POOL_H_
#define TENWIRE_SRC_BASE_BLOCK_POOL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace tenwire::internal {

class BlockPool;

// Uninitialized memory, aligned for every element type, that goes back to its pool when destroyed.
// It may outlive the pool's owner.
class Block {
 public:
  Block() = default;
  Block(Block&& other) noexcept { *this = std::move(other); }
  Block& operator=(Block&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(pool_, other.pool_);
    return *this;
  }
  ~Block();

  char* data() const { return memory_.data(); }
  size_t size() const { return memory_.size(); }

 private:
  friend class BlockPool;

  absl::Span<char> memory_;
  std::shared_ptr<BlockPool> pool_;  // Null for a small block, which is from malloc.
};

// Recycles large blocks, which spares them their page faults. It takes them from the operating
// system itself, because malloc keeps what each thread has freed for that thread, out of any limit.
//
// Thread-safe. Must be owned by a shared_ptr.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
 public:
  // Keeps up to `most_idle` unused blocks, while all its blocks together fit in `limit` bytes.
  BlockPool(size_t most_idle, uint64_t limit);
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  ~BlockPool();

  // The size of the block that Take returns for `size`.
  static uint64_t Footprint(uint64_t size);

  absl::StatusOr<Block> Take(uint64_t size);
  void SetLimit(uint64_t limit);

 private:
  friend class Block;

  void Return(absl::Span<char> memory) noexcept;
  void Trim();

  std::mutex mutex_;
  size_t most_idle_;
  uint64_t limit_;
  uint64_t mapped_ = 0;                 // In use or idle.
  std::vector<absl::Span<char>> idle_;  // Oldest first.
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_BLOCK_POOL_H_
