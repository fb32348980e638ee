#include <algorithm>
#include <string>
#include <vector>

#include "record/records.h"
#include "support/files.h"
#include "support/random.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

struct Salvaged {
  std::vector<std::string> records;
  std::vector<SkippedRange> ranges;
};

// Also checks that the records and the ranges account for every byte.
Salvaged Salvage(const std::string& file, size_t step = SIZE_MAX, Way way = Way::kNext) {
  Salvaged result;
  const Contents contents =
      ReadAll(FromPipe(file, step, {.salvage = CollectInto(result.ranges)}), way);
  EXPECT_EQ(contents.ending, absl::OkStatus());
  result.records = contents.records;
  std::string kept = file;
  for (size_t i = result.ranges.size(); i-- > 0;)
    kept.erase(result.ranges[i].offset, result.ranges[i].size);
  EXPECT_TRUE(kept == Written(result.records, {}));
  return result;
}

std::vector<std::string> Without(std::vector<std::string> records, size_t index) {
  records.erase(records.begin() + static_cast<ptrdiff_t>(index));
  return records;
}

// Records of which some hold record files: bare, or several with other bytes between them.
std::vector<std::string> Nested() {
  const std::string inner = Frames({"inner 1", "", "inner 3"});
  return {inner, "plain", "x" + inner + "y" + inner + "z", "", Frames({inner}), inner};
}

void CheckFlips(const std::vector<std::string>& records, size_t every) {
  const std::string file = Frames(records);
  size_t start = 0;
  size_t bit = 0;
  for (size_t i = 0; i < records.size(); ++i) {
    const size_t size = records[i].size() + 16;
    for (const auto expected = Without(records, i); bit < (start + size) * 8; bit += every) {
      const Salvaged result = Salvage(Flipped(file, bit), SIZE_MAX, kWays[bit % kWays.size()]);
      ASSERT_TRUE(result.records == expected) << "bit " << bit;
      ASSERT_EQ(result.ranges.size(), 1);
      ASSERT_EQ(result.ranges[0].offset, start);
    }
    start += size;
  }
}

TEST(Salvage, LosesOnlyTheRecordOfAFlippedBitAmongAThousand) { CheckFlips(Numbered(1000), 97); }

TEST(Salvage, NeverTakesAStoredFileForRecordsAfterAFlippedBit) { CheckFlips(Nested(), 1); }

TEST(Salvage, IsNotMisledByAFlipThatMakesAPlainFileLookCompressed) {
  for (const size_t size : {40'057U, 40'056U, 559'902U, 559'903U}) {
    const std::string file = Frames({std::string(size, 'x'), "second"});
    for (size_t bit = 0; bit < 96; bit += size < 100'000 ? 1 : 16) {
      ASSERT_THAT(Salvage(Flipped(file, bit)).records, ElementsAre("second")) << size << " " << bit;
    }
  }
}

TEST(Salvage, NeverTakesAStoredFileForRecordsWhenItsWholeHeaderIsGone) {
  const std::vector<std::string> records = Nested();
  Random random(1);
  size_t start = 0;
  for (size_t i = 0; i < records.size(); start += records[i++].size() + 16) {
    for (const std::string& header : {std::string(12, '\0'), "\xff" + random.Bytes(11)}) {
      EXPECT_EQ(Salvage(Frames(records).replace(start, 12, header), 1).records, Without(records, i))
          << i;
    }
  }
}

TEST(Salvage, NeverTakesAStoredFileForRecordsWhenTheFileIsCutInIt) {
  const std::string file = Frames({"first", Frames(Numbered(5))});
  for (size_t size = 22; size < file.size(); ++size) {
    EXPECT_THAT(Salvage(file.substr(0, size)).records, ElementsAre("first")) << size;
  }
}

TEST(Salvage, FindsTheRecordsAfterBytesThatWereLostOrAdded) {
  const std::string before = Frames({"before"});
  const std::string after = Frames({"after 1", "after 2"});
  const std::string victim = Frames({std::string(200, 'v')});
  Random random(2);
  for (size_t size = 1; size < victim.size(); ++size) {
    for (const std::string& middle :
         {victim.substr(size), random.Bytes(size), std::string(size, '\0'),
          victim.substr(0, size == 12 ? 11 : size)}) {
      ASSERT_THAT(Salvage(before + middle + after).records,
                  ElementsAre("before", "after 1", "after 2"))
          << size;
    }
  }
}

TEST(Salvage, IsNotMisledByAMagicNumberWhenHalfOfTheFirstHeaderIsGone) {
  const std::string file = Frames({std::string(376, 'x'), "second"});  // It starts with 78 01.
  EXPECT_THAT(Salvage(std::string(file).replace(8, 4, "junk")).records, ElementsAre("second"));
  EXPECT_THAT(Salvage(std::string(file).replace(2, 6, "broken")).records, ElementsAre("second"));
}

