// Helpers for the tests of record files.

#ifndef TENWIRE_TESTS_RECORD_RECORDS_H_
#define TENWIRE_TESTS_RECORD_RECORDS_H_

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/status.h"
#include "support/streams.h"
#include "tenwire/record_reader.h"
#include "tenwire/record_writer.h"

namespace tenwire::test {

template <typename Number>
std::string LittleEndian(Number value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

// The checksum from its definition, sharing nothing with the library.
inline std::string MaskedCrc(std::string_view bytes) {
  uint32_t crc = 0xFFFFFFFF;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0x82F63B78);
  }
  crc = ~crc;
  return LittleEndian<uint32_t>((crc >> 15 | crc << 17) + 0xA282EAD8);
}

inline std::string Header(uint64_t length) {
  return LittleEndian(length) + MaskedCrc(LittleEndian(length));
}

inline std::string Frames(const std::vector<std::string>& records) {
  std::string file;
  for (const std::string& record : records)
    file += Header(record.size()) + record + MaskedCrc(record);
  return file;
}

// The ways to take records from a reader.
enum class Way : uint8_t { kNext, kBatch, kPeekAndCopy };
inline constexpr std::array kWays = {Way::kNext, Way::kBatch, Way::kPeekAndCopy};

struct Contents {
  std::vector<std::string> records;
  absl::Status ending;
};

// Takes one or more records, and returns false at the end.
inline absl::StatusOr<bool> TakeSome(RecordReader& reader, Way way, std::vector<std::string>& out) {
  if (way == Way::kNext) {
    const auto record = reader.Next();
    if (!record.ok()) return record.status();
    if (const std::optional<std::string_view> bytes = *record) out.emplace_back(*bytes);
    return record->has_value();
  }
  if (way == Way::kBatch) {
    std::array<std::string_view, 7> batch;
    const auto count = reader.NextBatch(absl::MakeSpan(batch), 100);
    if (!count.ok()) return count.status();
    out.insert(out.end(), batch.begin(), batch.begin() + *count);
    return *count != 0;
  }
  const auto size = reader.PeekSize();
  StringSink sink;
  absl::StatusOr<bool> more = reader.CopyNextTo(sink);
  if (more.value_or(false)) {
    EXPECT_EQ(size.value(), sink.bytes.size());
    out.push_back(sink.bytes);
  }
  return more;
}

inline Contents ReadAll(RecordReader reader, Way way = Way::kNext) {
  Contents contents;
  absl::StatusOr<bool> more = true;
  while (more.value_or(false)) more = TakeSome(reader, way, contents.records);
  contents.ending = more.status();
  EXPECT_EQ(reader.records(), contents.records.size());
  EXPECT_EQ(reader.Next().status(), contents.ending);  // An end or an error repeats.
  EXPECT_EQ(reader.Skip().status(), contents.ending);
  return contents;
}

inline RecordReader FromPipe(std::string bytes, size_t step = SIZE_MAX,
                             const ReadOptions& options = {}) {
  return Ok(
      RecordReader::Open(std::make_unique<TrickleSource>(std::move(bytes), step), "pipe", options));
}

// The records of a file or a pattern, which must be intact.
inline std::vector<std::string> RecordsOf(const std::filesystem::path& path) {
  const Contents contents = ReadAll(Ok(RecordReader::Open(path)));
  Ok(contents.ending);
  return contents.records;
}

inline absl::Status WriteAll(absl::StatusOr<RecordWriter> writer,
                             const std::vector<std::string>& records) {
  if (!writer.ok()) return writer.status();
  for (const std::string& record : records) writer->Write(record).IgnoreError();  // It sticks.
  return writer->Commit();
}

inline std::string Written(const std::vector<std::string>& records, const WriteOptions& options) {
  StringSink sink;
  Ok(WriteAll(RecordWriter::Create(sink, options), records));
  return sink.bytes;
}

// "record 0", "record 1" and so on.
inline std::vector<std::string> Numbered(size_t count) {
  std::vector<std::string> records(count);
  for (size_t i = 0; i < count; ++i) records[i] = "record " + std::to_string(i);
  return records;
}

inline SkipHandler CollectInto(std::vector<SkippedRange>& ranges) {
  return [&ranges](const SkippedRange& range) {
    ranges.push_back(range);
    return absl::OkStatus();
  };
}

inline std::string Flipped(std::string bytes, size_t bit) {
  bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << (bit % 8)));
  return bytes;
}

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_RECORD_RECORDS_H_
