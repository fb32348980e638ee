#ifndef TENWIRE_RECORD_WRITER_H_
#define TENWIRE_RECORD_WRITER_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenwire/bytes.h"
#include "tenwire/compression.h"
#include "tenwire/encodable.h"
#include "tenwire/skipped_range.h"
#include "tenwire/stream.h"

namespace tenwire {

struct WriteOptions {
  // Replace an existing file at the commit. Otherwise it is an error, at the start.
  bool overwrite = false;

  // Wait at the commit until the file is on the disk.
  bool sync = true;

  // If unset, it follows the file name; see ResolveCompression. A Sink is then not compressed.
  std::optional<Compression> compression = std::nullopt;

  // 0 compresses with ISA-L, on several threads. 1 to 9 use zlib on one, which is far slower and
  // gives exactly TensorFlow's file; its default is 6.
  int level = 0;

  // The threads that level 0 uses, the caller's included; 0 for one on each processor. The file
  // does not depend on it.
  int threads = 0;

  // Either of these writes a set of files, named `<path>-00000-of-00008<suffix>`, that appears only
  // when all are written and replaces the whole of an older set. `shards` deals the records out in
  // turn to that many files. `shard_bytes` starts a new file rather than pass that size, counted
  // before compression.
  int shards = 0;
  uint64_t shard_bytes = 0;
  std::string suffix = {};

  // Also write each file's index, named as the file plus ".idx". Needs Compression::kNone.
  bool index = false;
};

// Returns `options.compression` if it is set. Otherwise returns kGzip if `path` followed by
// `options.suffix` ends in ".gz", and kNone if not.
Compression ResolveCompression(const std::filesystem::path& path, const WriteOptions& options);

// Says which option is out of range or does not go with another; an unset compression counts as
// kNone. RecordWriter::Create checks it too, after it has resolved the compression.
absl::Status CheckWriteOptions(const WriteOptions& options);

struct AppendOptions {
  // Wait at the commit until the records are on the disk.
  bool sync = true;

  // If set, a last record that was only partly written is reported to it and cut off. Otherwise
  // that is an error.
  SkipHandler cut_incomplete_tail = nullptr;
};

// Writes a TFRecord file or a set of shards, in a fixed amount of memory whatever the size of the
// records.
//
// The file appears under its name at Commit, and not before. Destroying the writer without a commit
// removes what was written. The first failure to write sticks: every later call returns it. A
// message that is refused before its first byte, for its size or a bad key, leaves the writer
// usable.
//
// Move-only and not thread-safe.
class RecordWriter {
 public:
  // Starts the file `path`. A pipe or a device is written directly.
  static absl::StatusOr<RecordWriter> Create(const std::filesystem::path& path,
                                             const WriteOptions& options = {});

  // Writes to `sink`, which must outlive the writer. Commit finishes the stream and flushes the
  // sink; without it the stream is left unfinished. Of the options, only those of compression
  // apply.
  static absl::StatusOr<RecordWriter> Create(Sink& sink, const WriteOptions& options = {});

  // Adds to the uncompressed file `path`, or starts it, for logs that are read while they grow.
  //
  // Checks all headers and the last record first, and refuses a damaged or compressed file, or one
  // that another appender has open. Records go to the file itself. A failure, an abort or the
  // destructor cuts it back to where the last Flush left it, or else to its old length. Refuses to
  // start a file whose name ends in ".gz".
  static absl::StatusOr<RecordWriter> Append(const std::filesystem::path& path,
                                             const AppendOptions& options = {});

  RecordWriter(RecordWriter&& other) noexcept;
  RecordWriter& operator=(RecordWriter&& other) noexcept;
  ~RecordWriter();

  // Appends a TensorView or an ExampleBuilder as one record. Borrows only during the call.
  absl::Status Write(const Encodable& message);

  // Appends these bytes as one record, of any size.
  absl::Status Write(const Bytes& record);

  // Passes on all records so far, so that a reader of a log, a pipe or a sink sees them. Does not
  // wait for the disk. Changes the bytes of compressed output, as it does in TensorFlow.
  absl::Status Flush();

  // Finishes the file and gives it its name.
  absl::Status Commit();

  // Finishes the file without publishing it, and returns where it is: a folder for a set of files,
  // and an empty path for a pipe or a sink. An appender has nowhere else, so it commits.
  absl::StatusOr<std::filesystem::path> Keep();

  // Removes what was written. Does nothing after Commit or Keep.
  void Abort();

  // OK while the writer takes records; then the failure, or kFailedPrecondition once finished.
  absl::Status status() const;

  // The records taken so far, and their size before compression.
  uint64_t records() const;
  uint64_t bytes() const;

  // While the writer takes records: its record files so far, and see OutputFile::staging_folder.
  uint64_t files() const;
  std::filesystem::path staging_folder() const;

 private:
  class Impl;

  explicit RecordWriter(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenwire

#endif  // TENWIRE_RECORD_WRITER_H_
