#include "record/append.h"

#include <array>
#include <string>
#include <system_error>
#include <utility>

#include "base/text.h"
#include "io/outputs.h"
#include "io/paths.h"
#include "record/frame.h"
#include "record/header_scan.h"
#include "record/header_window.h"
#include "tenwire/buffer.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

absl::Status CheckPayload(const SeekableFile& file, const RecordPlace& place, uint64_t end) {
  TENWIRE_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(kBlock));
  const uint64_t footer_at = end - kFooterSize;
  Crc32c crc;
  for (uint64_t at = place.offset + kHeaderSize; at < footer_at; at += kBlock) {
    TENWIRE_ASSIGN_OR_RETURN(const std::string_view piece,
                             file.ReadAt(at, buffer.span().subspan(0, footer_at - at)));
    crc.Extend(piece);
  }
  std::array<char, kFooterSize> footer{};
  TENWIRE_RETURN_IF_ERROR(file.ReadAt(footer_at, absl::MakeSpan(footer)).status());
  return Load<uint32_t>(footer.data()) == crc.masked() ? absl::OkStatus()
                                                       : place.Damaged(kBadPayload);
}

// Returns the size of the file, after cutting it if that was asked for.
absl::StatusOr<uint64_t> PrepareTail(SeekableFile& file, const SkipHandler& cut) {
  uint64_t last = 0;
  const auto note = [&](uint64_t offset, uint64_t /*size*/) {
    last = offset;
    return absl::OkStatus();
  };
  TENWIRE_ASSIGN_OR_RETURN(const SeekableFile::Extent extent, file.ScanHeaders(note));
  const RecordPlace& end = extent.end;
  if (end.record > 0) {
    TENWIRE_RETURN_IF_ERROR(CheckPayload(file, {end.file, end.record - 1, last}, end.offset));
  }
  if (extent.cut.empty()) return end.offset;
  if (!cut) {
    return absl::DataLossError(
        Cat(end.Describe(), ": ", extent.cut, "; to append, ask to cut off the incomplete tail"));
  }
  TENWIRE_RETURN_IF_ERROR(cut({file.name(), end.offset, file.size() - end.offset, extent.cut}));
  const absl::Status truncated = file.descriptor().Truncate(end.offset);
  if (!truncated.ok()) return At(file.name(), truncated);
  return end.offset;
}

}  // namespace

absl::StatusOr<std::unique_ptr<OutputFile>> OpenLog(const std::filesystem::path& path,
                                                    const AppendOptions& options) {
  const std::string name = NameOf(path);
  if (std::error_code error; ResolveCompression(path, {}) != Compression::kNone &&
                             (std::filesystem::is_empty(path, error) || error)) {
    return absl::InvalidArgumentError(
        Cat(name,
            ": a name that ends in \".gz\" means gzip, but appending writes uncompressed "
            "records; use another name"));
  }
  absl::StatusOr<Descriptor> opened = Descriptor::OpenToAppend(path, /*create=*/true);
  const bool created = opened.ok();
  if (absl::IsAlreadyExists(opened.status())) opened = Descriptor::OpenToAppend(path, false);
  if (!opened.ok()) return At(name, opened.status());
  if (!opened->TryLock())
    return absl::UnavailableError(Cat(name, ": another writer is appending to it"));
  if (opened->LostBytes())
    return absl::UnavailableError(Cat(name, ": another writer has just removed it"));
  // Adding to a compressed file would take a second stream, which TensorFlow may silently ignore.
  TENWIRE_ASSIGN_OR_RETURN(SeekableFile file,
                           SeekableFile::Adopt(*std::move(opened), name, "appended to"));
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t size, PrepareTail(file, options.cut_incomplete_tail));
  return std::make_unique<AppendOutput>(std::move(file.descriptor()), path, size, created,
                                        options.sync);
}

}  // namespace tenwire::internal
