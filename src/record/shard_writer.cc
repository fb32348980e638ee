#include "record/shard_writer.h"

#include <utility>

#include "tenwire/status_macros.h"

namespace tenwire::internal {

absl::StatusOr<std::unique_ptr<ShardWriter>> ShardWriter::Create(std::unique_ptr<OutputFile> file,
                                                                 std::unique_ptr<OutputFile> index,
                                                                 DeflateEngine* engine,
                                                                 size_t chunk) {
  TENWIRE_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(chunk + Output::kSlack));
  std::unique_ptr<Deflater> deflater;
  if (engine != nullptr) {
    TENWIRE_ASSIGN_OR_RETURN(deflater, engine->Start(*file));
  }
  auto shard =
      std::make_unique<ShardWriter>(std::move(file), std::move(deflater), std::move(buffer));
  if (index != nullptr) shard->index_.emplace(*index, chunk / 4);
  shard->index_file_ = std::move(index);
  return shard;
}

ShardWriter::ShardWriter(std::unique_ptr<OutputFile> file, std::unique_ptr<Deflater> deflater,
                         Buffer buffer)
    : file_(std::move(file)),
      deflater_(std::move(deflater)),
      frames_(std::move(buffer), deflater_ ? static_cast<Sink&>(*deflater_) : *file_) {}

absl::Status ShardWriter::Drain() {
  frames_.output().Flush();
  return frames_.output().status();
}

absl::Status ShardWriter::Flush() {
  TENWIRE_RETURN_IF_ERROR(Drain());
  if (deflater_) TENWIRE_RETURN_IF_ERROR(deflater_->Flush());
  return file_->Flush();
}

absl::Status ShardWriter::Finish() {
  TENWIRE_RETURN_IF_ERROR(Drain());
  if (deflater_) TENWIRE_RETURN_IF_ERROR(deflater_->Finish());
  if (!index_) return absl::OkStatus();
  TENWIRE_RETURN_IF_ERROR(index_->Flush());
  return index_file_->Commit();
}

}  // namespace tenwire::internal
