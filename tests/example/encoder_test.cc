#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "example/batches.h"
#include "oracle/messages.pb.h"
#include "support/random.h"
#include "tenwire/value_mapping.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;
using Spec = FeatureSpec;
using Ints = std::vector<int64_t>;
using Doubles = std::vector<double>;

std::string TextOf(const std::string& record) { return Text(Ok(ExampleView::Parse(record))); }

// What libprotobuf writes for an Example with one tensor "x" of these raw elements.
std::string TensorExample(DType dtype, const Ints& shape, const std::string& content) {
  oracle::TensorProto tensor;
  tensor.set_dtype(static_cast<int>(dtype));
  tensor.mutable_tensor_shape();
  for (const int64_t size : shape) tensor.mutable_tensor_shape()->add_dim()->set_size(size);
  tensor.set_tensor_content(content);
  oracle::Example example;
  (*example.mutable_features()->mutable_feature())["x"].mutable_bytes_list()->add_value(
      tensor.SerializeAsString());
  return Deterministic(example);
}

TEST(ValueMapping, IsTheSameForAValueAndForAColumn) {
  const std::vector<std::pair<DType, std::string>> scalars = {
      {DType::kBool, "int64(1)"},          {DType::kInt8, "int64(1)"},
      {DType::kUInt8, "int64(1)"},         {DType::kInt16, "int64(257)"},
      {DType::kUInt16, "int64(257)"},      {DType::kInt32, "int64(16843009)"},
      {DType::kUInt32, "int64(16843009)"}, {DType::kInt64, "int64(72340172838076673)"},
      {DType::kFloat, "float(01010101)"}};
  for (int number = 1; number <= 33; ++number) {
    const DType dtype = DTypeFromNumber(number).value_or(DType::kString);
    if (dtype == DType::kString) continue;
    const auto list = std::ranges::find(scalars, dtype, &std::pair<DType, std::string>::first);
    const std::string element(ElementSize(dtype), '\1');
    for (const Ints& shape : {Ints{}, Ints{1}, Ints{1, 1}}) {
      const TensorView value = Ok(TensorView::OfBytes(dtype, element, shape));
      SCOPED_TRACE(value.Describe());
      const std::string record = Record(ExampleBuilder().AddValue("x", value));
      if (list != scalars.end() && shape.size() < (dtype == DType::kUInt8 ? 1 : 2)) {
        EXPECT_EQ(TextOf(record), "{x78=" + list->second + "}");
      } else {
        EXPECT_EQ(Hex(record), Hex(TensorExample(dtype, shape, element)));
      }
      const Column column = {.key = "x", .values = Ok(value.Reshaped(Ints(shape.size() + 1, 1)))};
      EXPECT_THAT(Ok(Encode({column})), ElementsAre(record));
    }
  }
}

