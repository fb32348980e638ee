#ifndef TENWIRE_SRC_LOADER_LANE_H_
#define TENWIRE_SRC_LOADER_LANE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/block_pool.h"
#include "loader/order.h"
#include "record/frame_reader.h"

namespace tenwire::internal {

// Records in one block: their bytes from its start on, and their entries from its end back.
class Chunk {
 public:
  struct Entry {
    std::string_view record;
    Selection::Origin origin;
  };

  // The size of block that a record needs.
  static uint64_t SizeFor(uint64_t record) { return ((record + 7) / 8 * 8) + sizeof(Entry); }

  Chunk(Block block, Charge charge) : charge_(std::move(charge)), block_(std::move(block)) {}

  size_t size() const { return size_; }
  size_t capacity() const { return block_.size(); }
  const Entry& operator[](size_t index) const { return *(entries_end() - 1 - index); }

  // The longest record that still fits; nullopt if not even an empty one does.
  std::optional<size_t> room() const;

  // Adds a record that fits, and returns where its bytes are to go.
  char* Add(size_t length, Selection::Origin origin);
  void RemoveLast() { --size_; }

 private:
  Entry* entries_end() const { return reinterpret_cast<Entry*>(block_.data() + block_.size()); }

  Charge charge_;
  Block block_;
  size_t used_ = 0;
  size_t size_ = 0;
};

// Reads slices of files one after another, in chunks. Where a chunk ends depends only on the
// records, not on who reads it. Thread-safe.
class Lane {
 public:
  Lane(const std::vector<DataFile>& files, ReadOptions options, size_t chunk_bytes, Host& host);

  void Start(std::vector<FileSlice> slices);

  // Returns the next chunk, or null at the end. The records before an error come first.
  absl::StatusOr<std::unique_ptr<Chunk>> Take();

  // Whether another thread is reading, so that Take would have to wait.
  bool IsBusy();

  // Reads the next chunk for Take to find, unless that would mean waiting. Says whether it did.
  bool ReadAhead();

 private:
  absl::StatusOr<std::optional<uint64_t>> FindRecord();
  absl::Status OpenSlice();
  absl::Status Read(bool waits);
  absl::Status Fill(Chunk& chunk);

  const std::vector<DataFile>& files_;
  ReadOptions options_;
  size_t chunk_bytes_;
  Host& host_;

  std::mutex mutex_;  // Guards the rest.
  std::vector<FileSlice> slices_;
  size_t slice_index_ = 0;
  std::optional<FrameReader> reader_;
  std::unique_ptr<Chunk> ready_;
  absl::Status status_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_LANE_H_
