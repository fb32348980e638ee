#include "loader/metadata.h"

#include <algorithm>
#include <array>
#include <concepts>
#include <system_error>
#include <utility>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "io/paths.h"
#include "record/crc32c.h"
#include "record/damage.h"
#include "record/frame.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace internal {
namespace {

// The checksum covers this many bytes at the start, middle and end of a file, or all of a file that
// is no larger than those three. Saved positions depend on it.
constexpr size_t kChecksumSampleBytes = size_t{8} << 10;

absl::Status SampleContent(DataFile& file) {
  TENWIRE_ASSIGN_OR_RETURN(const Descriptor descriptor, Descriptor::OpenToRead(file.path));
  std::array<char, 3 * kChecksumSampleBytes> buffer;
  const absl::Span<char> sample = absl::MakeSpan(buffer).subspan(0, file.size);
  size_t size = 0;
  if (file.size <= buffer.size()) {
    TENWIRE_ASSIGN_OR_RETURN(size, descriptor.ReadAt(0, sample));
  } else {
    const uint64_t last_offset = file.size - kChecksumSampleBytes;
    for (const uint64_t offset : {uint64_t{0}, last_offset / 2, last_offset}) {
      TENWIRE_ASSIGN_OR_RETURN(
          const size_t count,
          descriptor.ReadAt(offset, sample.subspan(size, kChecksumSampleBytes)));
      size += count;
    }
  }
  const std::string_view bytes(buffer.data(), size);
  file.content_checksum = Crc32c().Extend(bytes).masked();
  file.compressed = DetectCompression(bytes.substr(0, kHeaderSize)) != Compression::kNone;
  return absl::OkStatus();
}

absl::Status ExamineFile(DataFile& file, const DataFile* previous) {
  std::error_code error;
  file.size = std::filesystem::file_size(file.path, error);
  if (std::error_code absent; error && std::filesystem::is_other(file.path, absent)) {
    return absl::FailedPreconditionError(
        "a loader reads only regular files; a BatchReader reads pipes");
  }
  if (error) return ToStatus(error, "cannot open");
  file.change_time = ChangeTime(file.path);
  if (previous == nullptr || previous->id != file.id || previous->size != file.size ||
      previous->change_time != file.change_time) {
    return SampleContent(file);
  }
  file.content_checksum = previous->content_checksum;
  file.compressed = previous->compressed;
  file.layout = previous->layout;
  return absl::OkStatus();
}

// The serialized form is a sequence of 64-bit words and of byte arrays that follow their length.
class MetadataWriter {
 public:
  template <std::integral Number>
  void Visit(const Number& number) {
    const auto word = static_cast<uint64_t>(number);
    bytes.append(reinterpret_cast<const char*>(&word), sizeof(word));
  }

  template <typename Array>
  void VisitArray(const Array& array) {
    Visit(array.size());
    bytes.append(std::string_view(reinterpret_cast<const char*>(array.data()),
                                  array.size() * sizeof(array[0])));
  }

  template <typename Item>
  void VisitSize(const std::vector<Item>& items) {
    Visit(items.size());
  }

  const RecordLayout* VisitLayout(const DataFile& file) {
    Visit(file.layout != nullptr);
    return file.layout.get();
  }

  std::string bytes;
};

// Reads zeros past the end of `bytes`.
class MetadataReader {
 public:
  template <std::integral Number>
  void Visit(Number& number) {
    const std::string_view word = Consume(sizeof(uint64_t));
    number = static_cast<Number>(word.size() == sizeof(uint64_t) ? Load<uint64_t>(word.data()) : 0);
  }

  template <typename Array>
  void VisitArray(Array& array) {
    VisitSize(array);
    const std::string_view content = Consume(array.size() * sizeof(array[0]));
    Copy(reinterpret_cast<char*>(array.data()), content.data(), content.size());
  }

  template <typename Array>
  void VisitSize(Array& array) {
    uint64_t size = 0;
    Visit(size);
    array.resize(std::min<uint64_t>(size, bytes.size()));
  }

  RecordLayout* VisitLayout(DataFile& file) {
    bool present = false;
    Visit(present);
    const auto layout = present ? std::make_shared<RecordLayout>() : nullptr;
    file.layout = layout;
    return layout.get();
  }

  std::string_view bytes;

 private:
  std::string_view Consume(size_t size) {
    const std::string_view start = bytes.substr(0, size);
    bytes.remove_prefix(start.size());
    return start;
  }
};

// Passes each field that ExamineFiles reuses to a MetadataWriter or a MetadataReader.
template <typename Metadata, typename Visitor>
void VisitMetadata(Metadata& metadata, Visitor& visitor) {
  const auto visit = [&](auto&... numbers) { (visitor.Visit(numbers), ...); };
  visitor.VisitSize(metadata.files);
  for (auto& file : metadata.files) {
    visit(file.id.first, file.id.second, file.size, file.change_time, file.content_checksum,
          file.compressed);
    auto* layout = visitor.VisitLayout(file);
    if (layout == nullptr) continue;
    visit(layout->record_count, layout->salvaged);
    visitor.VisitArray(layout->checkpoints);
    visitor.VisitArray(layout->frames.bounds);
    visitor.VisitArray(layout->frames.frames_before_gaps);
    visitor.VisitSize(layout->skipped_ranges);
    for (auto& range : layout->skipped_ranges) {
      visit(range.offset, range.size);
      visitor.VisitArray(range.file);
      visitor.VisitArray(range.cause);
    }
  }
}

// Covers the version too, because the fields can differ between releases.
uint32_t ComputeMetadataChecksum(std::string_view bytes) {
  return Crc32c().Extend(TENWIRE_VERSION).Extend(bytes).masked();
}

}  // namespace

absl::StatusOr<SharedMetadata> ExamineFiles(std::vector<std::filesystem::path> paths,
                                            const LoaderMetadata* previous) {
  constexpr size_t kMinFilesPerThread = 64;
  auto metadata = std::make_shared<LoaderMetadata>();
  std::vector<DataFile>& files = metadata->files;
  for (ListedFile& file : ListedFile::Of(std::move(paths))) {
    static_cast<ListedFile&>(files.emplace_back()) = std::move(file);
  }
  std::vector<absl::Status> statuses(files.size());
  ShareRange(files.size(), kMinFilesPerThread, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const bool known = previous != nullptr && i < previous->files.size();
      statuses[i] = ExamineFile(files[i], known ? &previous->files[i] : nullptr);
    }
  });
  for (size_t i = 0; i < files.size(); ++i) {
    if (!statuses[i].ok()) return At(files[i].name, statuses[i]);
  }
  return metadata;
}

}  // namespace internal

std::string SerializeLoaderMetadata(const LoaderMetadata& metadata) {
  internal::MetadataWriter writer;
  internal::VisitMetadata(metadata, writer);
  writer.Visit(internal::ComputeMetadataChecksum(writer.bytes));
  return std::move(writer.bytes);
}

std::shared_ptr<const LoaderMetadata> ParseLoaderMetadata(std::string_view bytes) {
  if (bytes.size() < sizeof(uint64_t)) return nullptr;
  internal::MetadataReader reader{bytes.substr(0, bytes.size() - sizeof(uint64_t))};
  const auto checksum = internal::Load<uint64_t>(bytes.data() + reader.bytes.size());
  if (checksum != internal::ComputeMetadataChecksum(reader.bytes)) return nullptr;
  auto metadata = std::make_shared<LoaderMetadata>();
  internal::VisitMetadata(*metadata, reader);
  return metadata;
}

}  // namespace tenwire
