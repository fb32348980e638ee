#include "record/header_scan.h"

#include <array>
#include <system_error>
#include <utility>

#include "base/text.h"
#include "io/paths.h"
#include "record/frame.h"
#include "record/header_window.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

absl::Status NotSeekable(std::string_view name, std::string_view action) {
  return absl::FailedPreconditionError(Cat(name, ": only a regular file can be ", action));
}

}  // namespace

absl::StatusOr<SeekableFile> SeekableFile::Open(const std::filesystem::path& path,
                                                std::string_view action) {
  // Merely opening a pipe would wait for its writer, and closing it again would stop that one.
  if (std::error_code absent; std::filesystem::is_other(path, absent)) {
    return NotSeekable(NameOf(path), action);
  }
  absl::StatusOr<Descriptor> file = Descriptor::OpenToRead(path);
  if (!file.ok()) return At(NameOf(path), file.status());
  return Adopt(*std::move(file), NameOf(path), action);
}

absl::StatusOr<SeekableFile> SeekableFile::Adopt(Descriptor file, std::string name,
                                                 std::string_view action) {
  const std::optional<uint64_t> size = file.Remaining();
  if (!size) return NotSeekable(name, action);
  SeekableFile seekable;
  seekable.file_ = std::move(file);
  seekable.name_ = std::move(name);
  seekable.size_ = *size;
  std::array<char, kHeaderSize> room{};
  TENWIRE_ASSIGN_OR_RETURN(const std::string_view start, seekable.ReadAt(0, absl::MakeSpan(room)));
  if (DetectCompression(start) != Compression::kNone)
    return CompressedError(seekable.name_, action);
  return seekable;
}

absl::StatusOr<std::string_view> SeekableFile::ReadAt(uint64_t offset,
                                                      absl::Span<char> room) const {
  TENWIRE_ASSIGN_OR_RETURN(const size_t count, (*this)(offset, room));
  return std::string_view(room.data(), count);
}

absl::StatusOr<size_t> SeekableFile::operator()(uint64_t offset, absl::Span<char> room) const {
  absl::StatusOr<size_t> count = file_.ReadAt(offset, room);
  return count.ok() ? count : At(name_, count.status());
}

absl::StatusOr<SeekableFile::Extent> SeekableFile::ScanHeaders(
    absl::FunctionRef<absl::Status(uint64_t, uint64_t)> each) const {
  HeaderWindow headers(*this);
  RecordPlace place = {name_};
  for (uint64_t length = 0; place.offset < size_; ++place.record) {
    const uint64_t left = size_ - place.offset;
    TENWIRE_ASSIGN_OR_RETURN(std::string_view window, headers.At(place.offset, length));
    window = window.substr(0, left);
    if (window.size() < kHeaderSize) return Extent{place, CutShort(0, window.size())};
    if (!HeaderIsIntact(window.data())) return place.Damaged(BadHeader(place.offset));
    length = FrameLength(window.data());
    if (left < kFrameOverhead || length > left - kFrameOverhead) {
      return Extent{place, CutShort(length, left)};
    }
    const uint64_t size = length + kFrameOverhead;
    TENWIRE_RETURN_IF_ERROR(each(place.offset, size));
    place.offset += size;
  }
  return Extent{place, ""};
}

}  // namespace tenwire::internal
