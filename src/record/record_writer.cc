#include "tenwire/record_writer.h"

#include <string>
#include <utility>

#include "base/text.h"
#include "io/outputs.h"
#include "io/paths.h"
#include "record/append.h"
#include "record/dataset_writer.h"
#include "tenwire/status_macros.h"

namespace tenwire {

using internal::Cat;
using internal::DatasetWriter;
using internal::NameOf;
using internal::Output;

// Counts the records, and makes the first failure stick.
class RecordWriter::Impl {
 public:
  // `open` starts the DatasetWriter that it is given.
  template <typename Open>
  static absl::StatusOr<RecordWriter> Start(std::string name, const WriteOptions& options,
                                            Open open) {
    if (const absl::Status valid = CheckWriteOptions(options); !valid.ok()) {
      return internal::At(name, valid);
    }
    auto impl = std::make_unique<Impl>();
    impl->name_ = std::move(name);
    impl->files_ = std::make_unique<DatasetWriter>(options);
    TENWIRE_RETURN_IF_ERROR(open(*impl->files_));
    return RecordWriter(std::move(impl));
  }

  absl::Status Write(const Encodable& message) {
    if (files_ == nullptr) [[unlikely]]
      return status_;
    const absl::StatusOr<uint64_t> size = message.EncodedSize();
    if (!size.ok()) [[unlikely]]
      return internal::At(Cat(name_, ": record ", records_), size.status());
    return WriteFrame(*size, [&](Output& out) { out.Append(message); });
  }

  absl::Status Write(const Bytes& record) {
    return WriteFrame(record.size(), [&](Output& out) { out.Append(record, 1); });
  }

  absl::Status Flush() {
    return Run([&] { return files_->Flush(); });
  }

  absl::Status Commit() {
    TENWIRE_RETURN_IF_ERROR(Run([&] { return files_->Commit(); }));
    Close("committed");
    return absl::OkStatus();
  }

  absl::StatusOr<std::filesystem::path> Keep() {
    absl::StatusOr<std::filesystem::path> kept;
    TENWIRE_RETURN_IF_ERROR(Run([&] { return (kept = files_->Keep()).status(); }));
    Close("closed");
    return kept;
  }

  void Close(const char* how) {
    if (files_ == nullptr) return;
    End(absl::FailedPreconditionError(
        Cat(name_, ": the writer was ", how, " and takes no more calls")));
  }

  const absl::Status& status() const { return status_; }
  const DatasetWriter* files() const { return files_.get(); }
  uint64_t records() const { return records_; }
  uint64_t bytes() const { return bytes_; }

 private:
  template <typename Emit>
  [[gnu::always_inline]] absl::Status WriteFrame(uint64_t size, Emit emit) {
    TENWIRE_RETURN_IF_ERROR(Run([&] { return files_->Write(size, emit); }));
    ++records_;
    bytes_ += size + internal::kFrameOverhead;
    return absl::OkStatus();
  }

  // Runs `step` unless the writer has ended, and ends the writer if it fails or throws.
  template <typename Step>
  [[gnu::always_inline]] absl::Status Run(Step step) {
    if (files_ == nullptr) [[unlikely]]
      return status_;
    try {
      absl::Status status = step();
      if (!status.ok()) [[unlikely]]
        End(status);
      return status;
    } catch (...) {
      End(absl::AbortedError("an earlier write ended with an exception"));
      throw;
    }
  }

  // Lets go of the files, which removes those that are neither committed nor kept.
  [[gnu::noinline]] void End(const absl::Status& status) {
    files_.reset();
    status_ = status;
  }

  std::unique_ptr<DatasetWriter> files_;  // Null once status_ is set.
  uint64_t records_ = 0;
  uint64_t bytes_ = 0;
  std::string name_;
  absl::Status status_;
};

absl::StatusOr<RecordWriter> RecordWriter::Create(const std::filesystem::path& path,
                                                  const WriteOptions& options) {
  WriteOptions resolved = options;
  resolved.compression = ResolveCompression(path, options);
  return Impl::Start(NameOf(path), resolved,
                     [&](DatasetWriter& files) { return files.Open(path); });
}

absl::StatusOr<RecordWriter> RecordWriter::Create(Sink& sink, const WriteOptions& options) {
  auto stream = std::make_unique<internal::SinkOutput>(sink);
  return Impl::Start(stream->name(), options,
                     [&](DatasetWriter& files) { return files.Open(std::move(stream)); });
}

absl::StatusOr<RecordWriter> RecordWriter::Append(const std::filesystem::path& path,
                                                  const AppendOptions& options) {
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> log, internal::OpenLog(path, options));
  return Impl::Start(NameOf(path), {},
                     [&](DatasetWriter& files) { return files.Open(std::move(log)); });
}

RecordWriter::RecordWriter(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
RecordWriter::RecordWriter(RecordWriter&& other) noexcept = default;
RecordWriter& RecordWriter::operator=(RecordWriter&& other) noexcept = default;
RecordWriter::~RecordWriter() = default;

absl::Status RecordWriter::Write(const Encodable& message) { return impl_->Write(message); }
absl::Status RecordWriter::Write(const Bytes& record) { return impl_->Write(record); }
absl::Status RecordWriter::Flush() { return impl_->Flush(); }
absl::Status RecordWriter::Commit() { return impl_->Commit(); }
absl::StatusOr<std::filesystem::path> RecordWriter::Keep() { return impl_->Keep(); }
void RecordWriter::Abort() { impl_->Close("aborted"); }
absl::Status RecordWriter::status() const { return impl_->status(); }
uint64_t RecordWriter::records() const { return impl_->records(); }
uint64_t RecordWriter::bytes() const { return impl_->bytes(); }
uint64_t RecordWriter::files() const {
  return impl_->files() == nullptr ? 0 : impl_->files()->shards();
}

std::filesystem::path RecordWriter::staging_folder() const {
  return impl_->files() == nullptr ? std::filesystem::path() : impl_->files()->staging_folder();
}

}  // namespace tenwire
