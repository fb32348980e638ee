#ifndef TENWIRE_SRC_RECORD_DATASET_WRITER_H_
#define TENWIRE_SRC_RECORD_DATASET_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/deflater.h"
#include "io/file_set.h"
#include "record/shard_writer.h"
#include "tenwire/file.h"
#include "tenwire/record_writer.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {

// All files of one writer: which of them a record goes to, and how they are published. Destroying
// it removes what is neither committed nor kept. No method may be called after an error.
class DatasetWriter {
 public:
  // Requires options that CheckWriteOptions accepts.
  explicit DatasetWriter(const WriteOptions& options);

  // One of these starts the writer.
  absl::Status Open(const std::filesystem::path& path);
  absl::Status Open(std::unique_ptr<OutputFile> file);

  // As FrameWriter::WriteFrame.
  template <typename Emit>
  [[gnu::always_inline]] absl::Status Write(uint64_t size, Emit emit) {
    if (sharded_) TENWIRE_RETURN_IF_ERROR(ChooseShard(size));
    return current_->Write(size, emit);
  }

  size_t shards() const { return started_; }
  std::filesystem::path staging_folder() const {
    return set_ ? set_->staging_folder() : current_->file().staging_folder();
  }

  absl::Status Flush();
  absl::Status Commit();
  absl::StatusOr<std::filesystem::path> Keep();

 private:
  size_t OpenShards() const;
  absl::Status AddShard();
  absl::Status AddShard(std::unique_ptr<OutputFile> file, std::unique_ptr<OutputFile> index);
  absl::Status ChooseShard(uint64_t size);
  absl::Status CloseShards();
  std::vector<std::string> FileNames() const;

  ShardWriter* current_ = nullptr;
  bool sharded_;
  WriteOptions options_;
  std::filesystem::path path_;
  size_t started_ = 0;  // Shards, closed ones included.
  size_t turn_ = 0;

  std::optional<FileSet> set_;  // If there are shards or an index.
  std::unique_ptr<DeflateEngine> engine_;
  std::vector<std::unique_ptr<ShardWriter>> open_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_DATASET_WRITER_H_
