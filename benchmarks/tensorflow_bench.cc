// The same work with TensorFlow's C++ library, in the steps that its own operations take.

#include <memory>

#include "sweep.h"
#include "tensorflow/core/example/example.pb.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/framework/tensor.pb.h"
#include "tensorflow/core/lib/io/record_reader.h"
#include "tensorflow/core/lib/io/record_writer.h"
#include "tensorflow/core/platform/env.h"
#include "workloads.h"

namespace workloads {
namespace {

namespace tf = tensorflow;
using benchmark::State;

tf::Tensor RandomTensor(int64_t bytes) {
  tf::Tensor tensor(tf::DT_FLOAT, tf::TensorShape(ShapeFor(bytes)));
  FillRandom(tensor.flat<float>().data(), static_cast<size_t>(tensor.NumElements()));
  return tensor;
}

tf::Tensor RandomStringTensor() {
  const std::vector<std::string> strings = RandomStrings();
  tf::Tensor tensor(tf::DT_STRING, tf::TensorShape({std::ssize(strings)}));
  std::ranges::copy(strings, tensor.flat<tf::tstring>().data());
  return tensor;
}

void Fill(const tf::Tensor& tensor, tf::TensorProto& proto) {
  if (tensor.dtype() == tf::DT_STRING) {
    tensor.AsProtoField(&proto);
  } else {
    tensor.AsProtoTensorContent(&proto);
  }
}

std::string Serialize(const tf::Tensor& tensor) {
  tf::TensorProto proto;
  Fill(tensor, proto);
  return proto.SerializeAsString();
}

std::string SerializeExample(const tf::Tensor& tensor) {
  tf::Example example;
  auto& features = *example.mutable_features()->mutable_feature();
  features["volume"].mutable_bytes_list()->add_value(Serialize(tensor));
  features["label"].mutable_int64_list()->add_value(3);
  return example.SerializeAsString();
}

tf::Tensor ParseTensor(const char* bytes, size_t size) {
  tf::TensorProto proto;
  tf::Tensor tensor;
  Require(proto.ParseFromArray(bytes, static_cast<int>(size)) && tensor.FromProto(proto), "parse");
  return tensor;
}

// Writes the `count` records that `make` returns for 0, 1 and so on.
template <typename Make>
void WriteRecords(const ScratchFile& scratch, const char* compression, int64_t count, Make make) {
  std::unique_ptr<tf::WritableFile> file;
  Require(tf::Env::Default()->NewWritableFile(scratch.path(), &file).ok(), "open");
  tf::io::RecordWriter writer(file.get(),
                              tf::io::RecordWriterOptions::CreateRecordWriterOptions(compression));
  for (int64_t i = 0; i < count; ++i) Require(writer.WriteRecord(make(i)).ok(), "write");
  Require(writer.Close().ok() && file->Close().ok(), "close");
}

std::unique_ptr<tf::RandomAccessFile> OpenToRead(const std::string& path) {
  std::unique_ptr<tf::RandomAccessFile> file;
  Require(tf::Env::Default()->NewRandomAccessFile(path, &file).ok(), "open");
  return file;
}

template <typename Use>
void ReadRecords(const std::string& path, const char* compression, int64_t count, Use use) {
  const std::unique_ptr<tf::RandomAccessFile> file = OpenToRead(path);
  auto options = tf::io::RecordReaderOptions::CreateRecordReaderOptions(compression);
  options.buffer_size = 256 * kKiB;  // As TFRecordDataset does.
  tf::io::SequentialRecordReader reader(file.get(), options);
  for (tf::tstring record; reader.ReadRecord(&record).ok(); --count) use(record);
  Require(count == 0, "read");
}

using Serializer = std::string (*)(const tf::Tensor&);

void WriteFile(const ScratchFile& scratch, const tf::Tensor& tensor, int64_t count,
               Serializer serialize) {
  WriteRecords(scratch, "", count, [&](int64_t /*index*/) { return serialize(tensor); });
}

void TimeWrite(State& state, Serializer serialize) {
  const tf::Tensor tensor = RandomTensor(state.range(0));
  const ScratchFile file;
  const int64_t count = RecordsPerFile(state.range(0));
  TimeJob(state, count, [&] { WriteFile(file, tensor, count, serialize); }, [&] { file.Remove(); });
}

void TimeSerializeTo(State& state, const tf::Tensor& tensor) {
  std::vector<char> out(Serialize(tensor).size());
  TimeCalls(state, std::ssize(out), [&] {
    tf::TensorProto proto;
    Fill(tensor, proto);
    Require(proto.SerializeToArray(out.data(), static_cast<int>(out.size())), "serialize");
    return 0;
  });
}

void TimeParse(State& state, const std::string& proto) {
  TimeCalls(state, std::ssize(proto), [&] { return ParseTensor(proto.data(), proto.size()); });
}

void SerializeInto(State& state) { TimeSerializeTo(state, RandomTensor(state.range(0))); }

void SerializeNew(State& state) {
  const tf::Tensor tensor = RandomTensor(state.range(0));
  TimeCalls(state, state.range(0), [&] { return Serialize(tensor); });
}

void Parse(State& state) { TimeParse(state, Serialize(RandomTensor(state.range(0)))); }

void Write(State& state) { TimeWrite(state, Serialize); }

void WriteExample(State& state) { TimeWrite(state, SerializeExample); }

void Read(State& state) {
  const ScratchFile scratch;
  const int64_t count = RecordsPerFile(state.range(0));
  WriteFile(scratch, RandomTensor(state.range(0)), count, Serialize);
  const auto parse = [](const tf::tstring& record) { ParseTensor(record.data(), record.size()); };
  TimeJob(state, count, [&] { ReadRecords(scratch.path(), "", count, parse); }, [] {});
}

void WriteGzipFile(const ScratchFile& file, const std::vector<std::string>& records) {
  WriteRecords(file, "GZIP", std::ssize(records), [&](int64_t index) -> const std::string& {
    return records[static_cast<size_t>(index)];
  });
}

void WriteGzip(State& state) {
  const std::vector<std::string> records = RecordsToCompress(state.range(0));
  const ScratchFile file;
  TimeJob(
      state, 1, [&] { WriteGzipFile(file, records); },
      [&] { state.counters["size"] = file.size(); });
}

void ReadGzip(State& state) {
  const ScratchFile file;
  WriteGzipFile(file, RecordsToCompress(state.range(0)));
  TimeJob(
      state, 1,
      [&] { ReadRecords(file.path(), "GZIP", 1024, [](const tf::tstring& /*record*/) {}); }, [] {});
}

// TensorFlow has no index, so it is given the offsets.
void ReadRandom(State& state) {
  const ScratchFile scratch;
  WriteFile(scratch, RandomTensor(kKiB - 12), kRandomRecords, Serialize);
  const std::unique_ptr<tf::RandomAccessFile> file = OpenToRead(scratch.path());
  tf::io::RecordReader reader(file.get());
  const std::vector<uint64_t> indices = RandomIndices();
  tf::tstring record;
  const auto read = [&] {
    for (const uint64_t index : indices) {
      uint64_t offset = index * (kKiB + 16);
      Require(reader.ReadRecord(&offset, &record).ok(), "read");
    }
  };
  TimeJob(state, std::ssize(indices), read, [] {});
}

void SerializeStrings(State& state) { TimeSerializeTo(state, RandomStringTensor()); }

void ParseStrings(State& state) { TimeParse(state, Serialize(RandomStringTensor())); }

// Eigen's shuffle is what TensorFlow transposes with.
void SerializeTransposed(State& state) {
  const tf::Tensor tensor = RandomTensor(state.range(0));
  TimeCalls(state, state.range(0), [&] {
    tf::Tensor transposed(tf::DT_FLOAT, tensor.shape());
    transposed.tensor<float, 3>() = tensor.tensor<float, 3>().shuffle(std::array{2, 1, 0});
    return Serialize(transposed);
  });
}

BENCHMARK(SerializeInto)->Apply(AllSizes);
BENCHMARK(SerializeNew)->Apply(Volume);
BENCHMARK(Parse)->Apply(AllSizes);
BENCHMARK(Write)->Apply(AllSizes);
BENCHMARK(WriteExample)->Apply(Volume);
BENCHMARK(Read)->Apply(AllSizes);
BENCHMARK(WriteGzip)->Apply(BothContents);
BENCHMARK(ReadGzip)->Apply(BothContents);
BENCHMARK(ReadRandom)->Apply(Once);
BENCHMARK(SerializeStrings)->Apply(Once);
BENCHMARK(ParseStrings)->Apply(Once);
BENCHMARK(SerializeTransposed)->Apply(Volume);

void SweepParse(State& state, const std::string& name) { TimeParse(state, SweepProto(name)); }

void SweepSerialize(State& state, const std::string& name) {
  const std::string proto = SweepProto(name);
  TimeSerializeTo(state, ParseTensor(proto.data(), proto.size()));
}

void SweepTransposed(State& state, const std::string& name) {
  std::vector<int64_t> shape = ShapeToTranspose(name);
  tf::Tensor tensor(tf::DT_FLOAT, tf::TensorShape(shape));
  FillRandom(tensor.flat<float>().data(), static_cast<size_t>(tensor.NumElements()));
  std::ranges::reverse(shape);
  std::vector<char> out(Serialize(tensor).size());
  TimeCalls(state, std::ssize(out), [&] {
    tf::Tensor reversed(tf::DT_FLOAT, tf::TensorShape(shape));
    if (shape.size() == 2) {
      reversed.tensor<float, 2>() = tensor.tensor<float, 2>().shuffle(std::array{1, 0});
    } else {
      reversed.tensor<float, 6>() = tensor.tensor<float, 6>().shuffle(std::array{5, 4, 3, 2, 1, 0});
    }
    tf::TensorProto proto;
    Fill(reversed, proto);
    return proto.SerializeToArray(out.data(), static_cast<int>(out.size()));
  });
}

void SweepWriteMixed(State& state) {
  std::vector<std::string> records;
  ReadRecords(SweepPath("mixed"), "", kMixedRecords,
              [&](const tf::tstring& record) { records.emplace_back(record); });
  const ScratchFile file;
  const auto record = [&](int64_t i) -> const std::string& {
    return records[static_cast<size_t>(i)];
  };
  TimeJob(state, 1, [&] { WriteRecords(file, "", kMixedRecords, record); }, [&] { file.Remove(); });
}

void Ignore(const tf::tstring& /*record*/) {}

void SweepReadMixed(State& state) {
  TimeJob(state, 1, [] { ReadRecords(SweepPath("mixed"), "", kMixedRecords, Ignore); }, [] {});
}

void SweepReadTiny(State& state) {
  const auto read = [] {
    for (const std::filesystem::path& path : TinyFiles()) ReadRecords(path, "", 1, Ignore);
  };
  TimeJob(state, 1, read, [] {});
}

BENCHMARK(SweepWriteMixed)->Apply(Once);
BENCHMARK(SweepReadMixed)->Apply(Once);
BENCHMARK(SweepReadTiny)->Apply(Once);
const bool kSweep = RegisterSweep(SweepParse, SweepSerialize, SweepTransposed);

}  // namespace
}  // namespace workloads