TEST(Salvage, LosesOnlyTheEightByteRecordsThatARemovalTouches) {
  std::vector<std::string> records(20);
  for (size_t i = 0; i < records.size(); ++i) {
    records[i] = LittleEndian(i < 10 ? 1'700'000'000'000 + i : 100 * i);
  }
  for (size_t at = 0; at < size_t{18} * 24; ++at) {
    for (const size_t size : {1U, 12U, 13U}) {
      ASSERT_GE(Salvage(Frames(records).erase(at, size)).records.size(), 18)
          << size << " at " << at;
    }
  }
}

TEST(Salvage, NeverTakesAStoredFileForRecordsWhenTheNextHeaderIsDamagedToo) {
  const std::string outer = "xx" + Frames(Numbered(5));
  const std::string file = Frames({"a", outer, "b", "c"}).replace(17, 12, 12, '\0');
  const size_t next = 17 + outer.size() + 16;
  EXPECT_THAT(Salvage(Flipped(file, next * 8)).records, ElementsAre("a", "c"));
  EXPECT_THAT(Salvage(file.substr(0, next + 5)).records, ElementsAre("a"));
}

TEST(Salvage, KeepsEveryUntouchedRecordOfAHeavilyDamagedFile) {
  Random random(3);
  for (int round = 0; round < 60; ++round) {
    std::string file = Frames({"first"});
    std::vector<std::string> untouched = {"first"};
    for (int i = 0; i < 300; ++i) {
      const std::string record =
          round % 2 == 0
              ? random.Bytes(random.Below(size_t{1} << random.Below(15)))
              : LittleEndian(random.AnyWidth() | 1);  // With its checksum, like a header.
      std::string frame = Written({record}, {});
      if (random.OneIn(4)) {
        const size_t at = random.OneIn(2) ? random.Below(12) : random.Below(frame.size());
        for (char& byte : absl::MakeSpan(frame).subspan(at, 1 + random.Below(30)))
          byte = static_cast<char>(~byte);
      } else {
        untouched.push_back(record);
      }
      file += frame;
    }
    ASSERT_TRUE(Salvage(file, 5000).records == untouched) << round;
  }
}

// With quadratic work, each of these would take far longer than the test's time limit.
TEST(Salvage, TakesLinearTimeOnFilesMadeToWasteIt) {
  constexpr size_t kSize = size_t{16} << 20;
  const std::string good = Frames({"good"});
  const std::string claim = Header(kSize / 2);
  for (const std::string& unit :
       {claim, good + claim, good + Flipped(claim, 70), good + "x" + claim, std::string(1, '\0')}) {
    std::string file = good;
    while (file.size() < kSize) file += unit;
    uint64_t skipped = 0;
    const auto count = [&](const SkippedRange& range) {
      skipped += range.size;
      return absl::OkStatus();
    };
    const uint64_t records = Ok(FromPipe(file, SIZE_MAX, {.salvage = count}).SkipToEnd());
    EXPECT_EQ(skipped + (records * good.size()), file.size());
  }
}

TEST(Salvage, PassesOverAClaimThatTheFileCannotHold) {
  const Scratch folder;
  WriteFile(folder / "in", Header(uint64_t{1} << 40) + Frames({"after"}));
  std::vector<SkippedRange> ranges;
  EXPECT_THAT(
      ReadAll(Ok(RecordReader::Open(folder / "in", {.salvage = CollectInto(ranges)}))).records,
      ElementsAre("after"));
  EXPECT_THAT(ranges.at(0).Describe(),
              testing::HasSubstr("/in: skipped 12 bytes at byte 0: the file is cut short"));
}

TEST(Salvage, DoesNotSkipAnIntactRecordForItsSize) {
  std::vector<SkippedRange> ranges;
  RecordReader reader = FromPipe(Frames({"123456"}), SIZE_MAX,
                                 {.max_record_bytes = 5, .salvage = CollectInto(ranges)});
  EXPECT_TRUE(Fails(reader.Next(), Code::kResourceExhausted, "above the limit"));
  EXPECT_TRUE(ranges.empty());
}

TEST(Salvage, StopsWhenItsHandlerSaysSo) {
  const auto refuse = [](const SkippedRange& /*range*/) { return absl::CancelledError("enough"); };
  const Contents contents =
      ReadAll(FromPipe(Frames({"a"}) + "junk" + Frames({"b"}), SIZE_MAX, {.salvage = refuse}));
  EXPECT_THAT(contents.records, ElementsAre("a"));
  EXPECT_TRUE(Fails(contents.ending, Code::kCancelled, "enough"));
}

}  // namespace
}  // namespace tenwire::test
