// Tensors, alone and in TensorFlow Serving's messages.

#include <memory>
#include <utility>
#include <vector>

#include "arrays.h"
#include "dtypes.h"
#include "errors.h"
#include "rows.h"
#include "tenwire/serving.h"
#include "tenwire/tensor_proto.h"
#include "threads.h"
#include "values.h"

namespace tenwire::python {
namespace {

nb::object SerializeTensor(nb::handle object) {
  const Value value = ToValue(object, Purpose::Alone());
  return Serialized(value.view, value.view.strings().size() * 16);
}

nb::object ParseToArray(std::string_view proto, const ParseOptions& options) {
  Tensor decoded;
  const TensorView view =
      Take(Released([&] { return ViewOrParseTensor(proto, decoded, options); }, proto.size()));
  if (decoded.view().byte_size() < kRealWork) return CopyToArray(view);
  auto tensor = std::make_unique<Tensor>(std::move(decoded));
  const nb::capsule owner(tensor.get(),
                          [](void* owned) noexcept { delete static_cast<Tensor*>(owned); });
  return ViewAsArray(tensor.release()->view(), owner);
}

nb::object ParseTensorBytes(nb::handle data, nb::handle dtype, nb::handle max_fill_bytes) {
  ParseOptions options;
  if (!dtype.is_none()) options.dtype = ToDType(dtype);
  if (!max_fill_bytes.is_none()) options.max_fill_bytes = ToCount(max_fill_bytes, "max_fill_bytes");
  return ParseToArray(InputBytes(data).view(), options);
}

nb::object SerializePredictRequest(std::string name, std::string signature,
                                   std::optional<int64_t> version, std::optional<std::string> label,
                                   nb::handle inputs, const std::vector<std::string>& outputs) {
  PredictRequest request({std::move(name), std::move(signature), version, std::move(label)});
  std::vector<Value> values;
  ForEachItem(inputs, [&](std::string_view key, nb::handle object) {
    values.push_back(At("input", key, [&] { return ToValue(object, Purpose::Alone()); }));
    request.SetInput(key, values.back().view);
  });
  for (const std::string& output : outputs) request.AddOutputFilter(output);
  return Serialized(request, 0);
}

nb::tuple ParsePredictResponse(nb::handle data) {
  const InputBytes input(data);
  const PredictResponse response = Take(PredictResponse::Parse(input.view()));
  nb::dict outputs;
  for (const PredictResponse::Output& output : response.outputs()) {
    outputs[nb::cast(output.name)] =
        At("output", output.name, [&] { return ParseToArray(output.proto, {}); });
  }
  const ModelSpec& model = response.model();
  return nb::make_tuple(
      nb::make_tuple(model.name, model.signature, model.version, model.version_label), outputs);
}

}  // namespace

void DefineTensors(nb::module_& module) {
  module.def("serialize_tensor", SerializeTensor, nb::arg("value").none(),
             nb::sig("def serialize_tensor(value: object) -> bytes"),
             R"(Return the TensorProto of a value, with the bytes of tf.io.serialize_tensor.

The value is a NumPy array with any strides and byte order, anything with the buffer protocol or
with DLPack on the CPU, or a scalar or nested lists. Python's integers become int32, or int64 if
they must, its floats float32, and text UTF-8.)");
  module.def(
      "parse_tensor", ParseTensorBytes, nb::arg("data").none(), nb::arg("dtype") = nb::none(),
      nb::kw_only(), nb::arg("max_fill_bytes") = nb::none(),
      nb::sig("def parse_tensor(data: Buffer, dtype: object = None, *, max_fill_bytes: int | "
              "None = None) -> numpy.ndarray"),
      R"(Return a new array with the tensor that the TensorProto in `data` holds.

Strings become bytes objects. If `dtype` is given, any other is a ValueError. A proto may spell out
fewer values than its shape holds; `max_fill_bytes` limits what is made up, by default to 1 GiB.)");
  module.def("serialize_predict_request", SerializePredictRequest, nb::arg("name"),
             nb::arg("signature"), nb::arg("version").none(), nb::arg("label").none(),
             nb::arg("inputs").none(), nb::arg("outputs"));
  module.def("parse_predict_response", ParsePredictResponse, nb::arg("data").none());
  module.def(
      "dtype_name", [](nb::handle dtype) { return DTypeName(ToDType(dtype)); },
      nb::arg("dtype").none());
}

}  // namespace tenwire::python
