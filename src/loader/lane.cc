#include "loader/lane.h"

#include <algorithm>
#include <new>
#include <utility>

#include "base/memory.h"
#include "base/text.h"
#include "tenwire/file.h"

namespace tenwire::internal {
namespace {

// Deflate cannot expand more than this.
constexpr uint64_t kMostInflation = 1032;

// Only a chunk of up to this share of the budget is read ahead.
constexpr uint64_t kAheadShare = 32;

class MemorySink final : public Sink {
 public:
  explicit MemorySink(char* at) : at_(at) {}

  absl::Status Write(std::string_view bytes) override {
    Copy(at_, bytes.data(), bytes.size());
    at_ += bytes.size();
    return absl::OkStatus();
  }

 private:
  char* at_;
};

}  // namespace

inline std::optional<size_t> Chunk::room() const {
  const size_t taken = used_ + ((size_ + 1) * sizeof(Entry));
  return taken <= capacity() ? std::optional(capacity() - taken) : std::nullopt;
}

inline char* Chunk::Add(size_t length, Selection::Origin origin) {
  char* at = block_.data() + used_;
  std::construct_at(entries_end() - ++size_, Entry{{at, length}, origin});
  used_ += length;
  return at;
}

Lane::Lane(const std::vector<DataFile>& files, ReadOptions options, size_t chunk_bytes, Host& host)
    : files_(files), options_(std::move(options)), chunk_bytes_(chunk_bytes), host_(host) {}

void Lane::Start(std::vector<FileSlice> slices) {
  const std::scoped_lock lock(mutex_);
  slices_ = std::move(slices);
  slice_index_ = 0;
  reader_.reset();
  ready_.reset();
}

absl::StatusOr<std::unique_ptr<Chunk>> Lane::Take() {
  const std::scoped_lock lock(mutex_);
  if (ready_ == nullptr && status_.ok()) status_ = Read(true);
  if (ready_ == nullptr && !status_.ok()) return status_;
  return std::move(ready_);
}

bool Lane::IsBusy() { return !std::unique_lock(mutex_, std::try_to_lock).owns_lock(); }

bool Lane::ReadAhead() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock.owns_lock() || ready_ != nullptr || !status_.ok()) return false;
  status_ = Read(false);
  return ready_ != nullptr;
}

// Starts at the last checkpoint before the slice, if the file has checkpoints.
absl::Status Lane::OpenSlice() {
  const FileSlice& slice = slices_[slice_index_];
  const DataFile& file = files_[slice.file];
  options_.start = {};
  if (slice.begin_record != 0 && !file.layout->checkpoints.empty()) {
    const uint64_t index = slice.begin_record / RecordLayout::kCheckpointInterval;
    options_.start = {index * RecordLayout::kCheckpointInterval, file.layout->checkpoints[index]};
  }
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<InputFile> input, file.Open(options_.start.offset));
  reader_.emplace(std::move(input), file.name, options_, false);
  return absl::OkStatus();
}

// Advances to this shard's next record, and returns the length in its header.
absl::StatusOr<std::optional<uint64_t>> Lane::FindRecord() {
  while (slice_index_ < slices_.size()) {
    TENWIRE_RETURN_IF_ERROR(host_.CheckRunning());
    if (!reader_) TENWIRE_RETURN_IF_ERROR(OpenSlice());
    const FileSlice& slice = slices_[slice_index_];
    const DataFile& file = files_[slice.file];
    std::optional<uint64_t> length;
    if (reader_->records() < slice.end_record) {
      TENWIRE_ASSIGN_OR_RETURN(length,
                               options_.salvage ? reader_->PeekSize() : reader_->ClaimedSize());
      if (!length && slice.end_record != FileSlice::kFileEnd) {
        return absl::FailedPreconditionError(Cat(file.name, ": the file has ", reader_->records(),
                                                 " records, but had ", file.layout->record_count,
                                                 " when they were counted"));
      }
    }
    if (!length) {
      reader_.reset();
      ++slice_index_;
      continue;
    }
    const bool in_slice = slice.Contains(reader_->records());
    if (in_slice && *length / kMostInflation <= file.size) return length;
    // This also reports a length that the file cannot hold, with no memory allocated for it.
    TENWIRE_RETURN_IF_ERROR(reader_->Stream(nullptr).status());
    if (in_slice) return file.ReplacedError();
  }
  return std::nullopt;
}

absl::Status Lane::Read(bool waits) try {
  TENWIRE_ASSIGN_OR_RETURN(const std::optional<uint64_t> length, FindRecord());
  if (!length) return absl::OkStatus();
  const uint64_t size = BlockPool::Footprint(std::max(Chunk::SizeFor(*length), chunk_bytes_));
  Charge charge(host_.budget());
  if (waits) {
    TENWIRE_RETURN_IF_ERROR(host_.AwaitRoom(charge, size));
  } else if (size > host_.budget().limit() / kAheadShare || !charge.Set(size, false)) {
    return absl::OkStatus();
  }
  TENWIRE_ASSIGN_OR_RETURN(Block block, host_.pool().Take(size));
  ready_ = std::make_unique<Chunk>(std::move(block), std::move(charge));
  absl::Status status = Fill(*ready_);
  if (ready_->size() == 0) ready_.reset();
  return status;
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("out of memory while reading records");
}

absl::Status Lane::Fill(Chunk& chunk) {
  for (std::optional<size_t> room = chunk.room(); room; room = chunk.room()) {
    if (std::string_view record; reader_ && reader_->records() < slices_[slice_index_].end_record &&
                                 reader_->TakeBuffered(*room, record)) [[likely]] {
      const Selection::Origin origin = {slices_[slice_index_].file, reader_->records() - 1};
      if (slices_[slice_index_].Contains(origin.record)) {
        Copy(chunk.Add(record.size(), origin), record.data(), record.size());
      }
      continue;
    }
    TENWIRE_ASSIGN_OR_RETURN(const std::optional<uint64_t> length, FindRecord());
    if (!length || *length > *room) break;
    MemorySink sink(chunk.Add(*length, {slices_[slice_index_].file, reader_->records()}));
    if (absl::Status status = reader_->Stream(&sink).status(); !status.ok()) {
      chunk.RemoveLast();
      return status;
    }
  }
  return absl::OkStatus();
}

}  // namespace tenwire::internal
