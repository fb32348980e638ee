#include "tenwire/random_access_reader.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "record/frame.h"
#include "record/indexed_files.h"
#include "tenwire/record_files.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace {

namespace fs = std::filesystem;
using internal::Cat;
using Frame = internal::IndexedFiles::Frame;

absl::Status Reserve(Buffer& storage, uint64_t size) {
  if (storage.size() >= size) return absl::OkStatus();
  storage = Buffer();
  TENWIRE_ASSIGN_OR_RETURN(storage, Buffer::Allocate(size + (size / 8)));
  return absl::OkStatus();
}

}  // namespace

class RandomAccessReader::Impl : public internal::IndexedFiles {
  using IndexedFiles::IndexedFiles;
};

absl::StatusOr<RandomAccessReader> RandomAccessReader::Open(const fs::path& path,
                                                            const RandomAccessOptions& options) {
  return OpenAll({&path, 1}, options);
}

absl::StatusOr<RandomAccessReader> RandomAccessReader::OpenAll(absl::Span<const fs::path> paths,
                                                               const RandomAccessOptions& options) {
  TENWIRE_ASSIGN_OR_RETURN(const std::vector<fs::path> files,
                           FindRecordFiles(paths, options.allow_missing_shards));
  if (files.size() > 1 && !options.index.empty()) {
    return absl::InvalidArgumentError(Cat("one index cannot serve ", files.size(), " files"));
  }
  auto impl = std::make_unique<Impl>(options.max_record_bytes);
  for (const fs::path& file : files) TENWIRE_RETURN_IF_ERROR(impl->Add(file, options.index));
  return RandomAccessReader(std::move(impl));
}

RandomAccessReader::RandomAccessReader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
RandomAccessReader::RandomAccessReader(RandomAccessReader&& other) noexcept = default;
RandomAccessReader& RandomAccessReader::operator=(RandomAccessReader&& other) noexcept = default;
RandomAccessReader::~RandomAccessReader() = default;

uint64_t RandomAccessReader::size() const { return impl_->size(); }

absl::StatusOr<std::string_view> RandomAccessReader::Read(uint64_t index, Buffer& storage) const {
  TENWIRE_ASSIGN_OR_RETURN(const Frame frame, impl_->Find(index));
  TENWIRE_RETURN_IF_ERROR(Reserve(storage, frame.room()));
  return impl_->Read(frame, storage.data());
}

absl::StatusOr<std::vector<std::string_view>> RandomAccessReader::ReadBatch(
    absl::Span<const uint64_t> indices, Buffer& storage) const {
  std::vector<Frame> frames(indices.size());
  uint64_t total = 0;
  for (size_t i = 0; i < indices.size(); ++i) {
    TENWIRE_ASSIGN_OR_RETURN(frames[i], impl_->Find(indices[i]));
    total = std::min(total + frames[i].room(), internal::kLongestRecord);
  }
  TENWIRE_RETURN_IF_ERROR(Reserve(storage, total));
  std::vector<std::string_view> records(indices.size());
  char* room = storage.data();
  for (size_t i = 0; i < indices.size(); ++i) {
    TENWIRE_ASSIGN_OR_RETURN(records[i], impl_->Read(frames[i], room));
    room += frames[i].room();
  }
  return records;
}

}  // namespace tenwire
