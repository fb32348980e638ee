#include "tenwire/serving.h"

#include <string>
#include <vector>

#include "example/batches.h"
#include "oracle/checks.h"
#include "support/random.h"
#include "tenwire/protobuf.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

TEST(Serving, WritesARequestAsLibprotobufDoes) {
  const std::vector<float> floats = {1, 2};
  for (const ModelSpec& model : {ModelSpec{""}, ModelSpec{"m", "sig", 0}, ModelSpec{"m", "", 300},
                                 ModelSpec{"m", "s", {}, ""}}) {
    oracle::PredictRequest expected;
    oracle::ModelSpec& spec = *expected.mutable_model_spec();
    spec.set_name(model.name);
    spec.set_signature_name(model.signature);
    if (model.version) spec.mutable_version()->set_value(*model.version);
    if (model.version_label) spec.set_version_label(*model.version_label);
    PredictRequest request(model);
    for (const std::string name : {"z", "", "a"}) {
      oracle::TensorProto& input = (*expected.mutable_inputs())[name];
      input.set_dtype(1);
      input.mutable_tensor_shape()->add_dim()->set_size(2);
      input.set_tensor_content(floats.data(), 8);
      expected.add_output_filter(name);
      request.SetInput(name, TensorView()).SetInput(name, View(floats)).AddOutputFilter(name);
    }
    EXPECT_EQ(Hex(SerializeAllWays(request)), Hex(Deterministic(expected)));
  }
  EXPECT_TRUE(
      Fails(Serialize(PredictRequest({"m", "", 1, "l"})), Code::kInvalidArgument, "not both"));
  EXPECT_TRUE(Fails(Serialize(PredictRequest({"\xff"})), Code::kInvalidArgument, "not UTF-8"));
}

TEST(Serving, ParsesOddResponsesAsLibprotobufDoes) {
  Random random(7);
  size_t outputs = 0;
  for (int round = 0; round < 10'000 && !HasFailure(); ++round) {
    std::string input = random.OddMessage(*oracle::PredictResponse::descriptor());
    if (random.OneIn(3)) random.Damage(input);
    outputs += CheckResponse(input);
  }
  EXPECT_GT(outputs, 1000);
}

TEST(Serving, DecodesOutputsByName) {
  const std::string bytes = Unhex("0a0c 0a0179 1207 0803 1200 3a0105  0a03 0a017a");
  const PredictResponse response = Ok(PredictResponse::Parse(bytes));
  const Tensor tensor = Ok(response.ParseTensor("y"));
  EXPECT_THAT(Ok(tensor.AsSpan<int32_t>()), ElementsAre(5));
  EXPECT_TRUE(Fails(response.ParseTensor("x"), Code::kNotFound, "output \"x\""));
  EXPECT_TRUE(Fails(response.ParseTensor("z"), Code::kInvalidArgument, "output \"z\": "));
}

TEST(Interop, ConvertsEveryTensorOfTheCorpus) {
  oracle::TensorProto message;
  for (const CorpusCase& row : CorpusCase::LoadAll("parse")) {
    SCOPED_TRACE(row.Text("name"));
    if (!ParseQuietly(row.Bytes("input"), message)) continue;
    const absl::StatusOr<Tensor> tensor = ParseMessage(message);
    ASSERT_EQ(tensor.ok(), ParseTensor(row.Bytes("input")).ok());
    if (!tensor.ok() || row.Text("verdict") != "ok") continue;
    Ok(ToMessage(*tensor, message));
    EXPECT_EQ(Hex(message.SerializeAsString()), row.Text("canonical"));
  }
}

TEST(Interop, ViewsContentWithoutACopy) {
  const std::vector<int32_t> values = {1, 2, 3, 4};
  oracle::TensorProto message;
  Ok(ToMessage(Ok(TensorView::OfStrided(DType::kInt32, values.data(), {2, 2}, {4, 8})), message));
  const TensorView view = Ok(ViewMessage(message));
  EXPECT_EQ(view.bytes()->data(), message.tensor_content().data());
  const Tensor aligned = Ok(Tensor::CopyOf(view));  // A short string need not be.
  EXPECT_THAT(Ok(aligned.view().AsSpan<int32_t>()), ElementsAre(1, 3, 2, 4));
  EXPECT_TRUE(
      Fails(ParseMessage(message, {.dtype = DType::kFloat}), Code::kInvalidArgument, "int32"));
  message.clear_tensor_content();
  EXPECT_TRUE(Fails(ViewMessage(message), Code::kFailedPrecondition, "ParseMessage"));
}

TEST(Interop, ConvertsExamples) {
  SequenceExampleBuilder builder;
  builder.context().AddInt64("a", 1);
  builder.steps().AddBytes("b", "x");
  oracle::Example example;
  oracle::SequenceExample sequence;
  Ok(ToMessage(builder.context(), example));
  Ok(ToMessage(builder, sequence));
  EXPECT_EQ(example.features().feature().at("a").int64_list().value(0), 1);
  EXPECT_EQ(sequence.feature_lists().feature_list().at("b").feature(0).bytes_list().value(0), "x");
  std::string storage;
  EXPECT_EQ(Text(Ok(ViewMessage(example, storage))), "{x61=int64(1)}");
  EXPECT_EQ(Text(Ok(ViewMessage(sequence, storage))), "{x61=int64(1)}{x62=[bytes(x78)]}");
}

}  // namespace
}  // namespace tenwire::test
