// Slow; `ctest --preset large` runs these.

#include <algorithm>
#include <cstring>

#include "record/records.h"
#include "support/files.h"

namespace tenwire::test {
namespace {

// TensorFlow writes only the last 1,000 bytes of such a record to a gzip file.
constexpr uint64_t kRecordSize = (uint64_t{1} << 32) + 1000;

// Each byte tells the mebibyte that it is in, modulo a prime.
char ByteAt(uint64_t offset) { return static_cast<char>((offset >> 20) % 251); }
size_t RunAt(uint64_t offset, size_t most) {
  return std::min(most, (1 << 20) - (offset % (1 << 20)));
}

struct Pattern final : ByteProvider, Sink {
  absl::Status Read(uint64_t offset, absl::Span<char> out) const override {
    for (size_t run = 0; !out.empty(); out.remove_prefix(run), offset += run) {
      run = RunAt(offset, out.size());
      std::memset(out.data(), ByteAt(offset), run);
    }
    return absl::OkStatus();
  }

  absl::Status Write(std::string_view bytes) override {
    std::string expected(bytes.size(), '\0');
    Ok(Read(received, absl::MakeSpan(expected)));
    received += bytes.size();
    return bytes == expected ? absl::OkStatus() : absl::DataLossError("other bytes");
  }

  uint64_t received = 0;
};

void CheckRoundTrip(WriteOptions options) {
  const Scratch folder;
  const PeakMemory memory;
  Pattern pattern;
  options.sync = false;
  options.threads = 2;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "out", options));
  Ok(writer.Write(Bytes(pattern, kRecordSize)));
  Ok(writer.Write("after"));
  Ok(writer.Commit());

  RecordReader reader = Ok(RecordReader::Open(folder / "out"));
  EXPECT_TRUE(Ok(reader.CopyNextTo(pattern)));
  EXPECT_EQ(pattern.received, kRecordSize);
  EXPECT_EQ(Ok(reader.Next()), "after");
  EXPECT_EQ(Ok(reader.Next()), std::nullopt);
  EXPECT_LT(memory.GrowthInBytes(), 16 << 20);
  EXPECT_TRUE(
      Fails(Ok(RecordReader::Open(folder / "out")).Next(), Code::kResourceExhausted, "limit"));

  if (!options.compression) return;
  RecordReader holder = Ok(RecordReader::Open(folder / "out", {.max_record_bytes = kRecordSize}));
  const std::string_view record = Ok(holder.Next()).value_or("");
  ASSERT_EQ(record.size(), kRecordSize);
  EXPECT_EQ(record.back(), ByteAt(kRecordSize - 1));
}

TEST(Large, RecordUncompressed) { CheckRoundTrip({}); }
TEST(Large, RecordThroughIsalAsGzip) { CheckRoundTrip({.compression = Compression::kGzip}); }
TEST(Large, RecordThroughZlibAsZlib) {
  CheckRoundTrip({.compression = Compression::kZlib, .level = 1});
}

}  // namespace
}  // namespace tenwire::test
