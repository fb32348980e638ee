// The same work with generated classes. Tensors use a new message for each call, as TensorFlow's
// own operations do; rows use an arena.

#include <google/protobuf/arena.h>

#include <array>

#include "oracle/messages.pb.h"
#include "sweep.h"
#include "workloads.h"

namespace workloads {
namespace {

using benchmark::State;
using google::protobuf::Arena;
using tenwire::oracle::Example;
using tenwire::oracle::TensorProto;

struct Input {
  explicit Input(const State& state)
      : bytes(state.range(0)), floats(RandomFloats(bytes)), shape(ShapeFor(bytes)) {}

  void Fill(TensorProto& proto) const {
    proto.set_dtype(1);
    for (const int64_t size : shape) proto.mutable_tensor_shape()->add_dim()->set_size(size);
    proto.mutable_tensor_content()->assign(reinterpret_cast<const char*>(floats.data()),
                                           static_cast<size_t>(bytes));
  }

  std::string Serialize() const {
    TensorProto proto;
    Fill(proto);
    return proto.SerializeAsString();
  }

  int64_t bytes;
  std::vector<float> floats;
  std::vector<int64_t> shape;
};

template <typename Message>
void TimeParse(State& state, const std::string& bytes) {
  TimeCalls(state, std::ssize(bytes), [&] {
    Message message;
    Require(message.ParseFromString(bytes), "parse");
    return 0;
  });
}

// Times filling a new message and serializing it into a reused buffer.
template <typename Message, typename Fill>
void TimeSerializeTo(State& state, int64_t bytes, Fill fill) {
  std::vector<char> out(RoomFor(bytes));
  TimeCalls(state, bytes, [&] {
    Message message;
    fill(message);
    Require(message.SerializeToArray(out.data(), static_cast<int>(out.size())), "serialize");
    return 0;
  });
}

void SerializeInto(State& state) {
  const Input input(state);
  TimeSerializeTo<TensorProto>(state, input.bytes, [&](TensorProto& proto) { input.Fill(proto); });
}

void SerializeNew(State& state) {
  const Input input(state);
  TimeCalls(state, input.bytes, [&] { return input.Serialize(); });
}

void Parse(State& state) { TimeParse<TensorProto>(state, Input(state).Serialize()); }

void FillStrings(const std::vector<std::string>& strings, TensorProto& proto) {
  proto.set_dtype(7);
  proto.mutable_tensor_shape()->add_dim()->set_size(std::ssize(strings));
  proto.mutable_string_val()->Assign(strings.begin(), strings.end());
}

void SerializeStrings(State& state) {
  const std::vector<std::string> strings = RandomStrings();
  TimeSerializeTo<TensorProto>(state, 4 * kMiB,
                               [&](TensorProto& proto) { FillStrings(strings, proto); });
}

void ParseStrings(State& state) {
  TensorProto proto;
  FillStrings(RandomStrings(), proto);
  TimeParse<TensorProto>(state, proto.SerializeAsString());
}

void FillRow(const Row& row, Example& example) {
  auto& features = *example.mutable_features()->mutable_feature();
  for (const auto& [key, value] : row.floats) features[key].mutable_float_list()->add_value(value);
  for (const auto& [key, value] : row.ints) features[key].mutable_int64_list()->add_value(value);
}

// Times `use` on a new Example in an arena whose memory is reused.
template <typename Use>
void TimeInArena(State& state, Use use) {
  std::vector<char> block(64 * kKiB);
  TimeCalls(state, kKiB, [&] {
    Arena arena(block.data(), block.size());
    Require(use(*Arena::CreateMessage<Example>(&arena)), "row");
    return 0;
  });
}

void EncodeRow(State& state) {
  const Row row;
  std::array<char, 4096> out{};
  TimeInArena(state, [&](Example& example) {
    FillRow(row, example);
    return example.SerializeToArray(out.data(), out.size());
  });
}

void ParseRow(State& state) {
  Example filled;
  FillRow(Row(), filled);
  const std::string record = filled.SerializeAsString();
  TimeInArena(state, [&](Example& example) { return example.ParseFromString(record); });
}

void FillIds(const std::vector<int64_t>& ids, Example& example) {
  auto& features = *example.mutable_features()->mutable_feature();
  features["ids"].mutable_int64_list()->mutable_value()->Assign(ids.begin(), ids.end());
}

void EncodeIds(State& state) {
  const std::vector<int64_t> ids = RandomIds();
  TimeSerializeTo<Example>(state, kMiB, [&](Example& example) { FillIds(ids, example); });
}

void ParseIds(State& state) {
  Example example;
  FillIds(RandomIds(), example);
  TimeParse<Example>(state, example.SerializeAsString());
}

BENCHMARK(SerializeInto)->Apply(AllSizes);
BENCHMARK(SerializeNew)->Apply(Volume);
BENCHMARK(Parse)->Apply(AllSizes);
BENCHMARK(SerializeStrings)->Apply(Once);
BENCHMARK(ParseStrings)->Apply(Once);
BENCHMARK(EncodeRow)->Apply(Once);
BENCHMARK(ParseRow)->Apply(Once);
BENCHMARK(EncodeIds)->Apply(Once);
BENCHMARK(ParseIds)->Apply(Once);

void SweepParse(State& state, const std::string& name) {
  TimeParse<TensorProto>(state, SweepProto(name));
}

void SweepSerialize(State& state, const std::string& name) {
  TensorProto parts;
  Require(parts.ParseFromString(SweepProto(name)), "parse");
  TimeSerializeTo<TensorProto>(state, static_cast<int64_t>(parts.ByteSizeLong()),
                               [&](TensorProto& proto) { proto = parts; });
}

const bool kSweep = RegisterSweep(SweepParse, SweepSerialize, nullptr);

}  // namespace
}  // namespace workloads
