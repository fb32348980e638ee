#include "support/corpus.h"

#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "support/status.h"
#include "support/streams.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::test {
namespace {

DType DTypeIn(const CorpusCase& row) {
  const std::map<std::string, std::string> renamed = {
      {"FLOAT", "float32"}, {"DOUBLE", "float64"}, {"HALF", "float16"}};
  const std::string name = row.Text("dtype").substr(3);
  return Ok(DTypeFromName(renamed.contains(name) ? renamed.at(name) : name));
}

std::vector<int64_t> ShapeIn(const CorpusCase& row) {
  std::vector<int64_t> shape;
  if (row.Text("shape") == "-") return shape;
  for (const absl::string_view size : absl::StrSplit(row.Text("shape"), ',')) {
    shape.push_back(std::stoll(std::string(size)));
  }
  return shape;
}

std::vector<std::string_view> SplitStrings(std::string_view input) {
  std::vector<std::string_view> strings;
  while (!input.empty()) {
    uint32_t size = 0;
    std::memcpy(&size, input.data(), 4);
    strings.push_back(input.substr(4, size));
    input.remove_prefix(4 + size);
  }
  return strings;
}

void CheckStrings(const CorpusCase& row) {
  const std::string input = row.Bytes("input");
  const std::string expected = row.Bytes("expected");
  const std::vector<std::string_view> strings = SplitStrings(input);
  const TensorView tensor = Ok(TensorView::OfStrings(strings, ShapeIn(row)));
  EXPECT_TRUE(SerializeAllWays(tensor) == expected);

  const auto header = Ok(EncodeStringsHeader(tensor));
  std::string pieces(header.begin(), header.end());
  for (const std::string_view string : strings) {
    const auto prefix = EncodeStringPrefix(static_cast<uint32_t>(string.size()));
    pieces.append(prefix.begin(), prefix.end()).append(string);
  }
  EXPECT_TRUE(pieces == expected);

  const Tensor parsed = Ok(ParseTensor(expected));
  EXPECT_EQ(parsed.shape(), ShapeIn(row));
  EXPECT_TRUE(parsed.strings() == strings);
}

void CheckNumbers(const CorpusCase& row) {
  const std::string input = row.Bytes("input");
  const std::string expected = row.Bytes("expected");
  const TensorView tensor = Ok(TensorView::OfBytes(DTypeIn(row), input, ShapeIn(row)));
  EXPECT_TRUE(SerializeAllWays(tensor) == expected);

  const EncodedTensor pieces = Ok(EncodeTensor(tensor));
  EXPECT_EQ(static_cast<const void*>(pieces.payload.view().data()), input.data());
  EXPECT_TRUE(
      std::string(pieces.header.begin(), pieces.header.end()).append(pieces.payload.view()) ==
      expected);

  const std::string shifted = "#" + expected;
  for (const std::string_view proto :
       {std::string_view(expected), std::string_view(shifted).substr(1)}) {
    const TensorView view = Ok(ViewTensor(proto));
    const Tensor owned = Ok(ParseTensor(proto));
    for (const TensorView& parsed : {view, owned.view()}) {
      EXPECT_EQ(parsed.dtype(), DTypeIn(row));
      EXPECT_EQ(parsed.shape(), ShapeIn(row));
      EXPECT_TRUE(parsed.bytes() == input);
    }
  }
}

TEST(TensorCorpus, IsWrittenAndReadAsByTensorFlow) {
  const std::vector<CorpusCase> cases = CorpusCase::LoadAll("tensors");
  ASSERT_EQ(cases.size(), 604);
  for (const CorpusCase& row : cases) {
    SCOPED_TRACE(row.Text("name"));
    (DTypeIn(row) == DType::kString ? CheckStrings : CheckNumbers)(row);
  }
}

TEST(ParseCorpus, GetsTensorFlowsVerdictAndValue) {
  const std::vector<CorpusCase> cases = CorpusCase::LoadAll("parse");
  ASSERT_EQ(cases.size(), 529);
  for (const CorpusCase& row : cases) {
    SCOPED_TRACE(row.Text("name"));
    const std::string input = row.Bytes("input");
    const absl::StatusOr<Tensor> tensor = ParseTensor(input, {.dtype = DTypeIn(row)});
    const absl::StatusOr<TensorView> view = ViewTensor(input, {.dtype = DTypeIn(row)});
    if (row.Text("verdict") == "error") {
      EXPECT_EQ(tensor.status().code(), Code::kInvalidArgument);
      EXPECT_FALSE(view.ok());
      continue;
    }
    ASSERT_EQ(tensor.status(), absl::OkStatus());
    EXPECT_EQ(Hex(SerializeAllWays(*tensor)), row.Text("canonical"));
    if (!absl::IsFailedPrecondition(view.status())) {
      EXPECT_EQ(Hex(SerializeAllWays(Ok(view))), row.Text("canonical"));
    }
  }
}

}  // namespace
}  // namespace tenwire::test
