#include "record/indexed_files.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/text.h"
#include "io/paths.h"
#include "record/frame.h"
#include "record/index.h"
#include "tenwire/record_files.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAction = "read by record number";

// The rest are opened for each read, so that any number of shards stay under the limit on open
// files.
constexpr size_t kMostOpenFiles = 128;

absl::Status ChangedError(std::string_view file) {
  return absl::FailedPreconditionError(Cat(file, ": the file has changed since it was opened"));
}

}  // namespace

absl::Status IndexedFiles::Add(const fs::path& path, fs::path index) {
  std::error_code ignored;  // Whatever is wrong, opening the file will say.
  File file = {NameOf(path), fs::absolute(path, ignored), ChangeTime(path), {}, {}, size_};
  TENWIRE_ASSIGN_OR_RETURN(SeekableFile records, SeekableFile::Open(path, kAction));
  if (index.empty() && fs::exists(IndexPathOf(path), ignored)) index = IndexPathOf(path);
  TENWIRE_ASSIGN_OR_RETURN(std::vector<uint64_t> bounds,
                           index.empty() ? ScanBounds(records) : LoadBounds(records, index));
  bounds.shrink_to_fit();
  file.frames = std::make_shared<FrameOffsets>(FrameOffsets{std::move(bounds)});
  file.open = std::move(records);
  Append(std::move(file));
  return absl::OkStatus();
}

absl::Status IndexedFiles::Add(const ListedFile& listed,
                               std::shared_ptr<const FrameOffsets> frames) {
  File file = {listed.name, listed.path, ChangeTime(listed.path), {}, std::move(frames), size_};
  TENWIRE_ASSIGN_OR_RETURN(Descriptor descriptor, listed.OpenDescriptor());
  TENWIRE_ASSIGN_OR_RETURN(file.open,
                           SeekableFile::Adopt(std::move(descriptor), listed.name, kAction));
  Append(std::move(file));
  return absl::OkStatus();
}

void IndexedFiles::Append(File file) {
  if (files_.size() >= kMostOpenFiles || file.open->descriptor().IsScarce()) file.open.reset();
  size_ += file.frames->bounds.size() - 1;
  files_.push_back(std::move(file));
}

IndexedFiles::Frame IndexedFiles::FrameOf(size_t file, uint64_t record) const {
  const auto& [bounds, frames_before_gaps] = *files_[file].frames;
  const auto gap =
      std::ranges::lower_bound(frames_before_gaps, record, {}, &FrameOffsets::FrameEnd::record);
  const bool has_gap = gap != frames_before_gaps.end() && gap->record == record;
  return {file, record, bounds[record],
          (has_gap ? gap->offset : bounds[record + 1]) - bounds[record]};
}

absl::StatusOr<IndexedFiles::Frame> IndexedFiles::Find(uint64_t index) const {
  if (index >= size_) {
    return absl::OutOfRangeError(Cat("there is no record ", index, " among ", size_));
  }
  const auto file = std::ranges::upper_bound(files_, index, {}, &File::first) - 1;
  const Frame frame = FrameOf(static_cast<size_t>(file - files_.begin()), index - file->first);
  const uint64_t length = frame.size - kFrameOverhead;
  if (length > limit_) return PlaceOf(frame).TooLong(length, limit_);
  return frame;
}

absl::StatusOr<std::string_view> IndexedFiles::ReadBytes(const Frame& frame, char* room) const {
  const File& file = files_[frame.file];
  if (file.open) return file.open->ReadAt(frame.offset, {room, frame.size});
  TENWIRE_ASSIGN_OR_RETURN(const SeekableFile reopened, SeekableFile::Open(file.path, kAction));
  if (ChangeTime(file.path) != file.change_time) return ChangedError(file.name);
  return reopened.ReadAt(frame.offset, {room, frame.size});
}

absl::StatusOr<std::string_view> IndexedFiles::Read(const Frame& frame, char* room) const {
  room = AlignWithFile(room, frame.offset);
  TENWIRE_ASSIGN_OR_RETURN(const std::string_view bytes, ReadBytes(frame, room));
  const uint64_t length = frame.size - kFrameOverhead;
  if (bytes.size() != frame.size) return ChangedError(files_[frame.file].name);
  if (!MayBeHeaderOf(room, length)) {
    return absl::FailedPreconditionError(
        Cat(PlaceOf(frame).Describe(), ": no record of ", length,
            " bytes starts there; the index is stale, or the file has changed"));
  }
  if (!HeaderIsIntact(room)) return PlaceOf(frame).Damaged(BadHeader(frame.offset));
  const char* payload = room + kHeaderSize;
  if (!PayloadIsIntact(payload, length)) return PlaceOf(frame).Damaged(kBadPayload);
  return std::string_view(payload, length);
}

}  // namespace tenwire::internal
