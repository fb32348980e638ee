#include "shell/input.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "shell/terminal.h"
#include "tenwire/bytes.h"
#include "tenwire/file.h"
#include "tenwire/record_files.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr size_t kPeeked = 512;
constexpr size_t kChunk = size_t{256} << 10;

class CountedSource final : public Source {
 public:
  explicit CountedSource(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    absl::StatusOr<size_t> count = source_->Read(out);
    Progress::Advance(count.value_or(0));
    return count;
  }
  std::optional<uint64_t> Remaining() override { return source_->Remaining(); }
  bool Unread(uint64_t size) override { return source_->Unread(size); }

 private:
  std::unique_ptr<Source> source_;
};

class RangeSource final : public Source {
 public:
  RangeSource(std::shared_ptr<RandomAccessFile> file, uint64_t offset, uint64_t size)
      : file_(std::move(file)),
        at_(std::min(offset, file_->size())),
        left_(std::min(size, file_->size() - at_)) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    TENWIRE_ASSIGN_OR_RETURN(const size_t count, file_->ReadAt(at_, out.subspan(0, left_)));
    at_ += count;
    left_ -= count;
    Progress::Advance(count);
    return count;
  }
  std::optional<uint64_t> Remaining() override { return left_; }

 private:
  std::shared_ptr<RandomAccessFile> file_;
  uint64_t at_;
  uint64_t left_;
};

class PrependedSource final : public Source {
 public:
  PrependedSource(std::string start, std::unique_ptr<Source> rest)
      : start_(std::move(start)), rest_(std::move(rest)) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    if (taken_ == start_.size()) return rest_->Read(out);
    const size_t count = start_.copy(out.data(), out.size(), taken_);
    taken_ += count;
    return count;
  }

  std::optional<uint64_t> Remaining() override {
    const std::optional<uint64_t> left = rest_->Remaining();
    return left ? std::optional(*left + start_.size() - taken_) : std::nullopt;
  }

 private:
  std::string start_;
  size_t taken_ = 0;
  std::unique_ptr<Source> rest_;
};

}  // namespace

Input::Input(std::string path) : path_(std::move(path)) {
  if (path_ == "-") return;
  std::error_code unknown;  // Opening it will say.
  const uint64_t size = std::filesystem::file_size(path_, unknown);
  if (!unknown) size_ = size;
  regular_ = !unknown || !std::filesystem::is_other(path_, unknown);
}

absl::StatusOr<std::string_view> Input::Peek() {
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<Source> source, Read());
  TENWIRE_ASSIGN_OR_RETURN(start_, ReadText(*source, kPeeked));
  if (!regular_ && copy_ == nullptr) peeked_ = std::move(source);
  return start_;
}

absl::StatusOr<std::unique_ptr<Source>> Input::Read() {
  if (copy_ != nullptr) return ReadRange(copy_, 0, UINT64_MAX);
  if (peeked_ != nullptr) return Prepend(start_, std::move(peeked_));
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<InputFile> file,
                           path_ == "-" ? InputFile::StandardInput() : InputFile::Open(path_));
  return std::make_unique<CountedSource>(std::move(file));
}

absl::Status Input::Keep() {
  if (regular_ || copy_ != nullptr) return absl::OkStatus();
  const Progress progress("receiving", 0);
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return Bad(name(), " has to be read twice, but TMPDIR is not a folder");
  TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<Source> source, Read());
  TENWIRE_ASSIGN_OR_RETURN(copy_, RandomAccessFile::Temporary(folder));
  TENWIRE_ASSIGN_OR_RETURN(Buffer chunk, Buffer::Allocate(kChunk));
  for (size_t count = 1; count != 0;) {
    TENWIRE_ASSIGN_OR_RETURN(count, source->Read(chunk.span()));
    TENWIRE_RETURN_IF_ERROR(
        Advise(copy_->Write(chunk.view().substr(0, count)), "TMPDIR names the folder"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<RandomAccessFile>> Input::OpenRandom() {
  TENWIRE_RETURN_IF_ERROR(Keep());
  if (copy_ != nullptr) return copy_;
  return RandomAccessFile::Open(path_);
}

absl::StatusOr<std::vector<std::string>> ExpandPattern(const std::string& argument) {
  if (argument.find_first_of("*?[") == std::string::npos) return std::vector{argument};
  TENWIRE_ASSIGN_OR_RETURN(const std::vector<std::filesystem::path> matches,
                           FindRecordFiles({argument}, /*allow_missing_shards=*/true));
  std::vector<std::string> paths(matches.size());
  std::ranges::transform(matches, paths.begin(), [](const auto& path) { return path.string(); });
  return paths;
}

std::unique_ptr<Source> ReadRange(std::shared_ptr<RandomAccessFile> file, uint64_t offset,
                                  uint64_t size) {
  return std::make_unique<RangeSource>(std::move(file), offset, size);
}

std::unique_ptr<Source> Prepend(std::string start, std::unique_ptr<Source> rest) {
  return std::make_unique<PrependedSource>(std::move(start), std::move(rest));
}

absl::StatusOr<std::string> ReadText(Source& source, size_t most) {
  std::string text;
  absl::StatusOr<size_t> bytes_read;
  text.resize_and_overwrite(most, [&](char* data, size_t /*capacity*/) {
    bytes_read = source.ReadFully({data, most});
    return bytes_read.value_or(0);
  });
  TENWIRE_RETURN_IF_ERROR(bytes_read.status());
  return text;
}

absl::StatusOr<LoadedBytes> ReadUpTo(Source& source, uint64_t most) {
  constexpr uint64_t kFirstGuess = uint64_t{64} << 10;
  LoadedBytes loaded;
  // One byte more than is left lets the first read also see the end.
  uint64_t room = source.Remaining().value_or(kFirstGuess) + 1;
  for (; loaded.size == loaded.buffer.size() && loaded.size < most; room *= 2) {
    TENWIRE_ASSIGN_OR_RETURN(Buffer larger, Buffer::Allocate(std::min(room, most)));
    TENWIRE_RETURN_IF_ERROR(Bytes(loaded.view()).CopyTo(larger.data()));
    loaded.buffer = std::move(larger);
    TENWIRE_ASSIGN_OR_RETURN(const size_t count,
                             source.ReadFully(loaded.buffer.span().subspan(loaded.size)));
    loaded.size += count;
  }
  return loaded;
}

}  // namespace tenwire::tool
