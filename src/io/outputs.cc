#include "io/outputs.h"

#include <algorithm>
#include <system_error>

#include "base/text.h"
#include "io/paths.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kSmallFile = uint64_t{1} << 20;
constexpr uint64_t kLargestPreallocation = uint64_t{64} << 20;
constexpr uint64_t kSyncStep = uint64_t{8} << 20;

absl::StatusOr<fs::path> PathIfOk(const absl::Status& status, fs::path path) {
  if (!status.ok()) return status;
  return path;
}

}  // namespace

absl::Status DirectOutput::Write(std::string_view bytes) {
  return status_.ok() ? Note(file_.Write(bytes)) : status_;
}

absl::Status DirectOutput::Commit() {
  TENWIRE_RETURN_IF_ERROR(status_);
  TENWIRE_RETURN_IF_ERROR(Note(file_.Close()));
  Note(absl::FailedPreconditionError("the file is closed")).IgnoreError();
  return absl::OkStatus();
}

absl::StatusOr<fs::path> DirectOutput::Keep() { return PathIfOk(Commit(), {}); }

absl::Status DirectOutput::Note(const absl::Status& outcome) {
  if (!outcome.ok()) status_ = At(name_, outcome);
  return outcome.ok() ? outcome : status_;
}

DiskOutput::DiskOutput(Descriptor file, std::string name, fs::path path, bool sync,
                       size_t open_files)
    : DirectOutput(std::move(file), std::move(name)),
      path_(std::move(path)),
      sync_(sync),
      stays_open_(this->file().is_open()),
      reserved_(kSmallFile),
      most_ahead_(kLargestPreallocation / open_files) {}

absl::Status DiskOutput::Reopen() {
  if (!status().ok() || stays_open_) return status();
  absl::StatusOr<Descriptor> reopened = Descriptor::OpenToAppend(path_, /*create=*/false);
  if (!reopened.ok()) return Note(reopened.status());
  file() = *std::move(reopened);
  return absl::OkStatus();
}

absl::Status DiskOutput::Write(std::string_view bytes) {
  TENWIRE_RETURN_IF_ERROR(Reopen());
  size_ += bytes.size();
  if (size_ > reserved_ && preallocates_) {
    // Small files need none, and no file holds more than twice its size.
    const uint64_t end = size_ + std::min(size_, most_ahead_);
    preallocates_ = file().Preallocate(reserved_, end - reserved_);
    reserved_ = end;
  }
  TENWIRE_RETURN_IF_ERROR(DirectOutput::Write(bytes));
  if (sync_ && size_ - syncing_ >= kSyncStep) {
    // The disk then works while the rest is written, and the commit has little left to wait for.
    file().StartSync(syncing_, size_ - syncing_);
    syncing_ = size_;
  }
  return stays_open_ ? absl::OkStatus() : Note(file().Close());
}

absl::Status DiskOutput::Commit() {
  TENWIRE_RETURN_IF_ERROR(Reopen());
  if (reserved_ > kSmallFile && preallocates_)
    TENWIRE_RETURN_IF_ERROR(Note(file().Truncate(size_)));
  if (sync_) TENWIRE_RETURN_IF_ERROR(Note(file().Sync()));
  return DirectOutput::Commit();
}

AppendOutput::AppendOutput(Descriptor file, const fs::path& path, uint64_t size, bool created,
                           bool sync)
    : DirectOutput(std::move(file), NameOf(path)),
      size_(size),
      kept_(size),
      created_(created),
      sync_(sync) {
  std::error_code no_current_folder;
  path_ = fs::absolute(path, no_current_folder);
}

AppendOutput::~AppendOutput() {
  if (!file().is_open()) return;
  // If this fails too, the next appender finds the incomplete tail.
  if (size_ != kept_) file().Truncate(kept_).IgnoreError();
  if (std::error_code ignored; created_ && kept_ == 0) fs::remove(path_, ignored);
  file().Unlock();
}

absl::Status AppendOutput::Write(std::string_view bytes) {
  size_ += bytes.size();
  return DirectOutput::Write(bytes);
}

absl::Status AppendOutput::Flush() {
  if (status().ok()) kept_ = size_;
  return status();
}

absl::Status AppendOutput::Commit() {
  TENWIRE_RETURN_IF_ERROR(status());
  if (sync_) TENWIRE_RETURN_IF_ERROR(Note(file().Sync()));
  if (sync_ && created_) TENWIRE_RETURN_IF_ERROR(Note(SyncFolder(path_.parent_path())));
  file().Unlock();
  return DirectOutput::Commit();
}

absl::StatusOr<fs::path> AppendOutput::Keep() { return PathIfOk(Commit(), path_); }

absl::StatusOr<fs::path> SinkOutput::Keep() { return PathIfOk(Commit(), {}); }

}  // namespace tenwire::internal
