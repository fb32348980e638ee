#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "record/records.h"
#include "support/files.h"
#include "tenwire/random_access_reader.h"
#include "tenwire/record_files.h"

namespace tenwire::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

void WriteSet(const fs::path& prefix, size_t records, const WriteOptions& options) {
  Ok(WriteAll(RecordWriter::Create(prefix, options), Numbered(records)));
}

TEST(Shards, ByCountTakeTurnsAndAppearTogether) {
  const Scratch folder;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "train", {.shards = 3, .suffix = ".tfr"}));
  for (const std::string& record : Numbered(4)) Ok(writer.Write(record));
  Ok(writer.Flush());
  EXPECT_THAT(folder.Names(), ElementsAre(StartsWith(".tenwire-")));
  Ok(writer.Commit());
  EXPECT_THAT(folder.Names(), ElementsAre("train-00000-of-00003.tfr", "train-00001-of-00003.tfr",
                                          "train-00002-of-00003.tfr"));
  EXPECT_THAT(RecordsOf(folder / "train-*"),
              ElementsAre("record 0", "record 3", "record 1", "record 2"));
}

TEST(Shards, BySizeKeepTheOrderAndGiveALargeRecordItsOwn) {
  const Scratch folder;
  const std::vector<std::string> records = {std::string(99, 'x'), "1234", "5678", "9",
                                            std::string(99, 'y')};
  Ok(WriteAll(RecordWriter::Create(folder / "s", {.shard_bytes = 40}), records));
  EXPECT_EQ(RecordsOf(folder / "s-*"), records);
  EXPECT_EQ(ReadFile(folder / "s-00001-of-00004"), Frames({"1234", "5678"}));
  WriteSet(folder / "empty", 0, {.shard_bytes = 40});
  EXPECT_EQ(ReadFile(folder / "empty-00000-of-00001"), "");
}

