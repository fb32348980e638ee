// The index of NVIDIA DALI and the `tfrecord` package: a line "offset size" for each frame.

#ifndef TENWIRE_SRC_RECORD_INDEX_H_
#define TENWIRE_SRC_RECORD_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "record/header_scan.h"
#include "tenwire/stream.h"

namespace tenwire::internal {

class IndexWriter {
 public:
  // Writes to `sink` about `chunk` bytes at a time.
  IndexWriter(Sink& sink, size_t chunk) : sink_(sink), chunk_(chunk) {}

  absl::Status Add(uint64_t offset, uint64_t size);
  absl::Status Flush();

 private:
  Sink& sink_;
  size_t chunk_;
  std::string lines_;
};

// Both return the offset of each frame, and then the size of the file.
absl::StatusOr<std::vector<uint64_t>> ScanBounds(const SeekableFile& records);
absl::StatusOr<std::vector<uint64_t>> LoadBounds(const SeekableFile& records,
                                                 const std::filesystem::path& index);

absl::Status StaleIndexError(std::string_view index, std::string_view records,
                             std::string_view evidence);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_INDEX_H_
