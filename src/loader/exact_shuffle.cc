// Any record can come anywhere, since each is read by itself, through the index.

#include <utility>

#include "loader/order.h"
#include "loader/permutation.h"
#include "record/indexed_files.h"

namespace tenwire::internal {
namespace {

class ExactShuffle final : public Order {
 public:
  ExactShuffle(IndexedFiles files, const Sharding& sharding, const LoaderOptions& options,
               Host& host)
      : files_(std::move(files)), sharding_(sharding), options_(options), host_(host) {}

  void Seek(const Cursor& cursor) override {
    cursor_ = cursor;
    size_ = sharding_.CountRecords(cursor.epoch);
    permutation_ = Permutation(files_.size(), sharding_.GetEpochSeed(cursor.epoch));
  }

  Cursor cursor() const override { return cursor_; }

  // The shards take the shuffled records in round-robin order.
  absl::Status Select(size_t count, Selection& selection) override {
    for (; count > 0 && cursor_.record < size_; --count, ++cursor_.record) {
      const uint64_t index = permutation_[(cursor_.record * options_.shards) + options_.shard];
      TENWIRE_ASSIGN_OR_RETURN(const IndexedFiles::Frame frame, files_.Find(index));
      selection.origins.push_back({frame.file, frame.record});
      selection.bytes += frame.size;
      selection.unread_bytes += frame.room();
    }
    return absl::OkStatus();
  }

  absl::Status Read(Selection& selection) const override {
    TENWIRE_ASSIGN_OR_RETURN(Block block, host_.pool().Take(selection.unread_bytes));
    char* room = block.data();
    selection.storage.push_back(std::make_shared<Block>(std::move(block)));
    selection.records.reserve(selection.origins.size());
    for (const Selection::Origin& origin : selection.origins) {
      TENWIRE_RETURN_IF_ERROR(host_.CheckRunning());
      const IndexedFiles::Frame frame = files_.FrameOf(origin.file, origin.record);
      TENWIRE_ASSIGN_OR_RETURN(selection.records.emplace_back(), files_.Read(frame, room));
      room += frame.room();
    }
    return absl::OkStatus();
  }

 private:
  IndexedFiles files_;
  Sharding sharding_;
  const LoaderOptions& options_;
  Host& host_;
  uint64_t size_ = 0;  // Of this shard.
  Cursor cursor_;
  Permutation permutation_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Order>> ShuffleExactly(const std::vector<DataFile>& files,
                                                      const Sharding& sharding,
                                                      const LoaderOptions& options, Host& host) {
  IndexedFiles indexed(options.max_record_bytes);
  for (const DataFile& file : files) {
    TENWIRE_RETURN_IF_ERROR(indexed.Add(file, {file.layout, &file.layout->frames}));
  }
  return std::make_unique<ExactShuffle>(std::move(indexed), sharding, options, host);
}

}  // namespace tenwire::internal
