#ifndef TENWIRE_RECORD_READER_H_
#define TENWIRE_RECORD_READER_H_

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
#include "absl/types/span.h"
#include "tenwire/compression.h"
#include "tenwire/encodable.h"
#include "tenwire/skipped_range.h"
#include "tenwire/stream.h"

namespace tenwire {

struct ReadOptions {
  // The largest record to hold in memory. The default admits every message TensorFlow can parse.
  // Skip and CopyNextTo hold none, unless they salvage or follow.
  uint64_t max_record_bytes = kMaxMessageBytes;

  // If set, damage is no error: the reader finds the next intact record, and reports each range of
  // bytes that it passed over.
  SkipHandler salvage = nullptr;

  // For an uncompressed log that is still growing. A partly written record at the end of the last
  // file is taken as not there yet, and the end is not final: call again later for more.
  bool follow = false;

  // See FindRecordFiles.
  bool allow_missing_shards = false;

  // For a Source that begins further on in an uncompressed file, as at a RecordRun. Records and
  // bytes are counted from here.
  struct Start {
    uint64_t record = 0;
    uint64_t offset = 0;
  };
  Start start = {};
};

// Reads the records of TFRecord files in order, checking both checksums of each. Each file's
// compression is detected from its content.
//
// Damage of any kind, a file that ends inside a header included, is a kDataLoss error that names
// the file, the record (counted from 0), its byte offset after decompression, and the cause. All
// records before it are returned first. After an error, every later call returns that error.
//
// Move-only and not thread-safe.
class RecordReader {
 public:
  // `path` may be a pattern; see FindRecordFiles. Only one file is open at a time.
  static absl::StatusOr<RecordReader> Open(const std::filesystem::path& path,
                                           const ReadOptions& options = {});
  static absl::StatusOr<RecordReader> OpenAll(absl::Span<const std::filesystem::path> paths,
                                              const ReadOptions& options = {});

  // Reads from `source`, which error messages call `name`. The second form borrows it.
  static absl::StatusOr<RecordReader> Open(std::unique_ptr<Source> source, std::string name,
                                           const ReadOptions& options = {});
  static absl::StatusOr<RecordReader> Open(Source& source, std::string name,
                                           const ReadOptions& options = {});

  RecordReader(RecordReader&& other) noexcept;
  RecordReader& operator=(RecordReader&& other) noexcept;
  ~RecordReader();

  // Returns the next record, or nullopt at a clean end. The view is valid until the next call.
  absl::StatusOr<std::optional<std::string_view>> Next();

  // Fills the start of `records` with the next record and with those after it that have been read
  // already, while all of them fit in `max_bytes`. Returns the count, which is 0 at a clean end.
  // The views are valid until the next call.
  absl::StatusOr<size_t> NextBatch(absl::Span<std::string_view> records, size_t max_bytes);

  // Checks the next record and drops it, in fixed memory. Returns false at a clean end.
  absl::StatusOr<bool> Skip();

  // Skips all that is left, and returns records().
  absl::StatusOr<uint64_t> SkipToEnd();

  // Streams the next record to `sink`, in fixed memory. Returns false at a clean end. The checksum
  // follows the payload, so after an error the sink may hold damaged bytes.
  absl::StatusOr<bool> CopyNextTo(Sink& sink);

  // The size of the next record, or nullopt at a clean end. It is safe to allocate: it is within
  // the limit and the input really holds that many bytes. To know that of a pipe, the reader has to
  // take in the record.
  absl::StatusOr<std::optional<uint64_t>> PeekSize();

  // The files that the reader was opened on, with patterns expanded. Empty for a Source.
  std::vector<std::filesystem::path> ListPaths() const;

  const ReadOptions& options() const;

  // The records passed so far in all files.
  uint64_t records() const;

  // Of the current file: its name, the records passed, and the byte offset of the next.
  const std::string& name() const;
  uint64_t records_in_file() const;
  uint64_t offset() const;

  // That of the current file, once something has been read.
  Compression compression() const;

  // Whether the current file, as far as it has been read, joins compressed streams in a way that
  // can make TensorFlow stop early without an error. Tenwire reads them all.
  bool tensorflow_may_lose_records() const;

 private:
  class Impl;

  explicit RecordReader(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenwire

#endif  // TENWIRE_RECORD_READER_H_
