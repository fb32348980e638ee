#include "tenwire/record_reader.h"

#include <system_error>
#include <utility>
#include <vector>

#include "io/listed_file.h"
#include "record/frame_reader.h"
#include "tenwire/file.h"
#include "tenwire/record_files.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace {

using internal::FrameReader;
using internal::ListedFile;

class BorrowedSource final : public Source {
 public:
  explicit BorrowedSource(Source& source) : source_(source) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override { return source_.Read(out); }
  std::optional<uint64_t> Remaining() override { return source_.Remaining(); }
  bool Unread(uint64_t size) override { return source_.Unread(size); }
  bool LostBytes() override { return source_.LostBytes(); }

 private:
  Source& source_;
};

absl::Status Check(const ReadOptions& options) {
  if (!options.follow || !options.salvage) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a reader cannot both follow and salvage: it could not tell damage from a write in progress");
}

}  // namespace

// Goes from file to file, and makes the first error stick.
class RecordReader::Impl {
 public:
  Impl(std::vector<ListedFile> files, ReadOptions options)
      : files_(std::move(files)), options_(std::move(options)) {}

  void Start(std::unique_ptr<Source> source, std::string name) {
    earlier_records_ = current_ ? records() : 0;
    current_ = std::make_unique<FrameReader>(std::move(source), std::move(name), options_,
                                             options_.follow && opened_ == files_.size());
  }

  absl::Status OpenNextFile() {
    const ListedFile& next = files_[opened_++];
    TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<InputFile> file, next.Open());
    Start(std::move(file), next.name);
    return absl::OkStatus();
  }

  // Runs `step` on one file after another, until it finds a record.
  template <typename Step>
  auto Run(Step step) -> decltype(step(std::declval<FrameReader&>())) {
    try {
      while (status_.ok()) {
        auto result = step(*current_);
        if (result.ok() && (*result || opened_ == files_.size())) return result;
        status_ = result.ok() ? OpenNextFile() : result.status();
      }
    } catch (...) {
      status_ = absl::AbortedError("an earlier read ended with an exception");
      current_->Stop();
      throw;
    }
    current_->Stop();
    return status_;
  }

  const std::vector<ListedFile>& files() const { return files_; }
  const ReadOptions& options() const { return options_; }
  FrameReader& current() const { return *current_; }
  uint64_t records() const { return earlier_records_ + current_->records(); }

 private:
  std::unique_ptr<FrameReader> current_;
  std::vector<ListedFile> files_;
  size_t opened_ = 0;
  uint64_t earlier_records_ = 0;
  ReadOptions options_;
  absl::Status status_;
};

absl::StatusOr<RecordReader> RecordReader::Open(const std::filesystem::path& path,
                                                const ReadOptions& options) {
  return OpenAll({&path, 1}, options);
}

absl::StatusOr<RecordReader> RecordReader::OpenAll(absl::Span<const std::filesystem::path> paths,
                                                   const ReadOptions& options) {
  TENWIRE_RETURN_IF_ERROR(Check(options));
  if (options.start.record != 0 || options.start.offset != 0) {
    return absl::InvalidArgumentError("only a stream can be said to start further on");
  }
  TENWIRE_ASSIGN_OR_RETURN(std::vector<std::filesystem::path> files,
                           FindRecordFiles(paths, options.allow_missing_shards));
  auto impl = std::make_unique<Impl>(ListedFile::Of(std::move(files)), options);
  TENWIRE_RETURN_IF_ERROR(impl->OpenNextFile());
  return RecordReader(std::move(impl));
}

absl::StatusOr<RecordReader> RecordReader::Open(std::unique_ptr<Source> source, std::string name,
                                                const ReadOptions& options) {
  TENWIRE_RETURN_IF_ERROR(Check(options));
  auto impl = std::make_unique<Impl>(std::vector<ListedFile>(), options);
  impl->Start(std::move(source), std::move(name));
  return RecordReader(std::move(impl));
}

absl::StatusOr<RecordReader> RecordReader::Open(Source& source, std::string name,
                                                const ReadOptions& options) {
  return Open(std::make_unique<BorrowedSource>(source), std::move(name), options);
}

RecordReader::RecordReader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
RecordReader::RecordReader(RecordReader&& other) noexcept = default;
RecordReader& RecordReader::operator=(RecordReader&& other) noexcept = default;
RecordReader::~RecordReader() = default;

absl::StatusOr<std::optional<std::string_view>> RecordReader::Next() {
  std::string_view record;
  if (impl_->current().TakeBuffered(UINT64_MAX, record)) [[likely]]
    return record;
  return impl_->Run([](FrameReader& file) { return file.Next(); });
}

absl::StatusOr<size_t> RecordReader::NextBatch(absl::Span<std::string_view> records,
                                               size_t max_bytes) {
  if (records.empty()) return absl::InvalidArgumentError("a batch needs room for one record");
  TENWIRE_ASSIGN_OR_RETURN(const std::optional<std::string_view> first, Next());
  if (!first) return 0;
  records[0] = *first;
  size_t count = 1;
  size_t bytes = first->size();
  while (count < records.size() && bytes <= max_bytes &&
         impl_->current().TakeBuffered(max_bytes - bytes, records[count])) {
    bytes += records[count++].size();
  }
  return count;
}

absl::StatusOr<bool> RecordReader::Skip() {
  std::string_view record;
  if (impl_->current().TakeBuffered(UINT64_MAX, record)) [[likely]]
    return true;
  return impl_->Run([](FrameReader& file) { return file.Stream(nullptr); });
}

absl::StatusOr<uint64_t> RecordReader::SkipToEnd() {
  for (bool more = true; more;) {
    TENWIRE_ASSIGN_OR_RETURN(more, Skip());
  }
  return records();
}

absl::StatusOr<bool> RecordReader::CopyNextTo(Sink& sink) {
  return impl_->Run([&](FrameReader& file) { return file.Stream(&sink); });
}

absl::StatusOr<std::optional<uint64_t>> RecordReader::PeekSize() {
  return impl_->Run([](FrameReader& file) { return file.PeekSize(); });
}

std::vector<std::filesystem::path> RecordReader::ListPaths() const {
  std::vector<std::filesystem::path> paths;
  for (const ListedFile& file : impl_->files()) paths.push_back(file.path);
  return paths;
}

const ReadOptions& RecordReader::options() const { return impl_->options(); }
uint64_t RecordReader::records() const { return impl_->records(); }
const std::string& RecordReader::name() const { return impl_->current().name(); }
uint64_t RecordReader::records_in_file() const { return impl_->current().records(); }
uint64_t RecordReader::offset() const { return impl_->current().offset(); }
Compression RecordReader::compression() const { return impl_->current().compression(); }

bool RecordReader::tensorflow_may_lose_records() const {
  return impl_->current().tensorflow_may_lose_records();
}

}  // namespace tenwire
