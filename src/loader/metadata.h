// What a loader learns about its files before it reads batches.

#ifndef TENWIRE_SRC_LOADER_METADATA_H_
#define TENWIRE_SRC_LOADER_METADATA_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "io/listed_file.h"
#include "record/indexed_files.h"
#include "tenwire/loader.h"
#include "tenwire/skipped_range.h"

namespace tenwire {
namespace internal {

// The result of counting the records of one file. With `salvaged`, only intact records count.
struct RecordLayout {
  // In an uncompressed file, `checkpoints` has the offset of one record in this many.
  static constexpr uint64_t kCheckpointInterval = 256;

  uint64_t record_count = 0;
  bool salvaged = false;
  std::vector<uint64_t> checkpoints;  // Empty if `salvaged`.
  FrameOffsets frames;                // Empty unless the layout is for an exact shuffle.
  std::vector<SkippedRange> skipped_ranges;
};

struct DataFile : ListedFile {
  uint64_t size = 0;
  int64_t change_time = 0;
  uint32_t content_checksum = 0;  // Of samples of the content. Saved positions depend on it.
  bool compressed = false;
  std::shared_ptr<const RecordLayout> layout;  // Null until the records are counted.
};

}  // namespace internal

class LoaderMetadata {
 public:
  std::vector<internal::DataFile> files;
};

namespace internal {

using SharedMetadata = std::shared_ptr<const LoaderMetadata>;

// Finds the size, checksum and compression of each file. A file that has not changed since
// `previous`, which may be null, is not read, and keeps its layout.
absl::StatusOr<SharedMetadata> ExamineFiles(std::vector<std::filesystem::path> paths,
                                            const LoaderMetadata* previous);

// Returns `metadata` with a layout for each file, which has the offset of each frame if
// `with_frames`. Files that lack one are counted in parallel, from their index if they have one.
absl::StatusOr<SharedMetadata> AddRecordLayouts(SharedMetadata metadata, bool with_frames,
                                                const LoaderOptions& options);

}  // namespace internal
}  // namespace tenwire

#endif  // TENWIRE_SRC_LOADER_METADATA_H_
