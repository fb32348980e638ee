#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "record/records.h"
#include "support/files.h"
#include "support/random.h"
#include "tenwire/random_access_reader.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> MixedRecords() {
  Random random(1);
  std::vector<std::string> records(3000);
  for (std::string& record : records)
    record = random.Bytes(random.Below(size_t{1} << random.Below(17)));
  return records;
}

TEST(RandomAccess, ServesSeveralThreadsAtOnceWithOrWithoutIndexes) {
  const std::vector<std::string> records = MixedRecords();
  for (const bool index : {false, true}) {
    const Scratch folder;
    Ok(WriteAll(RecordWriter::Create(folder / "s",
                                     {.sync = false, .shard_bytes = 2'000'000, .index = index}),
                records));
    WriteFile(folder / "empty", "");
    const RandomAccessReader reader =
        Ok(RandomAccessReader::OpenAll({folder / "empty", folder / "s-*", folder / "empty"}));
    ASSERT_EQ(reader.size(), records.size());
    const auto read = [&](uint64_t seed) {
      Random random(seed);
      Buffer storage;
      for (int round = 0; round < 2000; ++round) {
        const uint64_t i = random.Below(records.size());
        const uint64_t j = random.Below(records.size());
        ASSERT_TRUE(Ok(reader.Read(i, storage)) == records[i]);
        ASSERT_THAT(Ok(reader.ReadBatch({j, i, j}, storage)),
                    ElementsAre(records[j], records[i], records[j]));
      }
    };
    const std::jthread second(read, 2);
    const std::jthread third(read, 3);
    read(1);
  }
}

TEST(RandomAccess, ChecksTheNumberTheLimitAndBothChecksums) {
  const Scratch folder;
  WriteFile(folder / "in", Flipped(Flipped(Frames({"a", "b", "c", "long"}), 2), size_t{29} * 8));
  EXPECT_TRUE(Fails(RandomAccessReader::Open(folder / "in"), Code::kDataLoss, "record 0"));
  WriteFile(folder / "in.idx", "0 17\n17 17\n34 17\n51 20\n");
  const RandomAccessReader reader =
      Ok(RandomAccessReader::Open(folder / "in", {.max_record_bytes = 3}));
  Buffer storage;
  EXPECT_TRUE(
      Fails(reader.Read(0, storage), Code::kDataLoss, "record 0 at byte 0: length checksum"));
  EXPECT_TRUE(
      Fails(reader.Read(1, storage), Code::kDataLoss, "record 1 at byte 17: payload checksum"));
  EXPECT_EQ(Ok(reader.Read(2, storage)), "c");
  EXPECT_TRUE(Fails(reader.Read(3, storage), Code::kResourceExhausted, "above the limit"));
  EXPECT_TRUE(Fails(reader.ReadBatch({2, 4}, storage), Code::kOutOfRange, "no record 4 among 4"));
}

TEST(RandomAccess, SaysThatACompressedFileNeedsConverting) {
  const Scratch folder;
  WriteFile(folder / "in", Written({"a", "b"}, {.compression = Compression::kGzip}));
  StringSink index;
  EXPECT_TRUE(
      Fails(RandomAccessReader::Open(folder / "in"), Code::kFailedPrecondition, "convert it"));
  EXPECT_TRUE(Fails(WriteIndex(folder / "in", index), Code::kFailedPrecondition, "convert it"));
  EXPECT_EQ(Ok(CountRecords(folder / "in")), 2);
}

TEST(RandomAccess, NoticesAFileThatChangesUnderIt) {
  const Scratch folder;
  WriteFile(folder / "in", Frames({"a", "bb", "c"}));
  const RandomAccessReader reader = Ok(RandomAccessReader::Open(folder / "in"));
  WriteFile(folder / "in", Frames({"aa", "b"}));
  Buffer storage;
  for (const uint64_t i : {0U, 1U, 2U}) {
    EXPECT_TRUE(Fails(reader.Read(i, storage), Code::kFailedPrecondition, "changed")) << i;
  }
}

