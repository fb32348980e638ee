// Random tables and odd encodings, with libprotobuf to decode and encode the messages.

#include <algorithm>
#include <string>
#include <vector>

#include "example/batches.h"
#include "oracle/checks.h"
#include "support/random.h"

namespace tenwire::test {
namespace {

FeatureSpec RandomSpec(Random& random, std::string key, bool in_steps) {
  const DType dtype = kListTypes[random.Below(3)];
  const auto length =
      static_cast<int64_t>(random.OneIn(2) ? 1 : random.Below(random.OneIn(4) ? 99 : 4));
  FeatureSpec spec = random.OneIn(2)
                         ? FeatureSpec::Variable(std::move(key), dtype)
                         : FeatureSpec::Fixed(std::move(key), dtype, {length}).Optional();
  spec.in_steps = in_steps;
  return spec;
}

void Fill(Random& random, const FeatureSpec& spec, oracle::Feature& feature) {
  const size_t count =
      spec.shape ? static_cast<size_t>(spec.shape->at(0)) : random.Below(random.OneIn(9) ? 300 : 4);
  if (spec.dtype == DType::kString) feature.mutable_bytes_list();
  if (spec.dtype == DType::kFloat) feature.mutable_float_list();
  if (spec.dtype == DType::kInt64) feature.mutable_int64_list();
  for (size_t i = 0; i < count; ++i) {
    const auto number = static_cast<int64_t>(random.AnyWidth());
    if (spec.dtype == DType::kString)
      feature.mutable_bytes_list()->add_value(random.Bytes(random.Below(40)));
    if (spec.dtype == DType::kFloat)
      feature.mutable_float_list()->add_value(static_cast<float>(number));
    if (spec.dtype == DType::kInt64) feature.mutable_int64_list()->add_value(number);
  }
}

oracle::SequenceExample RandomRow(Random& random, const Schema& schema) {
  oracle::SequenceExample row;
  if (schema.record_type() == RecordType::kExample) {
    row.mutable_context();
  } else {
    row.mutable_feature_lists();
  }
  for (const FeatureSpec& spec : schema.features()) {
    if (random.OneIn(5)) continue;
    if (spec.in_steps) {
      auto& list = (*row.mutable_feature_lists()->mutable_feature_list())[spec.key];
      for (size_t left = random.Below(4); left > 0; --left) Fill(random, spec, *list.add_feature());
    } else {
      Fill(random, spec, (*row.mutable_context()->mutable_feature())[spec.key]);
    }
  }
  return row;
}

TEST(BatchDifferential, DecodesAndEncodesTablesAsLibprotobufDoes) {
  Random random(5);
  for (int round = 0; round < 150; ++round) {
    std::vector<FeatureSpec> specs;
    for (size_t i = 1 + random.Below(12); i > 0; --i) {
      const std::string padding(random.Below(random.OneIn(5) ? 140 : 20), 'k');
      specs.push_back(RandomSpec(random, padding + std::to_string(i) + padding.substr(0, 9),
                                 round % 2 == 0 && random.OneIn(3)));
    }
    const Schema schema = Ok(Schema::Create(specs, {.complete = random.OneIn(2)}));
    std::vector<oracle::SequenceExample> rows(1 + random.Below(150));
    std::vector<std::string> unordered;
    std::vector<std::string> ordered;
    for (oracle::SequenceExample& row : rows) {
      row = RandomRow(random, schema);
      unordered.push_back(row.SerializeAsString());
      ordered.push_back(Deterministic(row));
    }
    const Batch batch = Ok(Decode(schema, unordered));
    BatchDecoder decoder(schema);
    const Batch view =
        Ok(decoder.View(std::vector<std::string_view>(ordered.begin(), ordered.end())));
    ASSERT_TRUE(Ok(Encode(view.columns())) == ordered) << round;
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t i = 0; i < specs.size(); ++i) {
        ASSERT_EQ(Text(batch.columns()[i], row), Expected(specs[i], rows[row])) << round;
      }
    }
    ASSERT_TRUE(Ok(Encode(batch.columns())) == ordered) << round;
    ASSERT_TRUE(Ok(Encode(batch.columns(), schema)) == ordered) << round;
  }
}

TEST(BatchDifferential, DecodesOddEncodingsAsLibprotobufDoes) {
  Random random(6);
  int values = 0;
  for (int round = 0; round < 40'000 && !HasFailure(); ++round) {
    std::string input = random.OddMessage(*oracle::SequenceExample::descriptor());
    if (random.OneIn(4)) random.Damage(input);
    values += CheckOddRecord(input, RandomSpec(random, random.OneIn(4) ? "a" : "", random.OneIn(2)))
                  ? 1
                  : 0;
  }
  EXPECT_GT(values, 1000);
}

TEST(BatchDifferential, DecodesTheCorpusAsLibprotobufDoes) {
  int values = 0;
  for (const CorpusCase& row : CorpusCase::LoadAll("examples")) {
    for (const DType dtype : kListTypes) {
      for (const FeatureSpec& spec :
           {FeatureSpec::Variable("a", dtype), FeatureSpec::Fixed("a", dtype, {1}).Optional()}) {
        values += CheckOddRecord(row.Bytes("input"), spec) ? 1 : 0;
        values += CheckOddRecord(row.Bytes("input"), spec.InSteps()) ? 1 : 0;
      }
    }
  }
  EXPECT_GT(values, 100);
}

TEST(BatchDifferential, RefusesEveryDamageToAScalarThatLibprotobufRefuses) {
  for (const int64_t value : {int64_t{5}, int64_t{1} << 55, int64_t{1} << 62, int64_t{-1}}) {
    const std::string intact = Record(ExampleBuilder().AddInt64("a", value));
    const FeatureSpec spec = FeatureSpec::Fixed("a", DType::kInt64, {1});
    for (size_t bit = 0; bit < 8 * intact.size(); ++bit) {
      std::string input = intact;
      input[bit / 8] = static_cast<char>(input[bit / 8] ^ (1 << (bit % 8)));
      CheckOddRecord(input, spec.Optional());
      oracle::Example parsed;
      if (!ParseQuietly(input, parsed)) {
        EXPECT_FALSE(Decode(Ok(Schema::Create({spec})), {input}).ok()) << Hex(input);
      }
    }
  }
}

}  // namespace
}  // namespace tenwire::test