TEST(ValueMapping, ConvertsOnlyWhatASchemaNames) {
  const Schema schema = Ok(Schema::Create(
      {Spec::Fixed("f", DType::kFloat).Optional(), Spec::Variable("i", DType::kInt64)}));
  const auto stored = [&](const char* key, const TensorView& values) {
    const auto records = Encode({{.key = key, .values = values}}, schema);
    return records.ok() ? TextOf(records->back()) : std::string(records.status().message());
  };
  const auto halves = [](DType dtype, const std::vector<uint16_t>& bits) {
    return Ok(TensorView::OfBytes(dtype, Bytes(bits.data(), 2), {1}));
  };
  EXPECT_EQ(stored("f", View(Doubles{0.1})), "{x66=float(3dcccccd)}");
  EXPECT_EQ(stored("f", View(Doubles{-INFINITY})), "{x66=float(ff800000)}");
  EXPECT_EQ(stored("f", View(Ints{-2})), "{x66=float(c0000000)}");
  EXPECT_EQ(stored("f", halves(DType::kHalf, {0x8001})), "{x66=float(b3800000)}");
  EXPECT_EQ(stored("f", halves(DType::kHalf, {0x7c00})), "{x66=float(7f800000)}");
  EXPECT_EQ(stored("f", halves(DType::kBFloat16, {0x3f81})), "{x66=float(3f810000)}");
  EXPECT_EQ(stored("i", View(std::vector<uint8_t>{1, 2, 3, 255}, {1, 2, 2})),
            "{x69=int64(1,2,3,255)}");
  EXPECT_EQ(stored("i", View(std::vector<int8_t>{-3})), "{x69=int64(-3)}");
  EXPECT_EQ(stored("i", View(Doubles{1})),
            "feature \"i\": expected values for a list of int64, but found float64");
  EXPECT_EQ(stored("i", View(std::vector<uint64_t>{1, uint64_t{1} << 63})),
            "row 1: feature \"i\": 9223372036854775808 is out of the range of int64");
  Doubles late(100'000);
  late[99'998] = 1e39;
  EXPECT_EQ(stored("f", View(late)),
            "row 99998: feature \"f\": 1e+39 is out of the range of float32");
}

TEST(BatchEncoder, KeepsOneTypeForAKey) {
  BatchEncoder encoder;
  EXPECT_TRUE(Encode(encoder, {{.key = "a", .values = View(Ints{1})}}).ok());
  EXPECT_TRUE(Encode(encoder, {{.key = "a", .values = View(std::vector<int16_t>{1})}}).ok());
  EXPECT_TRUE(Fails(Encode(encoder, {{.key = "a", .values = View(Doubles{1})}}),
                    Code::kInvalidArgument,
                    "\"a\": expected lists of int64 as before, but found tensors of float64"));
}

TEST(BatchEncoder, RefusesColumnsThatDoNotFit) {
  const Ints four = {1, 2, 3, 4};
  const Ints ragged = {0, 2, 3};
  const std::vector<uint8_t> second_is_null = {0b01};
  const Column pairs = {.key = "p", .values = View(four, {2, 2})};
  const auto refuses = [](const std::vector<Column>& columns, const std::vector<Spec>& specs,
                          const char* cause) {
    return Fails(Encode(columns, Ok(Schema::Create(specs, {.complete = !specs.empty()}))),
                 Code::kInvalidArgument, cause);
  };
  const Spec pair = Spec::Fixed("p", DType::kInt64, {2});
  EXPECT_TRUE(refuses({}, {}, "needs a column"));
  EXPECT_TRUE(refuses({pairs, pairs}, {}, "two columns"));
  EXPECT_TRUE(refuses({pairs, {.key = "q", .values = View(four)}}, {}, "2 rows like \"p\""));
  EXPECT_TRUE(refuses({{.key = "p", .values = View(Ints{1}, {})}}, {}, "scalar"));
  EXPECT_TRUE(refuses({{.key = "p", .values = pairs.values, .offsets = ragged}}, {}, "at most 2"));
  EXPECT_TRUE(refuses({{.key = "p", .values = View(four), .offsets = ragged}}, {pair},
                      "\"p\": row 1: expected int64 [2], but found int64 [1]"));
  EXPECT_TRUE(refuses({{.key = "p", .values = pairs.values, .validity = second_is_null}}, {pair},
                      "row 1: expected int64 [2], but found null"));
  EXPECT_TRUE(refuses({pairs}, {pair, Spec::Fixed("q", DType::kFloat)}, "no column"));
  EXPECT_TRUE(refuses({pairs}, {Spec::Variable("q", DType::kFloat)}, "the schema lacks it"));
  EXPECT_TRUE(refuses({pairs}, {Spec::Tensor("p", DType::kInt32)}, "but found int64"));
  EXPECT_TRUE(refuses({pairs}, {pair.InSteps()}, "expected steps"));
  EXPECT_TRUE(refuses({{.key = "p", .values = View(four, {1, 4, 1})}},
                      {Spec::Fixed("p", DType::kInt64, {2, 2})}, "found int64 [4, 1]"));
  const FailingProvider absent;
  const Ints sizes = {0, 1, int64_t{1} << 31};
  const TensorView huge =
      Ok(TensorView::OfStrings(Ok(StringList::Packed(sizes, Bytes(absent, size_t{1} << 31))), {2}));
  EXPECT_TRUE(Fails(Encode({{.key = "h", .values = huge}}), Code::kOutOfRange, "row 1: "));
}

TEST(BatchEncoder, TakesValuesHoweverTheyAreStored) {
  Random random(4);
  for (const int64_t width : {1, 3, 200, 40'000}) {
    const int64_t rows = width > 200 ? 3 : 5000 / width;
    const std::string bytes = random.Bytes(static_cast<size_t>(rows * width * 4));
    const StringProvider provider(bytes, 4);
    for (const DType dtype : {DType::kInt32, DType::kFloat, DType::kQInt32}) {
      for (const TensorView& values :
           {Ok(TensorView::OfBytes(dtype, provider.bytes(), {rows, width})),
            Ok(TensorView::OfBytes(dtype, bytes, {rows, width}, std::endian::big)),
            Ok(TensorView::OfStrided(dtype, bytes.data(), {rows, width}, {4, 4 * rows}))}) {
        const Tensor plain = Ok(Tensor::CopyOf(values));
        const std::vector<std::string> records = Ok(Encode({{.key = "x", .values = values}}));
        ASSERT_EQ(records.size(), rows);
        for (int64_t row = 0; row < rows; ++row) {
          ASSERT_TRUE(records[static_cast<size_t>(row)] ==
                      Record(ExampleBuilder().AddValue("x", Ok(plain.view().Row(row)))));
        }
      }
    }
  }
}

TEST(BatchEncoder, StoresRaggedSlicesAsTensors) {
  const std::string bytes = "abcdef";
  const Column column = {
      .key = "x", .values = Ok(TensorView::OfBytes(DType::kUInt8, bytes, {3, 2})), .offsets = {}};
  const Ints offsets = {1, 3, 3};
  Column ragged = column;
  ragged.offsets = offsets;
  EXPECT_THAT(Ok(Encode({ragged})), ElementsAre(TensorExample(DType::kUInt8, {2, 2}, "cdef"),
                                                TensorExample(DType::kUInt8, {0, 2}, "")));
}

TEST(BatchEncoder, GivesEmptyListsTheRankOfTheirKey) {
  const std::vector<float> box = {1, 2};
  const std::vector<float> none;
  const Ints offsets = {0, 0};
  BatchEncoder encoder;
  Ok(Encode(encoder, {{.key = "x", .values = View(box, {1, 1, 2})}}));
  for (const Column& column : {Column{.key = "x", .values = View(none, {1, 0})},
                               Column{.key = "x", .values = View(none), .offsets = offsets}}) {
    oracle::Example example;
    ASSERT_TRUE(example.ParseFromString(Ok(Encode(encoder, {column})).at(0)));
    EXPECT_EQ(example.features().feature().at("x").bytes_list().value(0),
              Unhex("0801 1206 1200 12020802"));  // float32 [0, 2].
  }
}

}  // namespace
}  // namespace tenwire::test
