#ifndef TENWIRE_SRC_RECORD_HEADER_SCAN_H_
#define TENWIRE_SRC_RECORD_HEADER_SCAN_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "io/descriptor.h"
#include "record/damage.h"

namespace tenwire::internal {

// An uncompressed record file that can be read at any offset. Errors name it.
class SeekableFile {
 public:
  // A compressed file, a pipe or a device is kFailedPrecondition, for it cannot be `action`.
  static absl::StatusOr<SeekableFile> Open(const std::filesystem::path& path,
                                           std::string_view action);
  static absl::StatusOr<SeekableFile> Adopt(Descriptor file, std::string name,
                                            std::string_view action);

  const std::string& name() const { return name_; }
  uint64_t size() const { return size_; }  // When it was opened.
  Descriptor& descriptor() { return file_; }

  // Returns what there is of the bytes at `offset`, in `room`.
  absl::StatusOr<std::string_view> ReadAt(uint64_t offset, absl::Span<char> room) const;

  // The same as a tenwire::ReadAt.
  absl::StatusOr<size_t> operator()(uint64_t offset, absl::Span<char> room) const;

  // Where the whole frames end. If the file goes on with part of one, `cut` says so.
  struct Extent {
    RecordPlace end;
    std::string cut;

    absl::Status CheckWhole() const { return cut.empty() ? absl::OkStatus() : end.Damaged(cut); }
  };

  // Checks each header, and passes on the offset and size of each whole frame. Jumps over payloads.
  absl::StatusOr<Extent> ScanHeaders(
      absl::FunctionRef<absl::Status(uint64_t, uint64_t)> each) const;

 private:
  SeekableFile() = default;

  Descriptor file_;
  std::string name_;
  uint64_t size_ = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_HEADER_SCAN_H_