TEST(Shards, AreEachOneCompressedStream) {
  for (const WriteOptions& options :
       {WriteOptions{.compression = Compression::kGzip, .threads = 3, .shards = 5},
        WriteOptions{.compression = Compression::kZlib, .level = 1, .shards = 5},
        WriteOptions{.compression = Compression::kZlib, .shard_bytes = 900'000}}) {
    const Scratch folder;
    WriteSet(folder / "s", 150'000, options);
    EXPECT_EQ(folder.Names().size(), 5);
    for (const std::string& name : folder.Names()) {
      const WriteOptions alone = {.compression = options.compression, .level = options.level};
      EXPECT_TRUE(ReadFile(folder / name) == Written(RecordsOf(folder / name), alone));
    }
    EXPECT_EQ(RecordsOf(folder / "s-*").size(), 150'000);
  }
}

TEST(Shards, ReplaceTheWholeOfAnOlderSetAndNothingElse) {
  const Scratch folder;
  WriteSet(folder / "s", 8, {.shards = 8, .index = true});
  WriteSet(folder / "s", 1, {.shards = 1, .suffix = ".other"});
  WriteSet(folder / "s-v2", 1, {.shards = 1});
  EXPECT_TRUE(Fails(RecordWriter::Create(folder / "s", {.shards = 2}), Code::kAlreadyExists,
                    "s-00000-of-00008: the file exists"));
  WriteSet(folder / "s", 2, {.overwrite = true, .shards = 2});
  EXPECT_THAT(folder.Names(), ElementsAre("s-00000-of-00001.other", "s-00000-of-00002",
                                          "s-00001-of-00002", "s-v2-00000-of-00001"));
}

TEST(Shards, LeaveTheOldSetWhenTheDiskFills) {
  const Scratch folder;
  WriteSet(folder / "s", 2, {.shards = 2});
  for (const Compression compression : {Compression::kNone, Compression::kGzip}) {
    const FileSizeLimit full(100'000);
    const WriteOptions options = {.overwrite = true, .compression = compression, .shards = 3};
    EXPECT_TRUE(Fails(WriteAll(RecordWriter::Create(folder / "s", options), Numbered(300'000)),
                      Code::kOutOfRange, ": cannot write: File too large"));
  }
  EXPECT_EQ(folder.Names().size(), 2);
  EXPECT_EQ(RecordsOf(folder / "s-*"), Numbered(2));
}

TEST(Shards, AreKeptIfAnotherSetTookTheirName) {
  const Scratch folder;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "s", {.shards = 2}));
  const fs::path staging = folder / folder.Names()[0];
  Ok(writer.Write("ours"));
  WriteSet(folder / "s", 3, {.shards = 3});
  EXPECT_TRUE(Fails(writer.Commit(), Code::kAlreadyExists,
                    "the finished files are in " + staging.string()));
  EXPECT_EQ(RecordsOf(folder / "s-*"), Numbered(3));
  EXPECT_THAT(RecordsOf(staging / "new/s-*"), ElementsAre("ours"));
}

TEST(Shards, CanBeKeptOrDropped) {
  const Scratch folder;
  Ok(Ok(RecordWriter::Create(folder / "s", {.shards = 2})).Write("dropped"));
  EXPECT_THAT(folder.Names(), IsEmpty());
  RecordWriter writer = Ok(RecordWriter::Create(folder / "s", {.shards = 2}));
  Ok(writer.Write("kept"));
  EXPECT_THAT(RecordsOf(Ok(writer.Keep()) / "s-*"), ElementsAre("kept"));
}

TEST(Shards, MayOutnumberTheLimitOnOpenFiles) {
  rlimit previous{};
  getrlimit(RLIMIT_NOFILE, &previous);
  const rlimit few = {.rlim_cur = 256, .rlim_max = previous.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
  const Scratch folder;
  WriteSet(folder / "s", 2000, {.sync = false, .shards = 1000, .index = true});
  EXPECT_THAT(RecordsOf(folder / "s-*"), testing::SizeIs(2000));
  Buffer storage;
  EXPECT_EQ(Ok(Ok(RandomAccessReader::Open(folder / "s-*")).Read(1999, storage)), "record 1999");
  setrlimit(RLIMIT_NOFILE, &previous);
}

TEST(RecordFiles, RefuseASetWithAShardMissing) {
  const Scratch folder;
  WriteSet(folder / "s", 4, {.shards = 4});
  EXPECT_THAT(RecordsOf(folder / "s-0000[12]-*"), ElementsAre("record 1", "record 2"));
  fs::remove(folder / "s-00003-of-00004");
  const std::vector<fs::path> two = {folder / "s-00000-of-00004", folder / "s-00001-of-00004"};
  EXPECT_TRUE(Fails(RecordReader::Open(folder / "s-*"), Code::kNotFound,
                    "s-00003-of-00004: this shard is missing"));
  EXPECT_TRUE(Fails(RecordReader::OpenAll(two), Code::kNotFound, "is missing"));
  EXPECT_THAT(RecordsOf(two[0]), ElementsAre("record 0"));
  EXPECT_EQ(Ok(Ok(RecordReader::Open(folder / "s-*", {.allow_missing_shards = true})).SkipToEnd()),
            3);
}

TEST(RecordFiles, RefuseTwoSetsOfOneName) {
  const Scratch folder;
  WriteSet(folder / "s", 2, {.shards = 2});
  WriteFile(folder / "s-00000-of-00001", "");
  EXPECT_TRUE(Fails(RecordReader::Open(folder / "s-*"), Code::kFailedPrecondition,
                    "s-00000-of-00001: its set is mixed with that of s-00000-of-00002"));
  fs::rename(folder / "s-00000-of-00001", folder / "s-00000-of-00002.gz");
  EXPECT_TRUE(Fails(RecordReader::Open(folder / "s-*", {.allow_missing_shards = true}),
                    Code::kFailedPrecondition, "is mixed"));
}

TEST(RecordFiles, AreNeverReadPartOldAndPartNew) {
  const Scratch folder;
  WriteSet(folder / "s", 2, {.shards = 2});
  RecordReader reader = Ok(RecordReader::Open(folder / "s-*"));
  WriteSet(folder / "s", 4, {.overwrite = true, .shards = 2});
  const Contents contents = ReadAll(std::move(reader));
  EXPECT_THAT(contents.records, ElementsAre("record 0"));
  EXPECT_TRUE(
      Fails(contents.ending, Code::kFailedPrecondition, "s-00001-of-00002: the file was replaced"));
}

TEST(RecordFiles, AreAllKnownAgainWhenThreadsHaveListedThem) {
  const Scratch folder;
  WriteSet(folder / "s", 2100, {.sync = false, .shards = 2100});
  RecordReader reader = Ok(RecordReader::Open(folder / "s-*"));
  WriteFile(folder / "other", "");
  fs::rename(folder / "other", folder / "s-02099-of-02100");
  EXPECT_TRUE(Fails(reader.SkipToEnd(), Code::kFailedPrecondition,
                    "02099-of-02100: the file was replaced"));
  EXPECT_EQ(reader.records(), 2099);
}

TEST(RecordFiles, MustExistBeforeTheFirstIsRead) {
  const Scratch folder;
  WriteFile(folder / "a", "");
  EXPECT_TRUE(Fails(RecordReader::Open(folder / "b*"), Code::kNotFound, "b*: no file matches"));
  EXPECT_TRUE(Fails(RecordReader::OpenAll({folder / "a", folder / "b"}), Code::kNotFound,
                    "/b: cannot open"));
  EXPECT_TRUE(Fails(RecordReader::OpenAll({}), Code::kInvalidArgument, "empty"));
}

TEST(RecordFiles, AreReadInOrderEachWithItsOwnCompression) {
  const Scratch folder;
  WriteFile(folder / "1", Written({"a"}, {.compression = Compression::kGzip}));
  WriteFile(folder / "2", "");
  WriteFile(folder / "[3]", Frames({"b", "c"}) + "junk");
  fs::create_directory(folder / "4");
  EXPECT_EQ(Ok(FindRecordFiles({folder / "[3]"})).size(), 1);  // A name that exists is no pattern.
  for (const Way way : kWays) {
    const Contents contents = ReadAll(Ok(RecordReader::Open(folder / "*")), way);
    EXPECT_THAT(contents.records, ElementsAre("a", "b", "c"));
    EXPECT_TRUE(Fails(contents.ending, Code::kDataLoss, "/[3]: record 2 at byte 34"));
  }
}

}  // namespace
}  // namespace tenwire::test
