// Record files and their indexes, beside a reader that is written from the format's definition.

#include "record/records.h"

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "fuzz/targets.h"
#include "support/files.h"
#include "tenwire/random_access_reader.h"
#include "tenwire/record_run.h"

namespace tenwire::test {
namespace {

constexpr uint64_t kLongest = 1 << 20;

// A fuzzer finds no checksums, so the input is mostly a recipe: bytes, frames of what came before,
// lone headers, and damage.
std::string FileFrom(const std::string& input) {
  FuzzedDataProvider recipe(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  std::string file;
  while (recipe.remaining_bytes() != 0 && file.size() < 8192) {
    const int step = recipe.ConsumeIntegralInRange(0, 7);
    if (step == 0) return file + recipe.ConsumeRemainingBytesAsString();
    const size_t count = recipe.ConsumeIntegral<uint8_t>();
    const size_t tail = file.size() - std::min(count, file.size());
    if (step == 1) file += recipe.ConsumeBytesAsString(count);
    if (step == 2) file += Frames({recipe.ConsumeBytesAsString(count)});
    if (step == 3) file = file.substr(0, tail) + Frames({file.substr(tail)});
    if (step == 4) file += Header(count << recipe.ConsumeIntegralInRange(0, 56));
    if (step == 5) file.erase(tail, recipe.ConsumeIntegral<uint8_t>());
    if (step == 6 && tail < file.size()) file[tail] = recipe.ConsumeIntegral<char>();
    if (step == 7) file += file.substr(tail);
  }
  return file;
}

// The payload at `offset`, if a whole and intact frame is there.
std::optional<std::string> RecordAt(const std::string& file, uint64_t offset) {
  if (file.size() - offset < 16) return std::nullopt;
  uint64_t length = 0;
  std::memcpy(&length, file.data() + offset, sizeof(length));
  if (length > file.size() - offset - 16) return std::nullopt;
  std::string payload = file.substr(offset + 12, length);
  if (file.compare(offset, length + 16, Frames({payload})) != 0) return std::nullopt;
  return payload;
}

// What is returned and what is reported as skipped must be all of the file, in order.
void CheckSalvage(const std::string& file, const std::vector<std::string>& intact, size_t step) {
  uint64_t offset = 0;
  const SkipHandler note = [&](const SkippedRange& range) {
    EXPECT_EQ(range.offset, offset);
    offset += range.size;
    return absl::OkStatus();
  };
  RecordReader reader = FromPipe(file, step, {.max_record_bytes = kLongest, .salvage = note});
  for (size_t count = 0;; ++count) {
    const auto record = reader.Next();
    if (absl::IsResourceExhausted(record.status()) || reader.compression() != Compression::kNone)
      return;
    if (!Ok(record)) {
      EXPECT_GE(count, intact.size());
      break;
    }
    EXPECT_EQ(RecordAt(file, offset), **record);
    EXPECT_TRUE(count >= intact.size() || intact[count] == **record);
    offset += (*record)->size() + 16;
  }
  EXPECT_EQ(offset, file.size());
}

}  // namespace

void FuzzRecords(const std::string& input) {
  const std::string file = FileFrom(input);
  std::vector<std::string> intact;
  uint64_t end = 0;
  while (const std::optional<std::string> record = RecordAt(file, end)) {
    end += intact.emplace_back(*record).size() + 16;
  }
  RecordReader first = FromPipe(file);
  first.Skip().IgnoreError();
  const Contents whole = ReadAll(FromPipe(file, SIZE_MAX, {.max_record_bytes = kLongest}));
  if (first.compression() == Compression::kNone) {
    EXPECT_EQ(whole.records, intact);
    EXPECT_EQ(whole.ending.ok(), end == file.size());
  }
  // A source that trickles leaves nothing to the fast path.
  for (const Way way : {Way::kBatch, Way::kPeekAndCopy}) {
    const Contents other = ReadAll(FromPipe(file, 7, {.max_record_bytes = kLongest}), way);
    EXPECT_EQ(other.ending.ok(), whole.ending.ok());
    if (whole.ending.ok() || first.compression() == Compression::kNone) {
      EXPECT_EQ(other.records, whole.records);
    }
  }
  CheckSalvage(file, intact, input.size() % 2 == 0 ? SIZE_MAX : 5);

  const auto read = [&](uint64_t offset, absl::Span<char> out) -> absl::StatusOr<size_t> {
    return file.copy(out.data(), out.size(), offset);
  };
  const RecordRun guess = Ok(GuessRecords(read, file.size(), file.size() / 3, file.size() / 2));
  EXPECT_TRUE(guess.begin <= guess.end && guess.end >= file.size() / 2 && guess.end <= file.size());
  if (end == file.size()) EXPECT_EQ(Ok(FollowRecords(read, end, 0, end)).records, intact.size());
}

// An index is refused, or gives the right records. The third of these holds a file.
void FuzzIndex(const std::string& input) {
  static const std::vector<std::string> records = {"", "12345678", Frames({"a", "b"}), "last"};
  static const Scratch folder;
  if (folder.Names().empty()) WriteFile(folder / "records", Frames(records));
  std::filesystem::remove(folder / "records.idx");  // Cutting a file back would wait for the disk.
  WriteFile(folder / "records.idx", input);
  const auto reader = RandomAccessReader::Open(folder / "records");
  if (!reader.ok()) return;
  ASSERT_EQ(reader->size(), records.size());
  Buffer storage;
  for (size_t i = 0; i < records.size(); ++i) EXPECT_EQ(Ok(reader->Read(i, storage)), records[i]);
}

}  // namespace tenwire::test
