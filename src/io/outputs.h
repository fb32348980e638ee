// The kinds of OutputFile that write where they are; staging builds on them.

#ifndef TENWIRE_SRC_IO_OUTPUTS_H_
#define TENWIRE_SRC_IO_OUTPUTS_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/descriptor.h"
#include "tenwire/file.h"

namespace tenwire::internal {

// Writes straight to a descriptor: all there is to do for a pipe or a device.
class DirectOutput : public OutputFile {
 public:
  DirectOutput(Descriptor file, std::string name)
      : file_(std::move(file)), name_(std::move(name)) {}

  const std::string& name() const final { return name_; }
  absl::Status Write(std::string_view bytes) override;
  absl::Status Commit() override;
  absl::StatusOr<std::filesystem::path> Keep() override;

 protected:
  Descriptor& file() { return file_; }
  const absl::Status& status() const { return status_; }

  // Makes an error stick, and returns it with the file's name.
  absl::Status Note(const absl::Status& outcome);

 private:
  Descriptor file_;
  std::string name_;
  absl::Status status_;
};

// A new regular file at `path`. If `file` is not open, the file is opened for each write, which
// lets thousands be written at once. `open_files` share the disk space that is reserved ahead.
class DiskOutput : public DirectOutput {
 public:
  DiskOutput(Descriptor file, std::string name, std::filesystem::path path, bool sync,
             size_t open_files = 1);

  absl::Status Write(std::string_view bytes) override;
  absl::Status Commit() override;

 protected:
  const std::filesystem::path& path() const { return path_; }

 private:
  absl::Status Reopen();

  std::filesystem::path path_;
  bool sync_;
  bool stays_open_;
  bool preallocates_ = true;
  uint64_t size_ = 0;
  uint64_t reserved_;
  uint64_t most_ahead_;
  uint64_t syncing_ = 0;
};

// The end of a file of `size` bytes. What is neither flushed nor committed is cut off again, and a
// file that was `created` for nothing is removed.
class AppendOutput final : public DirectOutput {
 public:
  AppendOutput(Descriptor file, const std::filesystem::path& path, uint64_t size, bool created,
               bool sync);
  AppendOutput(const AppendOutput&) = delete;
  AppendOutput& operator=(const AppendOutput&) = delete;
  ~AppendOutput() override;

  absl::Status Write(std::string_view bytes) override;
  absl::Status Flush() override;
  absl::Status Commit() override;
  absl::StatusOr<std::filesystem::path> Keep() override;

 private:
  std::filesystem::path path_;
  uint64_t size_;
  uint64_t kept_;
  bool created_;
  bool sync_;
};

// The caller's sink, which is flushed at the commit and never closed.
class SinkOutput final : public OutputFile {
 public:
  explicit SinkOutput(Sink& sink) : sink_(sink) {}

  const std::string& name() const override { return name_; }
  absl::Status Write(std::string_view bytes) override { return sink_.Write(bytes); }
  absl::Status Flush() override { return sink_.Flush(); }
  absl::Status Commit() override { return Flush(); }
  absl::StatusOr<std::filesystem::path> Keep() override;

 private:
  Sink& sink_;
  std::string name_ = "the output stream";
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_OUTPUTS_H_
