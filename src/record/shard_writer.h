#ifndef TENWIRE_SRC_RECORD_SHARD_WRITER_H_
#define TENWIRE_SRC_RECORD_SHARD_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/deflater.h"
#include "record/frame_writer.h"
#include "record/index.h"
#include "tenwire/buffer.h"
#include "tenwire/file.h"

namespace tenwire::internal {

// One record file in the making: its framing, its compression and its index.
class ShardWriter {
 public:
  // `index` and `engine` may be null. Bytes leave `chunk` at a time.
  static absl::StatusOr<std::unique_ptr<ShardWriter>> Create(std::unique_ptr<OutputFile> file,
                                                             std::unique_ptr<OutputFile> index,
                                                             DeflateEngine* engine, size_t chunk);

  ShardWriter(std::unique_ptr<OutputFile> file, std::unique_ptr<Deflater> deflater, Buffer buffer);

  // As FrameWriter::WriteFrame.
  template <typename Emit>
  [[gnu::always_inline]] absl::Status Write(uint64_t size, Emit emit) {
    if (index_) [[unlikely]]
      frames_.output().Update(index_->Add(bytes(), size + kFrameOverhead));
    frames_.WriteFrame(size, emit);
    return frames_.output().ok() ? absl::OkStatus() : frames_.output().status();
  }

  // Before compression.
  uint64_t bytes() const { return frames_.output().position(); }

  absl::Status Flush();

  // Writes the last bytes and commits the index. What remains is to commit or keep file().
  absl::Status Finish();
  OutputFile& file() { return *file_; }

 private:
  absl::Status Drain();

  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<Deflater> deflater_;
  FrameWriter frames_;
  std::unique_ptr<OutputFile> index_file_;
  std::optional<IndexWriter> index_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_SHARD_WRITER_H_
