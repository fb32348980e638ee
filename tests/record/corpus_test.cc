#include "support/corpus.h"

#include <cstdlib>
#include <string>
#include <vector>

#include "record/records.h"
#include "support/files.h"
#include "tenwire/record_writer.h"

namespace tenwire::test {
namespace {

std::string Digest(const std::vector<std::string>& records) {
  std::string all;
  for (const std::string& record : records) all += LittleEndian<uint64_t>(record.size()) + record;
  const Scratch scratch;
  WriteFile(scratch / "all", all);
  const std::string command = "cd '" + (scratch / "").string() + "' && sha256sum all >digest";
  unsetenv("LD_LIBRARY_PATH");  // Under QEMU it names another system's libraries.
  EXPECT_EQ(std::system(command.c_str()), 0);
  return ReadFile(scratch / "digest").substr(0, 64);
}

bool LosesRecordsInTensorFlow(const CorpusCase& row) {
  return row.Text("origin") == "misread" || row.Text("file").starts_with("zlib_concatenated");
}

// Where TensorFlow is told the wrong compression or stops early, the records that the file was made
// of; nullopt elsewhere.
std::optional<std::vector<std::string>> WholeContent(const CorpusCase& row) {
  const std::string& name = row.Text("file");
  const std::filesystem::path folder = row.Path("file").parent_path();
  if (name.ends_with("zero_bytes.tfrecord")) return std::vector<std::string>();
  if (!name.contains("_really_") && !LosesRecordsInTensorFlow(row)) return std::nullopt;
  const bool twice = name.ends_with("concatenated.tfrecord") || name.ends_with("middle.tfrecord");
  return RecordsOf(folder / (twice ? "none_concatenated.tfrecord" : "none_three.tfrecord"));
}

void Check(const CorpusCase& row, Contents contents) {
  if (const auto whole = WholeContent(row)) {
    EXPECT_EQ(contents.ending, absl::OkStatus());
    if (row.Text("file").ends_with(
            "trailer_on_boundary.tfrecord")) {  // One more record comes first.
      ASSERT_EQ(Digest({contents.records.at(0)}), row.Text("sha256"));
      contents.records.erase(contents.records.begin());
    }
    EXPECT_EQ(contents.records, *whole);
    return;
  }
  EXPECT_EQ(contents.ending.code(), row.Text("origin") == "damaged" ? Code::kDataLoss : Code::kOk);
  if (row.Text("file").contains("stream_flip")) {
    // Only the trailer is wrong. TensorFlow drops the intact records before it.
    EXPECT_EQ(contents.records, RecordsOf(row.Path("file").parent_path() / "none_three.tfrecord"));
  } else {
    EXPECT_EQ(Digest(contents.records), row.Text("sha256"));
  }
}

TEST(RecordCorpus, GivesTensorFlowsRecordsAndReportsAllDamage) {
  const std::vector<CorpusCase> cases = CorpusCase::LoadAll("records");
  ASSERT_EQ(cases.size(), 110);
  for (const CorpusCase& row : cases) {
    SCOPED_TRACE(row.Text("file"));
    for (const Way way : kWays) Check(row, ReadAll(Ok(RecordReader::Open(row.Path("file"))), way));
    Check(row, ReadAll(FromPipe(ReadFile(row.Path("file")), 1)));
  }
}

TEST(RecordCorpus, TellsWhichFilesTensorFlowMisreads) {
  for (const CorpusCase& row : CorpusCase::LoadAll("records")) {
    RecordReader reader = Ok(RecordReader::Open(row.Path("file")));
    reader.SkipToEnd().IgnoreError();
    EXPECT_EQ(reader.tensorflow_may_lose_records(), LosesRecordsInTensorFlow(row))
        << row.Text("file");
  }
}

TEST(RecordCorpus, IsWrittenByteForByte) {
  const Scratch folder;
  for (const CorpusCase& row : CorpusCase::LoadAll("records")) {
    if (row.Text("origin") != "writer") continue;
    WriteOptions options;
    if (row.Text("compression") != "NONE") {
      options.compression =
          row.Text("compression") == "GZIP" ? Compression::kGzip : Compression::kZlib;
      options.level = 6;
    }
    Ok(WriteAll(RecordWriter::Create(folder / row.Text("file"), options),
                RecordsOf(row.Path("file"))));
    EXPECT_TRUE(ReadFile(folder / row.Text("file")) == ReadFile(row.Path("file")))
        << row.Text("file");
  }
  EXPECT_EQ(folder.Names().size(), 21);
}

TEST(RecordCorpus, IsFlushedByteForByte) {
  const std::filesystem::path folder = std::filesystem::path(TENWIRE_CORPUS) / "records";
  StringSink sink;
  RecordWriter writer =
      Ok(RecordWriter::Create(sink, {.compression = Compression::kGzip, .level = 6}));
  for (const std::string& record : RecordsOf(folder / "none_three.tfrecord")) {
    Ok(writer.Write(record));
    Ok(writer.Flush());
  }
  Ok(writer.Commit());
  EXPECT_EQ(Hex(sink.bytes), Hex(ReadFile(folder / "gzip_flushed.tfrecord")));
}

}  // namespace
}  // namespace tenwire::test
