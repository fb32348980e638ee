// Reads files from start to end: one after another, or for a shuffle, several side by side into a
// window whose records are then taken in a random order.

#include <algorithm>
#include <bit>
#include <deque>
#include <utility>

#include "loader/lane.h"
#include "loader/order.h"
#include "loader/permutation.h"

namespace tenwire::internal {
namespace {

// Saved positions of shuffled orders depend on these.
constexpr size_t kShuffledLanes = 4;
constexpr uint64_t kSmallestChunk = uint64_t{4} << 10;
constexpr uint64_t kLargestChunk = uint64_t{256} << 10;
constexpr uint64_t kGroupBytes = uint64_t{1} << 20;

size_t ChunkSizeFor(uint64_t bytes) {
  return std::clamp(std::bit_floor(bytes / 16), kSmallestChunk, kLargestChunk);
}

struct Window {
  const Chunk::Entry& operator[](uint64_t index) const {
    const auto chunk =
        static_cast<size_t>(std::ranges::upper_bound(starts, index) - starts.begin());
    return (*chunks[chunk - 1])[index - starts[chunk - 1]];
  }

  std::vector<std::unique_ptr<Chunk>> chunks;
  std::vector<uint64_t> starts;  // The index of each chunk's first record.
  uint64_t size = 0;
};

class StreamedOrder final : public Order {
 public:
  StreamedOrder(const std::vector<DataFile>& files, const Sharding& sharding,
                const LoaderOptions& options, Host& host, SkipLog& skip_log)
      : files_(files),
        sharding_(sharding),
        options_(options),
        host_(host),
        shuffles_(options.shuffle_seed.has_value()) {
    const size_t chunk = ChunkSizeFor(shuffles_ ? options.shuffle_bytes : options.memory_budget);
    ReadOptions reading = {.max_record_bytes = options.max_record_bytes};
    if (options.salvage) {
      reading.salvage = [&skip_log](const SkippedRange& range) {
        skip_log.Add(range);
        return absl::OkStatus();
      };
    }
    for (size_t i = 0; i < (shuffles_ ? kShuffledLanes : 1); ++i) {
      lanes_.emplace_back(files, reading, chunk, host);
    }
  }

  void Seek(const Cursor& cursor) override {
    seed_ = sharding_.GetEpochSeed(cursor.epoch);
    if (shuffles_ || slices_.empty()) {
      slices_ = sharding_.GetSlices(cursor.epoch);
      FindGroups();
    }
    cursor_ = cursor;
    to_skip_ = cursor.record;
    StartGroup(cursor.group);
  }

  Cursor cursor() const override {
    return {cursor_.epoch, cursor_.group, cursor_.record + to_skip_};
  }

  absl::Status Select(size_t count, Selection& selection) override {
    while (count > 0 && cursor_.group < group_ends_.size()) {
      if (window_ == nullptr) {
        TENWIRE_RETURN_IF_ERROR(FillWindow());
        if (window_ == nullptr) StartGroup(cursor_.group + 1);
        continue;
      }
      const uint64_t skipped = std::min(to_skip_, window_->size - taken_);
      to_skip_ -= skipped;
      const uint64_t taking = std::min<uint64_t>(count, window_->size - taken_ - skipped);
      if (taking != 0) selection.storage.push_back(window_);
      for (uint64_t i = taken_ + skipped; i < taken_ + skipped + taking; ++i) {
        const Chunk::Entry& entry =
            shuffles_ ? (*window_)[permutation_[i]] : (*window_->chunks[0])[i];
        selection.records.push_back(entry.record);
        selection.origins.push_back(entry.origin);
        selection.bytes += entry.record.size();
      }
      count -= taking;
      taken_ += skipped + taking;
      cursor_.record += skipped + taking;
      if (taken_ < window_->size) break;
      const bool shared = taking < std::exchange(window_, nullptr)->size;
      if (shuffles_ && shared && taking != 0 && count != 0)
        TENWIRE_RETURN_IF_ERROR(CopyLast(taking, selection));
    }
    return absl::OkStatus();
  }

  void Help() override {
    while (ReadAhead()) {
    }
  }

