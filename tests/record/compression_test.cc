#include <zlib.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "record/records.h"
#include "support/corpus.h"
#include "support/files.h"
#include "support/random.h"

namespace tenwire::test {
namespace {

constexpr std::array kFormats = {Compression::kGzip, Compression::kZlib};

struct Inflated {
  std::string bytes;
  bool one_whole_stream;
};

// All that zlib can get from the first stream.
Inflated InflateWithZlib(const std::string& file) {
  z_stream stream{};
  EXPECT_EQ(inflateInit2(&stream, 32 + MAX_WBITS), Z_OK);
  stream.next_in = reinterpret_cast<const Bytef*>(file.data());
  stream.avail_in = static_cast<uInt>(file.size());
  std::string bytes;
  int result = Z_OK;
  while (result == Z_OK) {
    std::array<char, 16384> piece;
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    result = inflate(&stream, Z_NO_FLUSH);
    bytes.append(piece.data(), piece.size() - stream.avail_out);
  }
  inflateEnd(&stream);
  return {bytes, result == Z_STREAM_END && stream.avail_in == 0};
}

// Text, noise and runs of one byte, in records of up to `largest` bytes.
std::vector<std::string> MixedRecords(uint64_t seed, size_t count, size_t largest) {
  Random random(seed);
  std::vector<std::string> records(count);
  for (std::string& record : records) {
    const size_t size = random.Below(1 + (largest >> random.Below(8)));
    const size_t kind = random.Below(3);
    while (kind == 0 && record.size() < size)
      record += "word" + std::to_string(random.Below(50)) + " ";
    if (kind != 0)
      record =
          kind == 1 ? random.Bytes(size) : std::string(size, static_cast<char>(-random.Below(2)));
  }
  return records;
}

TEST(Compression, WritesOneStreamThatIsTheSameForAnyNumberOfThreads) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const std::vector<std::string> records = MixedRecords(seed, seed * 5, 1'000'000);
    const Compression format = kFormats[seed % 2];
    const std::string file = Written(records, {.compression = format, .threads = 1});
    const Inflated inflated = InflateWithZlib(file);
    EXPECT_TRUE(inflated.one_whole_stream);
    EXPECT_TRUE(inflated.bytes == Frames(records));
    for (const int threads : {0, 2, 7}) {
      EXPECT_TRUE(Written(records, {.compression = format, .threads = threads}) == file) << threads;
    }
    for (const Way way : kWays) EXPECT_TRUE(ReadAll(FromPipe(file), way).records == records);
  }
}

