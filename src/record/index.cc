#include "record/index.h"

#include <algorithm>
#include <charconv>
#include <new>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/input.h"
#include "base/text.h"
#include "io/paths.h"
#include "record/frame.h"
#include "record/header_window.h"
#include "tenwire/buffer.h"
#include "tenwire/file.h"
#include "tenwire/random_access_reader.h"
#include "tenwire/record_reader.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace internal {
namespace {

constexpr size_t kLongestLine = 256;

// A file within either of these is scanned in a few milliseconds, so all of its index is checked.
constexpr uint64_t kSmallFile = uint64_t{64} << 20;
constexpr size_t kFewRecords = 4096;
constexpr size_t kSamples = 256;

// Takes a number and the blanks after it.
bool TakeNumber(std::string_view& text, uint64_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  while (!text.empty() && absl::ascii_isspace(static_cast<uint8_t>(text[0]))) text.remove_prefix(1);
  return error == std::errc();
}

// Calls `each` with the offset and size on each line that is not blank.
absl::Status ParseLines(Input in, const std::string& name,
                        absl::FunctionRef<absl::Status(uint64_t, uint64_t)> each) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  for (uint64_t number = 1;; ++number) {
    TENWIRE_RETURN_IF_ERROR(in.Fill(kLongestLine).status());
    if (in.window().empty()) return absl::OkStatus();
    std::string_view line = in.window().substr(0, kLongestLine);
    line = line.substr(0, line.find('\n'));
    in.Consume(std::min(line.size() + 1, in.window().size()));
    if (number == 1 && line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    std::string_view rest = line.substr(std::min(line.find_first_not_of(" \t\r"), line.size()));
    if (rest.empty()) continue;
    uint64_t offset = 0;
    uint64_t size = 0;
    if (!TakeNumber(rest, offset) || !TakeNumber(rest, size) || !rest.empty()) {
      return absl::DataLossError(
          Cat(name, ": line ", number, ": expected an offset and a size, but found ", Quote(line)));
    }
    TENWIRE_RETURN_IF_ERROR(each(offset, size));
  }
}

absl::Status Push(std::vector<uint64_t>& bounds, uint64_t end) try {
  bounds.push_back(end);
  return absl::OkStatus();
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError(
      Cat("out of memory for the index of ", bounds.size(), " records"));
}

// The first record that `bounds` is wrong about, of every `step`-th. A header with slight damage
// passes, and is left for the read of that record to report.
absl::StatusOr<std::optional<size_t>> FindMismatch(const SeekableFile& records,
                                                   const std::vector<uint64_t>& bounds,
                                                   size_t step) {
  HeaderWindow headers(records);
  for (size_t i = 0; i + 1 < bounds.size(); i += step) {
    const uint64_t length = bounds[i + 1] - bounds[i] - kFrameOverhead;
    const uint64_t gap = step == 1 ? length : HeaderWindow::kLongRecord;
    TENWIRE_ASSIGN_OR_RETURN(const std::string_view header, headers.At(bounds[i], gap));
    if (header.size() < kHeaderSize || !MayBeHeaderOf(header.data(), length)) return i;
  }
  return std::nullopt;
}

}  // namespace

absl::Status IndexWriter::Add(uint64_t offset, uint64_t size) {
  absl::StrAppend(&lines_, offset, " ", size, "\n");
  return lines_.size() < chunk_ ? absl::OkStatus() : Flush();
}

absl::Status IndexWriter::Flush() {
  absl::Status status = lines_.empty() ? absl::OkStatus() : sink_.Write(lines_);
  lines_.clear();
  return status;
}

absl::StatusOr<std::vector<uint64_t>> ScanBounds(const SeekableFile& records) {
  std::vector<uint64_t> bounds = {0};
  const auto add = [&](uint64_t offset, uint64_t size) { return Push(bounds, offset + size); };
  TENWIRE_ASSIGN_OR_RETURN(const SeekableFile::Extent extent, records.ScanHeaders(add));
  TENWIRE_RETURN_IF_ERROR(extent.CheckWhole());
  return bounds;
}

absl::StatusOr<std::vector<uint64_t>> LoadBounds(const SeekableFile& records,
                                                 const std::filesystem::path& index) {
  const std::string name = NameOf(index);
  std::vector<uint64_t> bounds = {0};
  const auto stale = [&](size_t record) {
    return StaleIndexError(name, records.name(), Cat("it is wrong about record ", record));
  };
  const auto add = [&](uint64_t offset, uint64_t size) {
    const bool fits =
        offset == bounds.back() && size >= kFrameOverhead && size <= records.size() - offset;
    return fits ? Push(bounds, offset + size) : stale(bounds.size() - 1);
  };
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<InputFile> file, InputFile::Open(index));
  TENWIRE_RETURN_IF_ERROR(ParseLines(Input(std::move(file)), name, add));
  if (bounds.back() != records.size()) {
    return StaleIndexError(name, records.name(),
                           Cat("it covers ", bounds.back(), " of the ", records.size(), " bytes"));
  }
  // Checking every header costs what the index is there to save, so a large file that has not
  // changed since its index was written gets a sample. Each read checks its own header as well.
  const bool trusted = records.size() > kSmallFile && bounds.size() > kFewRecords &&
                       ChangeTime(PathOf(records.name())) <= ChangeTime(index);
  TENWIRE_ASSIGN_OR_RETURN(const std::optional<size_t> mismatch,
                           FindMismatch(records, bounds, trusted ? bounds.size() / kSamples : 1));
  if (mismatch) return stale(*mismatch);
  return bounds;
}

absl::Status StaleIndexError(std::string_view index, std::string_view records,
                             std::string_view evidence) {
  return absl::FailedPreconditionError(
      Cat(index, ": the index does not fit ", records, ": ", evidence,
          "; remove it, or renew it with `tenwire index --force`"));
}

}  // namespace internal

using internal::SeekableFile;

absl::StatusOr<uint64_t> WriteIndex(const std::filesystem::path& records, Sink& index) {
  TENWIRE_ASSIGN_OR_RETURN(const SeekableFile file, SeekableFile::Open(records, "indexed"));
  internal::IndexWriter lines(index, internal::kBlock);
  const auto add = [&](uint64_t offset, uint64_t size) { return lines.Add(offset, size); };
  TENWIRE_ASSIGN_OR_RETURN(const SeekableFile::Extent extent, file.ScanHeaders(add));
  TENWIRE_RETURN_IF_ERROR(extent.CheckWhole());
  TENWIRE_RETURN_IF_ERROR(lines.Flush());
  return extent.end.record;
}

absl::StatusOr<uint64_t> CountRecords(const std::filesystem::path& path) {
  const absl::StatusOr<SeekableFile> file = SeekableFile::Open(path, "counted from its headers");
  if (absl::IsFailedPrecondition(file.status())) {
    TENWIRE_ASSIGN_OR_RETURN(RecordReader reader, RecordReader::Open(path));
    return reader.SkipToEnd();
  }
  TENWIRE_RETURN_IF_ERROR(file.status());
  TENWIRE_ASSIGN_OR_RETURN(const SeekableFile::Extent extent,
                           file->ScanHeaders([](uint64_t, uint64_t) { return absl::OkStatus(); }));
  TENWIRE_RETURN_IF_ERROR(extent.CheckWhole());
  return extent.end.record;
}

}  // namespace tenwire
