#include <array>
#include <optional>
#include <string_view>

#include "sweep.h"
#include "tenwire/example_builder.h"
#include "tenwire/example_view.h"
#include "tenwire/random_access_reader.h"
#include "tenwire/record_reader.h"
#include "tenwire/record_writer.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"
#include "workloads.h"

namespace workloads {
namespace {

using benchmark::State;
using tenwire::Buffer;
using tenwire::ExampleBuilder;
using tenwire::TensorView;

struct Input {
  explicit Input(const State& state)
      : bytes(state.range(0)),
        floats(RandomFloats(bytes)),
        view(TensorView::Of(absl::MakeConstSpan(floats), ShapeFor(bytes)).value()) {}

  int64_t bytes;
  std::vector<float> floats;
  TensorView view;
};

void WriteFile(const ScratchFile& file, const tenwire::Encodable& record, int64_t count,
               bool sync = false) {
  tenwire::RecordWriter writer = tenwire::RecordWriter::Create(file.path(), {.sync = sync}).value();
  for (int64_t i = 0; i < count; ++i) Require(writer.Write(record).ok(), "write");
  Require(writer.Commit().ok(), "commit");
}

void TimeWrite(State& state, const tenwire::Encodable& record, bool sync) {
  const ScratchFile file;
  const int64_t count = RecordsPerFile(state.range(0));
  TimeJob(state, count, [&] { WriteFile(file, record, count, sync); }, [&] { file.Remove(); });
}

void TimeSerializeTo(State& state, const tenwire::Encodable& message) {
  std::vector<char> out(message.EncodedSize().value());
  TimeCalls(state, std::ssize(out),
            [&] { return tenwire::SerializeTo(message, absl::MakeSpan(out)).value(); });
}

void TimeParse(State& state, std::string_view proto) {
  TimeCalls(state, std::ssize(proto), [&] { return tenwire::ParseTensor(proto)->num_elements(); });
}

void SerializeInto(State& state) { TimeSerializeTo(state, Input(state).view); }

void SerializeNew(State& state) {
  const Input input(state);
  TimeCalls(state, input.bytes, [&] { return tenwire::Serialize(input.view).value(); });
}

void ParseView(State& state) {
  const Buffer proto = tenwire::Serialize(Input(state).view).value();
  TimeCalls(state, 64, [&] { return tenwire::ViewTensor(proto.view())->num_elements(); });
}

void Parse(State& state) {
  const Buffer proto = tenwire::Serialize(Input(state).view).value();
  TimeParse(state, proto.view());
}

void Write(State& state) { TimeWrite(state, Input(state).view, false); }

void WriteSynced(State& state) { TimeWrite(state, Input(state).view, true); }

void WriteExample(State& state) {
  const Input input(state);
  TimeWrite(state, ExampleBuilder().AddTensor("volume", input.view).AddInt64("label", 3), false);
}

void Read(State& state) {
  const ScratchFile file;
  const int64_t count = RecordsPerFile(state.range(0));
  WriteFile(file, Input(state).view, count);
  const auto read = [&] {
    tenwire::RecordReader reader = tenwire::RecordReader::Open(file.path()).value();
    int64_t parsed = 0;
    while (const std::optional<std::string_view> record = reader.Next().value()) {
      parsed += tenwire::ViewTensor(*record).ok() ? 1 : 0;
    }
    Require(parsed == count, "read");
  };
  TimeJob(state, count, read, [] {});
}

void WriteRecords(const ScratchFile& file, const std::vector<std::string>& records, int level) {
  const tenwire::WriteOptions options = {
      .sync = false, .compression = tenwire::Compression::kGzip, .level = level};
  tenwire::RecordWriter writer = tenwire::RecordWriter::Create(file.path(), options).value();
  for (const std::string& record : records) Require(writer.Write(record).ok(), "write");
  Require(writer.Commit().ok(), "commit");
}

void WriteGzip(State& state) {
  const std::vector<std::string> records = RecordsToCompress(state.range(0));
  const ScratchFile file;
  TimeJob(
      state, 1, [&] { WriteRecords(file, records, 0); },
      [&] {
        state.counters["size"] = file.size();
        file.Remove();
      });
}

// The file is the one TensorFlow writes.
void ReadGzip(State& state) {
  const ScratchFile file;
  WriteRecords(file, RecordsToCompress(state.range(0)), 6);
  const auto read = [&] {
    tenwire::RecordReader reader = tenwire::RecordReader::Open(file.path()).value();
    while (reader.Next().value()) {
    }
    Require(reader.records() == 1024, "read");
  };
  TimeJob(state, 1, read, [] {});
}

void ReadRandom(State& state) {
  const ScratchFile file;
  const std::vector<float> floats = RandomFloats(kKiB - 12);  // With its header, 1 KiB.
  WriteFile(file, TensorView::Of(absl::MakeConstSpan(floats), {std::ssize(floats)}).value(),
            kRandomRecords);
  const tenwire::RandomAccessReader reader = tenwire::RandomAccessReader::Open(file.path()).value();
  const std::vector<uint64_t> indices = RandomIndices();
  Buffer storage;
  const auto read = [&] {
    for (const uint64_t index : indices)
      Require(reader.Read(index, storage)->size() == kKiB, "read");
  };
  TimeJob(state, std::ssize(indices), read, [] {});
}

void SerializeStrings(State& state) {
  const std::vector<std::string> strings = RandomStrings();
  TimeSerializeTo(state, TensorView::OfStrings(strings, {std::ssize(strings)}).value());
}

void ParseStrings(State& state) {
  const std::vector<std::string> strings = RandomStrings();
  const TensorView view = TensorView::OfStrings(strings, {std::ssize(strings)}).value();
  TimeParse(state, tenwire::Serialize(view).value().view());
}

void SerializeTransposed(State& state) {
  const Input input(state);
  const absl::StatusOr<TensorView> view = TensorView::OfStrided(
      tenwire::DType::kFloat, input.floats.data(), {512, 512, 512}, {4, 2 * kKiB, kMiB});
  TimeCalls(state, input.bytes, [&] { return tenwire::Serialize(view.value()).value(); });
}

void AddRow(const Row& row, ExampleBuilder& example) {
  example.Clear();
  for (const auto& [key, value] : row.floats) example.AddFloat(key, value);
  for (const auto& [key, value] : row.ints) example.AddInt64(key, value);
}

void EncodeRow(State& state) {
  const Row row;
  ExampleBuilder example;
  std::array<char, 4096> out{};
  TimeCalls(state, kKiB, [&] {
    AddRow(row, example);
    return tenwire::SerializeTo(example, absl::MakeSpan(out)).value();
  });
}

void ParseRow(State& state) {
  ExampleBuilder example;
  AddRow(Row(), example);
  const Buffer record = tenwire::Serialize(example).value();
  tenwire::ExampleView view;
  TimeCalls(state, kKiB, [&] {
    Require(view.Reset(record.view()).ok(), "parse");
    int64_t integer = 0;
    float real = 0;
    for (const tenwire::FeatureView& feature : view.features()) {
      const absl::Status copied = feature.kind() == tenwire::FeatureKind::kFloat
                                      ? feature.CopyTo(absl::MakeSpan(&real, 1))
                                      : feature.CopyTo(absl::MakeSpan(&integer, 1));
      Require(copied.ok(), "decode");
    }
    return integer;
  });
}

void EncodeIds(State& state) {
  const std::vector<int64_t> ids = RandomIds();
  TimeSerializeTo(state, ExampleBuilder().AddInt64s("ids", ids));
}

void ParseIds(State& state) {
  const std::vector<int64_t> ids = RandomIds();
  const Buffer record = tenwire::Serialize(ExampleBuilder().AddInt64s("ids", ids)).value();
  TimeCalls(state, kMiB,
            [&] { return tenwire::ExampleView::Parse(record.view())->GetInt64s("ids").value(); });
}

BENCHMARK(SerializeInto)->Apply(AllSizes);
BENCHMARK(SerializeNew)->Apply(Volume);
BENCHMARK(ParseView)->Apply(AllSizes);
BENCHMARK(Parse)->Apply(AllSizes);
BENCHMARK(Write)->Apply(AllSizes);
BENCHMARK(WriteExample)->Apply(Volume);
BENCHMARK(WriteSynced)->Apply(Volume);
BENCHMARK(Read)->Apply(AllSizes);
BENCHMARK(WriteGzip)->Apply(BothContents);
BENCHMARK(ReadGzip)->Apply(BothContents);
BENCHMARK(ReadRandom)->Apply(Once);
BENCHMARK(SerializeStrings)->Apply(Once);
BENCHMARK(ParseStrings)->Apply(Once);
BENCHMARK(SerializeTransposed)->Apply(Volume);
BENCHMARK(EncodeRow)->Apply(Once);
BENCHMARK(ParseRow)->Apply(Once);
BENCHMARK(EncodeIds)->Apply(Once);
BENCHMARK(ParseIds)->Apply(Once);

void SweepParse(State& state, const std::string& name) { TimeParse(state, SweepProto(name)); }

void SweepSerialize(State& state, const std::string& name) {
  const tenwire::Tensor tensor = tenwire::ParseTensor(SweepProto(name)).value();
  TimeSerializeTo(state, tensor);
}

void SweepTransposed(State& state, const std::string& name) {
  std::vector<int64_t> shape = ShapeToTranspose(name);
  std::ranges::reverse(shape);
  std::vector<int64_t> strides = {sizeof(float)};
  for (const int64_t size : shape) strides.push_back(strides.back() * size);
  const std::vector<float> floats = RandomFloats(strides.back());
  strides.pop_back();
  TimeSerializeTo(
      state, TensorView::OfStrided(tenwire::DType::kFloat, floats.data(), shape, strides).value());
}

template <typename Use>
void ReadAll(const std::filesystem::path& pattern, Use use) {
  tenwire::RecordReader reader = tenwire::RecordReader::Open(pattern).value();
  while (const std::optional<std::string_view> record = reader.Next().value()) use(*record);
}

void SweepWriteMixed(State& state) {
  std::vector<std::string> records;
  ReadAll(SweepPath("mixed"), [&](std::string_view record) { records.emplace_back(record); });
  const ScratchFile file;
  const auto write = [&] {
    auto writer = tenwire::RecordWriter::Create(file.path(), {.sync = false}).value();
    for (const std::string& record : records) Require(writer.Write(record).ok(), "write");
    Require(writer.Commit().ok(), "commit");
  };
  TimeJob(state, 1, write, [&] { file.Remove(); });
}

void TimeRead(State& state, const std::string& name) {
  TimeJob(state, 1, [&] { ReadAll(SweepPath(name), [](std::string_view /*record*/) {}); }, [] {});
}

void SweepReadMixed(State& state) { TimeRead(state, "mixed"); }
void SweepReadTiny(State& state) { TimeRead(state, "tiny/*"); }

BENCHMARK(SweepWriteMixed)->Apply(Once);
BENCHMARK(SweepReadMixed)->Apply(Once);
BENCHMARK(SweepReadTiny)->Apply(Once);
const bool kSweep = RegisterSweep(SweepParse, SweepSerialize, SweepTransposed);

}  // namespace
}  // namespace workloads