TEST(Compression, DoesNotDependOnWhereItsMemoryIs) {
  std::vector<std::string> records(40, std::string(30'000, '\0'));
  for (std::string& record : records) {
    for (size_t at = 6; at < record.size(); at += 8) record[at] = 2;
  }
  const WriteOptions options = {.compression = Compression::kGzip, .threads = 1};
  const std::string first = Written(records, options);
  std::vector<Buffer> in_the_way;
  for (size_t round = 0; round < 300; ++round) {
    in_the_way.push_back(Ok(Buffer::Allocate(70'000)));
    ASSERT_TRUE(Written(records, options) == first) << round;
  }
}

TEST(Compression, TakesALastPieceOfAnySize) {
  for (size_t size = 0; size < 40; ++size) {
    const std::vector<std::string> records = {std::string((size_t{256} << 10) - 16 + size, 'x')};
    EXPECT_TRUE(InflateWithZlib(Written(records, {.compression = Compression::kGzip})).bytes ==
                Frames(records));
  }
}

TEST(Compression, TakesDataThatCannotShrink) {
  const std::vector<std::string> records = {Random(1).Bytes(3'000'000)};
  const std::string file = Written(records, {.compression = Compression::kGzip});
  EXPECT_TRUE(InflateWithZlib(file).bytes == Frames(records));
  EXPECT_LT(file.size(), 3'003'000);
}

TEST(Compression, MakesFlushedRecordsReadable) {
  for (const int level : {0, 1}) {
    StringSink sink;
    RecordWriter writer =
        Ok(RecordWriter::Create(sink, {.compression = Compression::kGzip, .level = level}));
    std::vector<std::string> records;
    for (const std::string& record : MixedRecords(1, 20, 600'000)) {
      Ok(writer.Write(records.emplace_back(record)));
      Ok(writer.Flush());
      Ok(writer.Flush());
      ASSERT_TRUE(InflateWithZlib(sink.bytes).bytes == Frames(records));
    }
    Ok(writer.Commit());
    EXPECT_TRUE(InflateWithZlib(sink.bytes).one_whole_stream);
  }
}

TEST(Compression, IsDetectedOnlyAfterTheLengthChecksum) {
  for (const size_t size : {559'903U, 40'056U}) {  // Such files start with 1f 8b 08 and 78 9c.
    const std::vector<std::string> records = {std::string(size, 'x')};
    RecordReader reader = FromPipe(Frames(records));
    EXPECT_EQ(Ok(reader.SkipToEnd()), 1);
    EXPECT_EQ(reader.compression(), Compression::kNone);
  }
  for (const Compression format : kFormats) {
    RecordReader reader = FromPipe(Written({}, {.compression = format}));
    EXPECT_EQ(Ok(reader.SkipToEnd()), 0);
    EXPECT_EQ(reader.compression(), format);
  }
}

TEST(Compression, ReadsStreamsJoinedAtAnySize) {
  for (const Compression format : kFormats) {
    std::string file;
    std::vector<std::string> records;
    for (uint64_t seed = 0; seed < 200; ++seed) {
      const std::vector<std::string> part = MixedRecords(seed, seed % 3, 3000);
      file += Written(part, {.compression = format, .level = static_cast<int>(seed % 10)});
      records.insert(records.end(), part.begin(), part.end());
    }
    for (const size_t step : {size_t{1}, size_t{7}, SIZE_MAX}) {
      const Contents contents = ReadAll(FromPipe(file, step));
      EXPECT_EQ(contents.ending, absl::OkStatus());
      EXPECT_TRUE(contents.records == records);
    }
  }
}

TEST(Compression, ChecksTheChecksumOfAGzipHeader) {
  const std::string header = Unhex("1f8b 080a 00000000 0003 6e00");
  const auto crc =
      static_cast<uint16_t>(crc32(0, reinterpret_cast<const Bytef*>(header.data()), 12));
  const std::string file =
      header + LittleEndian(crc) + Written({"a"}, {.compression = Compression::kGzip}).substr(10);
  EXPECT_EQ(Ok(FromPipe(file).SkipToEnd()), 1);
  EXPECT_TRUE(Fails(FromPipe(Flipped(file, 80)).Next(), Code::kDataLoss, "wrong header checksum"));
}

// Each kind of small file, and the records in it.
template <typename Check>
void ForEachSmallFile(Check check) {
  for (const uint64_t seed : {1U, 2U, 3U}) {
    const std::vector<std::string> records = MixedRecords(seed, 12, 300);
    check(Written(records, {}), records, false);
    for (const Compression format : kFormats) {
      for (const int level : {0, 6}) {
        check(Written(records, {.compression = format, .level = level}), records, true);
      }
    }
  }
}

bool IsPrefix(const std::vector<std::string>& part, const std::vector<std::string>& whole) {
  return std::ranges::mismatch(part, whole).in1 == part.end();
}

TEST(AnyFile, CutAtAnyByteGivesAnErrorUnlessPlainAndBetweenRecords) {
  ForEachSmallFile(
      [](const std::string& file, const std::vector<std::string>& records, bool compressed) {
        for (size_t size = 1; size < file.size(); ++size) {
          const Contents contents = ReadAll(FromPipe(file.substr(0, size)));
          const bool between = !compressed && Frames(contents.records).size() == size;
          ASSERT_TRUE(IsPrefix(contents.records, records)) << size;
          ASSERT_EQ(contents.ending.code(), between ? Code::kOk : Code::kDataLoss) << size;
        }
      });
}

TEST(AnyFile, WithAnyBitFlippedGivesAllRecordsOrAnError) {
  ForEachSmallFile(
      [](const std::string& file, const std::vector<std::string>& records, bool /*compressed*/) {
        for (size_t bit = 0; bit < file.size() * 8; ++bit) {
          const Contents contents = ReadAll(FromPipe(Flipped(file, bit)));
          ASSERT_TRUE(IsPrefix(contents.records, records)) << bit;
          ASSERT_TRUE(contents.ending.ok() ? contents.records == records
                                           : absl::IsDataLoss(contents.ending))
              << bit << " " << contents.ending;
        }
      });
}

TEST(AnyFile, CompressedAndCutYieldsToSalvageEveryRecordThatZlibCanReach) {
  ForEachSmallFile([](const std::string& file, const std::vector<std::string>& records,
                      bool compressed) {
    for (size_t size = 1; compressed && size < file.size(); ++size) {
      const std::string cut = file.substr(0, size);
      std::vector<SkippedRange> ranges;
      const Contents contents = ReadAll(FromPipe(cut, SIZE_MAX, {.salvage = CollectInto(ranges)}));
      ASSERT_EQ(contents.ending, absl::OkStatus());
      ASSERT_TRUE(IsPrefix(contents.records, records));
      ASSERT_GE(contents.records.size(),
                ReadAll(FromPipe(InflateWithZlib(cut).bytes)).records.size())
          << size;
      ASSERT_EQ(ranges.size(), 1);
    }
  });
}

// Only in a long stream does ISA-L decode several symbols at a time.
TEST(AnyFile, LongCompressedAndCutYieldsEveryRecordThatZlibCanReach) {
  const std::string file = Written(Numbered(6000), {.compression = Compression::kGzip, .level = 6});
  for (size_t size = 8000; size < 9500; ++size) {
    const std::string cut = file.substr(0, size);
    const Contents contents = ReadAll(FromPipe(cut));
    ASSERT_TRUE(Fails(contents.ending, Code::kDataLoss, "the gzip stream is cut short"));
    ASSERT_GE(contents.records.size(), ReadAll(FromPipe(InflateWithZlib(cut).bytes)).records.size())
        << size;
  }
}

// A fuzzer's. The block's header is invalid, and comes in pieces.
TEST(AnyFile, NamesAPlaceWithinTheFileForACorruptBlockHeader) {
  const std::string file = Unhex(
      "789cd3658073657175656e632513265e4bd85ef5eed8e263ebcecc9cb8f6c833598788f06e87d0e9be3a020f");
  for (size_t step = 1; step < 20; ++step) {
    const std::string message(ReadAll(FromPipe(file, step)).ending.message());
    EXPECT_THAT(message, testing::ContainsRegex("is corrupt, near byte [0-9]{1,3} of")) << step;
  }
}

TEST(WriteOptions, MustGoTogether) {
  const Scratch folder;
  const auto fails = [&](const WriteOptions& options, const char* text) {
    return Fails(RecordWriter::Create(folder / "out", options), Code::kInvalidArgument, text);
  };
  EXPECT_TRUE(fails({.level = 6}, "a level needs a compression"));
  EXPECT_TRUE(fails({.compression = Compression::kGzip, .level = 10}, "from 1 to 9"));
  EXPECT_TRUE(fails({.compression = Compression::kGzip, .index = true}, "cannot have an index"));
  EXPECT_TRUE(fails({.threads = -1}, "threads"));
  EXPECT_TRUE(fails({.shards = -1}, "shards"));
  EXPECT_TRUE(fails({.shards = 2, .shard_bytes = 9}, "not both"));
  EXPECT_TRUE(fails({.suffix = ".gz"}, "needs shards"));
  EXPECT_TRUE(fails({.shards = 2, .suffix = "1"}, "suffix"));
  EXPECT_TRUE(fails({.shards = 2, .suffix = "/../x"}, "suffix"));
  EXPECT_THAT(folder.Names(), testing::IsEmpty());
}

TEST(RecordWriter, CompressesAPathThatEndsInGz) {
  const Scratch scratch;
  const std::vector<std::string> records = Numbered(3);
  Ok(WriteAll(RecordWriter::Create(scratch / "a.gz", {.level = 6}), records));
  Ok(WriteAll(RecordWriter::Create(scratch / "b", {.shards = 1, .suffix = ".gz"}), records));
  for (const char* name : {"a.gz", "b-00000-of-00001.gz"}) {
    const std::string file = ReadFile(scratch / name);
    EXPECT_TRUE(file.starts_with("\x1F\x8B")) << name;
    EXPECT_EQ(InflateWithZlib(file).bytes, Frames(records)) << name;
  }
  Ok(WriteAll(RecordWriter::Create(scratch / "c.gz", {.compression = Compression::kNone}),
              records));
  Ok(WriteAll(RecordWriter::Append(scratch / "c.gz"), records));
  EXPECT_EQ(ReadFile(scratch / "c.gz"), Frames(records) + Frames(records));
  EXPECT_TRUE(Fails(RecordWriter::Append(scratch / "d.gz"), Code::kInvalidArgument, "means gzip"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "d.gz"));
}

}  // namespace
}  // namespace tenwire::test