TEST(CountRecords, ReadsHeadersAloneAndReportsACut) {
  const Scratch folder;
  const std::string file = Frames(MixedRecords());
  WriteFile(folder / "in", Flipped(file, (file.size() * 8) - 1));
  EXPECT_EQ(Ok(CountRecords(folder / "in")), 3000);
  WriteFile(folder / "in", file.substr(0, file.size() - 1));
  EXPECT_TRUE(Fails(CountRecords(folder / "in"), Code::kDataLoss, "record 2999"));
  WriteFile(folder / "in", file + "x");
  EXPECT_TRUE(Fails(CountRecords(folder / "in"), Code::kDataLoss, "record 3000"));
}

TEST(Index, IsTheSameWrittenWithTheFileOrAfterIt) {
  const Scratch folder;
  Ok(WriteAll(RecordWriter::Create(folder / "out", {.index = true}), {"a", "", "ccc"}));
  StringSink later;
  EXPECT_EQ(Ok(WriteIndex(folder / "out", later)), 3);
  EXPECT_EQ(later.bytes, "0 17\n17 16\n33 19\n");
  EXPECT_EQ(ReadFile(folder / "out.idx"), later.bytes);
  EXPECT_THAT(folder.Names(), ElementsAre("out", "out.idx"));
}

TEST(Index, IsReadAsEditorsSaveIt) {
  const Scratch folder;
  WriteFile(folder / "in", Frames({"a", ""}));
  const auto open = [&](const std::string& text) {
    WriteFile(folder / "list", text);
    return RandomAccessReader::Open(folder / "in", {.index = folder / "list"});
  };
  for (const char* text : {"0 17\r\n17 16\r\n",
                           "\xEF\xBB\xBF"
                           "0\t17\n\n  17   16 ",
                           "0 17\n17 16\n\r\n\n"}) {
    EXPECT_EQ(Ok(open(text)).size(), 2) << text;
  }
  for (const std::string& text :
       {std::string("0 17\n17\n"), std::string("\n0,17"), "0 17\n" + std::string(900, '1')}) {
    EXPECT_TRUE(Fails(open(text), Code::kDataLoss, "/list: line 2: expected an offset and a size"));
  }
}

TEST(Index, ThatIsStaleIsAnError) {
  const Scratch folder;
  const std::string two_frames(18, 'x');  // As long as "a" and "b" together.
  Ok(WriteAll(RecordWriter::Create(folder / "in", {.index = true}), {"a", "b", "c", two_frames}));
  for (const std::vector<std::string>& records : std::vector<std::vector<std::string>>{
           {"a", "b", "c"}, {"a", "b", "c", two_frames, "e"}, {two_frames, "c", "a", "b"}}) {
    WriteFile(folder / "in", Frames(records));
    EXPECT_TRUE(Fails(RandomAccessReader::Open(folder / "in"), Code::kFailedPrecondition,
                      "in.idx: the index does not fit"));
  }
}

TEST(Index, OfALargeFileIsCheckedInFullOnceThatChanges) {
  const Scratch folder;
  std::vector<std::string> records(9000, std::string(8000, 'x'));
  records[5002].resize(7999);
  Ok(WriteAll(RecordWriter::Create(folder / "in", {.sync = false, .index = true}), records));
  EXPECT_EQ(Ok(RandomAccessReader::Open(folder / "in")).size(), 9000);
  std::swap(records[5001], records[5002]);
  Ok(WriteAll(RecordWriter::Create(folder / "in", {.overwrite = true, .sync = false}), records));
  EXPECT_TRUE(
      Fails(RandomAccessReader::Open(folder / "in"), Code::kFailedPrecondition, "record 5001"));
}

}  // namespace
}  // namespace tenwire::test
