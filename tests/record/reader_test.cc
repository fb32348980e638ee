#include <memory>
#include <string>
#include <vector>

#include "record/records.h"
#include "support/files.h"
#include "support/random.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

TEST(RecordReader, ReadsRecordsOfMixedSizesFromAFileAndFromAPipe) {
  Random random(1);
  std::vector<std::string> records(600);
  for (std::string& record : records)
    record = random.Bytes(random.Below(size_t{1} << random.Below(21)) / 2);
  const std::string file = Frames(records);
  const Scratch folder;
  WriteFile(folder / "in", file);
  for (const Way way : kWays) {
    EXPECT_TRUE(ReadAll(Ok(RecordReader::Open(folder / "in")), way).records == records);
    for (const size_t step : {size_t{4099}, SIZE_MAX}) {
      EXPECT_TRUE(ReadAll(FromPipe(file, step), way).records == records);
    }
  }
}

TEST(RecordReader, ReportsEveryCutThatIsNotBetweenRecords) {
  const std::vector<std::string> records = {"first", "", "third record"};
  const std::string file = Frames(records);
  for (size_t size = 0; size <= file.size(); ++size) {
    for (const Way way : kWays) {
      const Contents contents = ReadAll(FromPipe(file.substr(0, size), 1), way);
      const size_t whole = size < 21 ? 0 : size < 37 ? 1 : size < file.size() ? 2 : 3;
      EXPECT_EQ(contents.records,
                std::vector(records.begin(), records.begin() + static_cast<int>(whole)));
      EXPECT_EQ(contents.ending.code(),
                Frames(contents.records).size() == size ? Code::kOk : Code::kDataLoss);
    }
  }
}

TEST(RecordReader, ReportsEveryFlippedBit) {
  const std::string file = Frames({"first", std::string(200, 'x'), "third"});
  for (size_t bit = size_t{21} * 8; bit < size_t{21 + 216} * 8; ++bit) {
    const std::string damaged = Flipped(file, bit);
    for (const Way way : kWays) {
      const Contents contents = ReadAll(FromPipe(damaged), way);
      ASSERT_THAT(contents.records, ElementsAre("first"));
      ASSERT_TRUE(Fails(contents.ending, Code::kDataLoss,
                        std::string("pipe: record 1 at byte 21: ") +
                            (bit / 8 < 33 ? "length" : "payload") + " checksum mismatch"));
    }
  }
}

TEST(RecordReader, RefusesATinyFileThatClaimsATebibyte) {
  const std::string file = Header(uint64_t{1} << 40) + std::string(20, 'x');
  const Scratch folder;
  WriteFile(folder / "in", file);
  for (const Way way : kWays) {
    EXPECT_TRUE(Fails(ReadAll(Ok(RecordReader::Open(folder / "in")), way).ending, Code::kDataLoss,
                      "/in: record 0 at byte 0: the file is cut short: the header announces "
                      "1099511627776 bytes and a checksum, but only 20 bytes follow"));
    EXPECT_TRUE(
        Fails(ReadAll(FromPipe(file), way).ending, Code::kResourceExhausted, "above the limit"));
  }
}

TEST(RecordReader, AllocatesOnlyForWhatAPipeReallyGives) {
  const PeakMemory memory;
  for (const uint64_t claim : {uint64_t{1} << 30, uint64_t{1} << 60, UINT64_MAX - 3}) {
    for (const Way way : kWays) {
      const Contents contents = ReadAll(FromPipe(Header(claim) + std::string(300'000, 'x'),
                                                 SIZE_MAX, {.max_record_bytes = UINT64_MAX}),
                                        way);
      EXPECT_TRUE(claim > uint64_t{1} << 62
                      ? Fails(contents.ending, Code::kResourceExhausted, "above the limit")
                      : Fails(contents.ending, Code::kDataLoss, "only 300000 bytes follow"));
    }
  }
  EXPECT_LT(memory.GrowthInBytes(), 64 << 20);
}

TEST(RecordReader, LimitsOnlyTheRecordsItHolds) {
  const std::string file = Frames({"12345", "123456"});
  for (const Way way : kWays) {
    const Contents contents = ReadAll(FromPipe(file, SIZE_MAX, {.max_record_bytes = 5}), way);
    EXPECT_THAT(contents.records, ElementsAre("12345"));
    EXPECT_TRUE(
        Fails(contents.ending, Code::kResourceExhausted, "has 6 bytes, above the limit of 5"));
  }
  RecordReader reader = FromPipe(file, SIZE_MAX, {.max_record_bytes = 1});
  EXPECT_TRUE(Ok(reader.Skip()) && Ok(reader.Skip()) && !Ok(reader.Skip()));
  EXPECT_EQ(reader.offset(), file.size());
}

TEST(RecordReader, FillsABatchUpToItsRoomAndItsBytes) {
  RecordReader reader = FromPipe(Frames({"too long", "ab", "cd", "ef", "g", "h", "i"}));
  std::array<std::string_view, 3> batch;
  EXPECT_EQ(Ok(reader.NextBatch(absl::MakeSpan(batch), 5)), 1);
  EXPECT_EQ(Ok(reader.NextBatch(absl::MakeSpan(batch), 5)), 2);
  EXPECT_EQ(Ok(reader.NextBatch(absl::MakeSpan(batch), 5)), 3);
  EXPECT_THAT(batch, ElementsAre("ef", "g", "h"));
}

TEST(RecordReader, SaysWhenAFileIsSomethingElse) {
  EXPECT_TRUE(
      Fails(FromPipe("name,label\ncat,1\n").Next(), Code::kDataLoss, "is this a TFRecord file?"));
}

}  // namespace
}  // namespace tenwire::test
