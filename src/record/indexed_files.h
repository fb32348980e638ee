#ifndef TENWIRE_SRC_RECORD_INDEXED_FILES_H_
#define TENWIRE_SRC_RECORD_INDEXED_FILES_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/memory.h"
#include "io/listed_file.h"
#include "record/damage.h"
#include "record/header_scan.h"

namespace tenwire::internal {

// The locations of the frames of an uncompressed file.
struct FrameOffsets {
  struct FrameEnd {
    uint64_t record;
    uint64_t offset;
  };

  std::vector<uint64_t> bounds;  // The offset of each frame, and then the end of the last.

  // The frames that end before the next one starts, because corrupt bytes follow them. Sorted.
  std::vector<FrameEnd> frames_before_gaps = {};
};

// Uncompressed files and where their frames are, with the records numbered through all of them. The
// const methods are thread-safe.
class IndexedFiles {
 public:
  struct Frame {
    // The memory that Read needs for it.
    uint64_t room() const { return size + kFileAlignment; }

    size_t file;
    uint64_t record;  // Within the file.
    uint64_t offset;
    uint64_t size;
  };

  explicit IndexedFiles(uint64_t max_record_bytes) : limit_(max_record_bytes) {}

  // With no `index`, takes the file's own if there is one, or else scans its headers.
  absl::Status Add(const std::filesystem::path& path, std::filesystem::path index);

  // Adds a file whose frames are known.
  absl::Status Add(const ListedFile& listed, std::shared_ptr<const FrameOffsets> frames);

  uint64_t size() const { return size_; }

  // Fails for a record that is not there or is over the limit.
  absl::StatusOr<Frame> Find(uint64_t index) const;

  Frame FrameOf(size_t file, uint64_t record) const;

  // Reads and checks a frame, and returns its record.
  absl::StatusOr<std::string_view> Read(const Frame& frame, char* room) const;

 private:
  struct File {
    std::string name;
    std::filesystem::path path;  // Absolute.
    int64_t change_time = 0;
    std::optional<SeekableFile> open;
    std::shared_ptr<const FrameOffsets> frames;
    uint64_t first = 0;  // The number of its first record.
  };

  RecordPlace PlaceOf(const Frame& frame) const {
    return {files_[frame.file].name, frame.record, frame.offset};
  }
  void Append(File file);
  absl::StatusOr<std::string_view> ReadBytes(const Frame& frame, char* room) const;

  std::vector<File> files_;
  uint64_t size_ = 0;
  uint64_t limit_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_INDEXED_FILES_H_
