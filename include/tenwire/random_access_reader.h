// Records by number, and the index files of NVIDIA DALI and the `tfrecord` package.

#ifndef TENWIRE_RANDOM_ACCESS_READER_H_
#define TENWIRE_RANDOM_ACCESS_READER_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/buffer.h"
#include "tenwire/encodable.h"
#include "tenwire/stream.h"

namespace tenwire {

// Counts the records of one file. An uncompressed regular file is counted from its headers alone,
// so damage inside a payload goes unseen; anything else is read through.
absl::StatusOr<uint64_t> CountRecords(const std::filesystem::path& path);

// Writes the index of an uncompressed file: a line "offset size" for each record, where the size
// includes the 16 bytes of framing. Returns the number of records.
absl::StatusOr<uint64_t> WriteIndex(const std::filesystem::path& records, Sink& index);

struct RandomAccessOptions {
  // The index, if there is just one file. Otherwise each file's IndexPathOf is used if it exists.
  // A file without an index has its headers scanned.
  std::filesystem::path index = {};

  // The largest record to read.
  uint64_t max_record_bytes = kMaxMessageBytes;

  // See FindRecordFiles.
  bool allow_missing_shards = false;
};

// Reads records by number from uncompressed files, checking both checksums of each. Records are
// numbered through all files, from 0. Holds 8 bytes for each.
//
// An index that does not fit its file is kFailedPrecondition, and so is a compressed file. Damage
// is kDataLoss, and affects only the calls that meet it. Move-only; safe to read from many threads.
class RandomAccessReader {
 public:
  // `path` may be a pattern; see FindRecordFiles.
  static absl::StatusOr<RandomAccessReader> Open(const std::filesystem::path& path,
                                                 const RandomAccessOptions& options = {});
  static absl::StatusOr<RandomAccessReader> OpenAll(absl::Span<const std::filesystem::path> paths,
                                                    const RandomAccessOptions& options = {});

  RandomAccessReader(RandomAccessReader&& other) noexcept;
  RandomAccessReader& operator=(RandomAccessReader&& other) noexcept;
  ~RandomAccessReader();

  // The number of records.
  uint64_t size() const;

  // Returns a view into `storage`, which is replaced if it is too small. Give each thread its own.
  absl::StatusOr<std::string_view> Read(uint64_t index, Buffer& storage) const;

  // The same for several records, in the order asked for.
  absl::StatusOr<std::vector<std::string_view>> ReadBatch(absl::Span<const uint64_t> indices,
                                                          Buffer& storage) const;

 private:
  class Impl;

  explicit RandomAccessReader(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenwire

#endif  // TENWIRE_RANDOM_ACCESS_READER_H_
