// Random input, with libprotobuf to decode and encode the messages.

#include <deque>
#include <string>
#include <vector>

#include "example/rebuild.h"
#include "oracle/checks.h"
#include "support/corpus.h"
#include "support/random.h"
#include "support/status.h"

namespace tenwire::test {
namespace {

TEST(ExampleDifferential, ParsesOddEncodingsAsLibprotobufDoes) {
  Random random(1);
  ExampleView view;
  size_t features = 0;
  for (int round = 0; round < 40'000 && !HasFailure(); ++round) {
    std::string input = random.OddMessage(*oracle::Example::descriptor());
    if (random.OneIn(3)) random.Damage(input);
    features += CheckExample(input, view);
  }
  EXPECT_GT(features, 10'000);
}

// Adds the same random features to a builder and to a generated message.
class Twins {
 public:
  Twins(Random& random, ExampleBuilder& builder) : random_(random), builder_(builder) {
    expected_.mutable_features();
  }

  void Add(const std::string& key) {
    auto& features = *expected_.mutable_features()->mutable_feature();
    if (features.contains(key)) return;
    const size_t count = random_.Below(random_.OneIn(30) ? 100'000 : 20);
    const size_t kind = random_.Below(4);
    if (kind == 0) AddInts(key, count, *features[key].mutable_int64_list());
    if (kind == 1) AddFloats(key, count, *features[key].mutable_float_list());
    if (kind == 2) AddStrings(key, count, *features[key].mutable_bytes_list());
    if (kind == 3) AddTensors(key, count, *features[key].mutable_bytes_list());
  }

  std::string Expected() const { return Deterministic(expected_); }

 private:
  Bytes InMemoryOrProvided(const void* data, size_t count, size_t unit) {
    if (random_.OneIn(2) || count == 0) return {data, count * unit};
    return providers_.emplace_back(std::string(static_cast<const char*>(data), count * unit), unit)
        .bytes();
  }

  void AddInts(const std::string& key, size_t count, oracle::Int64List& list) {
    for (size_t i = 0; i < count; ++i) list.add_value(static_cast<int64_t>(random_.AnyWidth()));
    if (count == 1) {
      builder_.AddInt64(key, list.value(0));
    } else {
      builder_.AddRawInt64s(key, InMemoryOrProvided(list.value().data(), count, 8));
    }
  }

  void AddFloats(const std::string& key, size_t count, oracle::FloatList& list) {
    for (size_t i = 0; i < count; ++i) list.add_value(static_cast<float>(random_.AnyWidth()));
    if (count == 1) {
      builder_.AddFloat(key, list.value(0));
    } else {
      builder_.AddRawFloats(key, InMemoryOrProvided(list.value().data(), count, 4));
    }
  }

  void AddStrings(const std::string& key, size_t count, oracle::BytesList& list) {
    if (random_.OneIn(2)) {
      list.add_value(random_.Bytes(10 * count));
      builder_.AddBytes(key, InMemoryOrProvided(list.value(0).data(), 10 * count, 1));
      return;
    }
    for (size_t i = 0; i < count; ++i) list.add_value(random_.Bytes(random_.Below(20)));
    builder_.AddBytesList(key, strings_.emplace_back(list.value().begin(), list.value().end()));
  }

  void AddTensors(const std::string& key, size_t count, oracle::BytesList& list) {
    std::vector<TensorView> views;
    for (size_t left = random_.Below(3); left > 0; --left) {
      oracle::TensorProto& proto = tensors_.emplace_back();
      proto.set_dtype(2);
      proto.mutable_tensor_shape()->add_dim()->set_size(static_cast<int64_t>(count));
      proto.set_tensor_content(random_.Bytes(8 * count));
      list.add_value(proto.SerializeAsString());
      views.push_back(Ok(TensorView::OfBytes(
          DType::kDouble, InMemoryOrProvided(proto.tensor_content().data(), count, 8),
          {static_cast<int64_t>(count)})));
    }
    builder_.AddTensors(key, views);
  }

  Random& random_;
  ExampleBuilder& builder_;
  oracle::Example expected_;
  std::deque<StringProvider> providers_;
  std::deque<std::vector<std::string>> strings_;
  std::deque<oracle::TensorProto> tensors_;
};

TEST(ExampleDifferential, WritesWhatLibprotobufWrites) {
  const std::vector<std::string> pieces = {"a", "b", "ab", "\xc3\xa9", std::string(126, 'k')};
  Random random(2);
  ExampleBuilder builder;
  for (int round = 0; round < 600; ++round) {
    builder.Clear();
    Twins twins(random, builder);
    for (size_t left = random.Below(6); left > 0; --left) {
      std::string key;
      for (size_t parts = random.Below(3); parts > 0; --parts)
        key += pieces[random.Below(pieces.size())];
      twins.Add(key);
    }
    ASSERT_TRUE(SerializeAllWays(builder) == twins.Expected()) << "round " << round;
  }
}

}  // namespace
}  // namespace tenwire::test