 private:
  // Copies the last records of `selection` out of their window, which would otherwise stay in
  // memory beside the next one.
  absl::Status CopyLast(size_t count, Selection& selection) {
    const absl::Span<std::string_view> records = absl::MakeSpan(selection.records).last(count);
    uint64_t bytes = 0;
    for (const std::string_view record : records) bytes += record.size();
    auto copy = std::make_shared<std::pair<Charge, Block>>(Charge(host_.budget()), Block());
    TENWIRE_RETURN_IF_ERROR(host_.AwaitRoom(copy->first, BlockPool::Footprint(bytes)));
    TENWIRE_ASSIGN_OR_RETURN(copy->second, host_.pool().Take(bytes));
    char* at = copy->second.data();
    for (std::string_view& record : records) {
      Copy(at, record.data(), record.size());
      record = {std::exchange(at, at + record.size()), record.size()};
    }
    selection.storage.back() = std::move(copy);
    return absl::OkStatus();
  }

  // A group has enough files to fill the lanes and a window. Resuming reads only its own group
  // again.
  void FindGroups() {
    group_ends_.clear();
    uint64_t bytes = 0;
    for (size_t i = 0, first = 0; i < slices_.size(); ++i) {
      bytes += files_[slices_[i].file].size;
      if (i + 1 == slices_.size() ||
          (i + 1 - first >= lanes_.size() &&
           bytes >= (shuffles_ ? options_.shuffle_bytes : kGroupBytes))) {
        group_ends_.push_back(first = i + 1);
        bytes = 0;
      }
    }
  }

  void StartGroup(uint64_t group) {
    if (group != cursor_.group) to_skip_ = 0;
    cursor_.group = group;
    cursor_.record = 0;
    window_.reset();
    turn_ = 0;
    if (group >= group_ends_.size()) return;
    for (size_t lane = 0; lane < lanes_.size(); ++lane) {
      std::vector<FileSlice> slices;
      const size_t first = group == 0 ? 0 : group_ends_[group - 1];
      for (size_t i = first + lane; i < group_ends_[group]; i += lanes_.size()) {
        slices.push_back(slices_[i]);
      }
      lanes_[lane].Start(std::move(slices));
    }
  }

  // Takes chunks from the lanes in turn. Leaves no window at the end of the group.
  absl::Status FillWindow() {
    auto window = std::make_shared<Window>();
    const uint64_t wanted = shuffles_ ? options_.shuffle_bytes : 1;
    for (uint64_t bytes = 0, ended = 0; bytes < wanted && ended < lanes_.size();) {
      TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<Chunk> chunk, TakeChunk());
      ended = chunk == nullptr ? ended + 1 : 0;
      if (chunk == nullptr) continue;
      bytes += chunk->capacity();
      window->starts.push_back(std::exchange(window->size, window->size + chunk->size()));
      window->chunks.push_back(std::move(chunk));
    }
    if (window->size == 0) return absl::OkStatus();
    if (shuffles_) {
      const uint64_t group_seed = Derive(Derive(seed_, options_.shard), cursor_.group);
      permutation_ = Permutation(window->size, Derive(group_seed, cursor_.record));
    }
    window_ = std::move(window);
    taken_ = 0;
    return absl::OkStatus();
  }

  absl::StatusOr<std::unique_ptr<Chunk>> TakeChunk() {
    Lane& lane = lanes_[turn_++ % lanes_.size()];
    if (shuffles_) {
      host_.AskForHelp();
      while (lane.IsBusy() && ReadAhead()) {
      }
    }
    return lane.Take();
  }

  // Starts with the lane that is needed soonest.
  bool ReadAhead() {
    for (size_t i = 0, next = turn_; i < lanes_.size(); ++i) {
      if (lanes_[(next + i) % lanes_.size()].ReadAhead()) return true;
    }
    return false;
  }

  const std::vector<DataFile>& files_;
  Sharding sharding_;
  const LoaderOptions& options_;
  Host& host_;
  bool shuffles_;
  std::deque<Lane> lanes_;
  std::atomic<size_t> turn_ = 0;

  // Of the epoch.
  uint64_t seed_ = 0;
  std::vector<FileSlice> slices_;
  std::vector<size_t> group_ends_;

  Cursor cursor_;
  uint64_t to_skip_ = 0;  // What was taken of the group before the position was saved.
  std::shared_ptr<Window> window_;
  Permutation permutation_;
  uint64_t taken_ = 0;  // Of the window.
};

}  // namespace

std::unique_ptr<Order> ReadThrough(const std::vector<DataFile>& files, const Sharding& sharding,
                                   const LoaderOptions& options, Host& host, SkipLog& skip_log) {
  return std::make_unique<StreamedOrder>(files, sharding, options, host, skip_log);
}

}  // namespace tenwire::internal
