#ifndef TENWIRE_BATCH_READER_H_
#define TENWIRE_BATCH_READER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "tenwire/batch.h"
#include "tenwire/batch_decoder.h"
#include "tenwire/record_reader.h"
#include "tenwire/schema.h"

namespace tenwire {

// Reads batches from any RecordReader on the caller's thread: from a stream, a pipe or a log, or
// while salvaging. For files, a Loader does more.
//
// Move-only and not thread-safe.
class BatchReader {
 public:
  explicit BatchReader(const Schema& schema, const DecodeOptions& options = {});
  BatchReader(BatchReader&& other) noexcept;
  BatchReader& operator=(BatchReader&& other) noexcept;
  ~BatchReader();

  // Decodes the next `rows` records, or fewer once they have `bytes` together or the input ends.
  // Returns nullopt at a clean end. If reading fails, the records before that come first, as a
  // batch. A record that does not fit is an error that names its file, and loses the records of
  // this call.
  //
  // A schema that matches nothing is the error of CheckSchemaMatches. For files it comes with the
  // first batch; for a stream, once the sample has been read or the stream ends.
  absl::StatusOr<std::optional<Batch>> Next(RecordReader& reader, size_t rows,
                                            uint64_t bytes = UINT64_MAX);

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenwire

#endif  // TENWIRE_BATCH_READER_H_
