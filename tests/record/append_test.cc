#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "record/records.h"
#include "support/files.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Append, StartsAFileAndAddsToIt) {
  const Scratch folder;
  Ok(WriteAll(RecordWriter::Append(folder / "log"), {"a"}));
  Ok(WriteAll(RecordWriter::Append(folder / "log"), {std::string(200'000, 'b')}));
  Ok(WriteAll(RecordWriter::Append(folder / "log"), {""}));
  Ok(WriteAll(RecordWriter::Append(folder / "log"), {}));
  EXPECT_EQ(ReadFile(folder / "log"), Frames({"a", std::string(200'000, 'b'), ""}));
}

TEST(Append, CutsAnIncompleteTailOnlyIfAskedAndReportsIt) {
  const Scratch folder;
  const std::string whole = Frames({"first", "second"});
  for (size_t size = 22; size < whole.size(); ++size) {
    WriteFile(folder / "log", whole.substr(0, size));
    EXPECT_TRUE(
        Fails(RecordWriter::Append(folder / "log"), Code::kDataLoss, "record 1 at byte 21"));
    EXPECT_EQ(ReadFile(folder / "log").size(), size);
    std::vector<SkippedRange> ranges;
    Ok(WriteAll(RecordWriter::Append(folder / "log",
                                     {.sync = false, .cut_incomplete_tail = CollectInto(ranges)}),
                {"third"}));
    EXPECT_EQ(ReadFile(folder / "log"), Frames({"first", "third"}));
    ASSERT_EQ(ranges.size(), 1);
    EXPECT_EQ(ranges[0].offset, 21);
    EXPECT_EQ(ranges[0].size, size - 21);
  }
}

TEST(Append, NeverTouchesAFileThatIsDamagedOrCompressed) {
  const Scratch folder;
  const auto refuses = [&](const std::string& file, Code code, const char* text) {
    WriteFile(folder / "log", file);
    std::vector<SkippedRange> ranges;
    EXPECT_TRUE(
        Fails(RecordWriter::Append(folder / "log", {.cut_incomplete_tail = CollectInto(ranges)}),
              code, text));
    EXPECT_EQ(ReadFile(folder / "log"), file);
  };
  const std::string whole = Frames({"first", "second"});
  refuses(Flipped(whole, 3), Code::kDataLoss, "record 0 at byte 0: length checksum");
  refuses(Flipped(whole, size_t{35} * 8), Code::kDataLoss, "record 1 at byte 21: payload checksum");
  refuses(whole + std::string(30, '\0'), Code::kDataLoss, "record 2");
  refuses(Written({"a"}, {.compression = Compression::kGzip}), Code::kFailedPrecondition,
          "convert");
  refuses(Written({}, {.compression = Compression::kZlib}), Code::kFailedPrecondition, "convert");
}

TEST(Append, RestoresTheOldLengthOrThatOfTheLastFlush) {
  const Scratch folder;
  const std::string large(600'000, 'x');
  Ok(Ok(RecordWriter::Append(folder / "log")).Write(large));
  EXPECT_THAT(folder.Names(), IsEmpty());

  WriteFile(folder / "log", Frames({"old"}));
  {
    const FileSizeLimit full(400'000);
    EXPECT_TRUE(Fails(WriteAll(RecordWriter::Append(folder / "log"), {large}), Code::kOutOfRange,
                      "cannot write"));
  }
  EXPECT_EQ(ReadFile(folder / "log"), Frames({"old"}));

  RecordWriter writer = Ok(RecordWriter::Append(folder / "log"));
  Ok(writer.Write("flushed"));
  Ok(writer.Flush());
  Ok(writer.Write(large));
  writer.Abort();
  EXPECT_EQ(ReadFile(folder / "log"), Frames({"old", "flushed"}));
}

TEST(Append, AdmitsOneWriterAtATime) {
  const Scratch folder;
  RecordWriter first = Ok(RecordWriter::Append(folder / "log"));
  EXPECT_TRUE(Fails(RecordWriter::Append(folder / "log"), Code::kUnavailable, "another writer"));
  Ok(first.Commit());
  Ok(RecordWriter::Append(folder / "log"));
}

std::vector<std::string> Poll(RecordReader& reader, Way way = Way::kNext) {
  std::vector<std::string> records;
  while (Ok(TakeSome(reader, way, records))) {
  }
  return records;
}

TEST(Follow, TakesAPartialTailAsNotYetWritten) {
  const std::string whole = Frames({"first", "second"});
  for (const Way way : kWays) {
    const Scratch folder;
    std::ofstream log(folder / "log", std::ios::binary);
    RecordReader reader = Ok(RecordReader::Open(folder / "log", {.follow = true}));
    for (size_t size = 1; size <= whole.size(); ++size) {
      log << whole[size - 1] << std::flush;
      const std::vector<std::string> fresh = Poll(reader, way);
      if (size == 21 || size == whole.size()) {
        EXPECT_THAT(fresh, ElementsAre(size == 21 ? "first" : "second"));
      } else {
        EXPECT_THAT(fresh, IsEmpty());
      }
    }
    log << std::string(12, 'x') << std::flush;
    EXPECT_TRUE(Fails(reader.Next(), Code::kDataLoss, "record 2"));
  }
}

TEST(Follow, GoesOnAfterATailIsCutAndRewritten) {
  const Scratch folder;
  WriteFile(folder / "log", Frames({"first", "lost in a crash"}).substr(0, 40));
  RecordReader reader = Ok(RecordReader::Open(folder / "log", {.follow = true}));
  EXPECT_EQ(Ok(reader.Next()), "first");  // The tail is in its buffer now.
  std::vector<SkippedRange> ranges;
  Ok(WriteAll(RecordWriter::Append(folder / "log", {.cut_incomplete_tail = CollectInto(ranges)}),
              {"second"}));
  EXPECT_THAT(Poll(reader), ElementsAre("second"));
}

TEST(Follow, ReportsALogThatIsCutBackOrRemoved) {
  for (const bool existed : {false, true}) {
    const Scratch folder;
    if (existed) WriteFile(folder / "log", "");
    RecordWriter writer = Ok(RecordWriter::Append(folder / "log"));
    RecordReader reader = Ok(RecordReader::Open(folder / "log", {.follow = true}));
    for (const std::string& record : Numbered(20'000)) Ok(writer.Write(record));
    EXPECT_THAT(Poll(reader), testing::Not(IsEmpty()));
    writer.Abort();
    EXPECT_TRUE(Fails(reader.Next(), Code::kDataLoss, "cut back or removed"));
  }
}

TEST(Follow, SeesEveryRecordThatAnotherThreadAppends) {
  const Scratch folder;
  std::vector<std::string> records = Numbered(3000);
  for (size_t i = 0; i < records.size(); i += 100) records[i].resize(i * 300, 'x');
  RecordWriter writer = Ok(RecordWriter::Append(folder / "log", {.sync = false}));
  RecordReader reader = Ok(RecordReader::Open(folder / "log", {.follow = true}));
  const std::jthread appender(
      [&] { EXPECT_EQ(WriteAll(std::move(writer), records), absl::OkStatus()); });
  std::vector<std::string> seen;
  while (seen.size() < records.size()) Ok(TakeSome(reader, Way::kNext, seen));
  EXPECT_TRUE(seen == records);
}

TEST(Follow, RefusesWhatItCannotDo) {
  const std::string compressed = Written({"a"}, {.compression = Compression::kGzip});
  EXPECT_TRUE(Fails(FromPipe(compressed, 1, {.follow = true}).Next(), Code::kFailedPrecondition,
                    "cannot be followed"));
  std::vector<SkippedRange> ranges;
  EXPECT_TRUE(Fails(RecordReader::Open("log", {.salvage = CollectInto(ranges), .follow = true}),
                    Code::kInvalidArgument, "both follow and salvage"));
}

}  // namespace
}  // namespace tenwire::test
