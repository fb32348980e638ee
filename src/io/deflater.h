// Writing one gzip member or one zlib stream. Never several: TensorFlow can stop between them.

#ifndef TENWIRE_SRC_IO_DEFLATER_H_
#define TENWIRE_SRC_IO_DEFLATER_H_

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenwire/compression.h"
#include "tenwire/stream.h"

namespace tenwire::internal {

// Compresses to another sink, which it neither owns nor flushes. Its own Flush makes all bytes so
// far decodable.
class Deflater : public Sink {
 public:
  // Ends the stream.
  virtual absl::Status Finish() = 0;
};

// Makes the deflaters of one writer, and must outlive them.
class DeflateEngine {
 public:
  // zlib with TensorFlow's parameters.
  static std::unique_ptr<DeflateEngine> Zlib(Compression format, int level);

  // ISA-L on `threads` threads, or 0 for one on each processor. Each Write is compressed by itself,
  // so the result depends on how the bytes are cut but not on the threads. Any deflater's call may
  // write to the sink of another, so after an error none may be used.
  static std::unique_ptr<DeflateEngine> Parallel(Compression format, int threads);

  virtual ~DeflateEngine() = default;

  virtual absl::StatusOr<std::unique_ptr<Deflater>> Start(Sink& sink) = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_DEFLATER_H_
