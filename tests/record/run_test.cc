#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "record/records.h"
#include "support/status.h"
#include "tenwire/record_run.h"

namespace tenwire::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

struct FileInMemory {
  absl::StatusOr<size_t> operator()(uint64_t offset, absl::Span<char> out) const {
    return offset < bytes.size() ? bytes.copy(out.data(), out.size(), offset) : 0;
  }

  RecordRun Follow(uint64_t begin, uint64_t to) const {
    return FollowRecords(*this, bytes.size(), begin, to).value();
  }
  RecordRun Guess(uint64_t from, uint64_t to) const {
    return GuessRecords(*this, bytes.size(), from, to).value();
  }

  std::string bytes;
};

const std::vector<std::string> kFourOfTwenty(4, "four");

TEST(RecordRun, EndsAtTheFirstRecordThatStartsLateEnough) {
  const FileInMemory file = {Frames(kFourOfTwenty)};
  EXPECT_THAT(file.Follow(0, 40), FieldsAre(0, 40, 2));
  EXPECT_THAT(file.Follow(20, 41), FieldsAre(20, 60, 2));
  EXPECT_THAT(file.Follow(20, 1000), FieldsAre(20, 80, 3));
  EXPECT_THAT(file.Guess(1, 41), FieldsAre(20, 60, 2));
  EXPECT_THAT(file.Guess(21, 39), FieldsAre(39, 39, 0));
}

TEST(RecordRun, StopsBeforeDamage) {
  FileInMemory file = {Frames(kFourOfTwenty)};
  file.bytes[40] ^= 1;
  EXPECT_THAT(file.Follow(0, 40), FieldsAre(0, 20, 1));
  EXPECT_THAT(FileInMemory{Frames(kFourOfTwenty).substr(0, 79)}.Follow(0, 70), FieldsAre(0, 40, 2));
}

TEST(RecordRun, GuessesNothingInAFileThatDoesNotStartWithARecord) {
  EXPECT_THAT(FileInMemory{"\x1f\x8b" + Frames(kFourOfTwenty)}.Guess(1, 50), FieldsAre(50, 50, 0));
}

TEST(RecordRun, AGuessLeavesAStoredFileThatEndsInItsStretch) {
  const FileInMemory file = {Frames({Frames(kFourOfTwenty), "next", "last"})};
  EXPECT_THAT(file.Guess(1, 100), FieldsAre(96, 116, 1));
  EXPECT_THAT(file.Guess(1, 50), FieldsAre(12, 52, 2));  // Wrong, as the run before it shows.
  EXPECT_THAT(file.Follow(0, 1), FieldsAre(0, 96, 1));
}

TEST(RecordRun, AGuessThatBeginsAtARecordIsTheChainFromThere) {
  std::mt19937 random(8);
  size_t right = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<std::string> records;
    std::vector<uint64_t> starts = {0};
    for (int i = 0; i < 60; ++i) {
      const std::string stored = Frames({3, std::string(random() % 3000, 'x')});
      const std::vector<std::string> kinds = {stored, stored.substr(0, random() % stored.size()),
                                              LittleEndian<uint64_t>(random() % 9000), ""};
      records.push_back(kinds[random() % kinds.size()]);
      starts.push_back(starts.back() + records.back().size() + 16);
    }
    const FileInMemory file = {Frames(records)};
    const uint64_t from = random() % (file.bytes.size() / 2);
    const uint64_t to = from + (file.bytes.size() / 2);
    const auto first = std::ranges::lower_bound(starts, from);
    const auto last = std::ranges::lower_bound(starts, to);
    const auto expected = FieldsAre(*first, *last, last - first);
    EXPECT_THAT(file.Follow(*first, to), expected);
    if (file.Guess(from, to).begin != *first) continue;
    EXPECT_THAT(file.Guess(from, to), expected);
    ++right;
  }
  EXPECT_GE(right, 35);
}

TEST(RecordRun, AReaderOfItCountsFromTheStartOfTheFile) {
  std::string bytes = Frames(kFourOfTwenty);
  bytes[13] ^= 1;
  TrickleSource source(bytes, 7);
  auto reader = RecordReader::Open(source, "part", {.start = {.record = 7, .offset = 900}});
  EXPECT_THAT(reader.value().Next().status().message(), HasSubstr("part: record 7 at byte 900"));

  std::vector<uint64_t> offsets;
  const SkipHandler note = [&](const SkippedRange& range) {
    offsets.push_back(range.offset);
    offsets.push_back(range.size);
    return absl::OkStatus();
  };
  TrickleSource again(bytes, 7);
  reader = RecordReader::Open(again, "part", {.salvage = note, .start = {7, 900}});
  EXPECT_EQ(reader.value().SkipToEnd().value(), 10);
  EXPECT_THAT(offsets, ElementsAre(900, 20));
  EXPECT_FALSE(RecordReader::Open("/dev/null", {.start = {7, 900}}).ok());
}

}  // namespace
}  // namespace tenwire::test
