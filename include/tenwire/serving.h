// The messages of TensorFlow Serving's Predict call, for any gRPC client that takes raw bytes. The
// method is "/tensorflow.serving.PredictionService/Predict".

#ifndef TENWIRE_SERVING_H_
#define TENWIRE_SERVING_H_

#include <concepts>
#include <cstdint>
#include <forward_list>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/encodable.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"

namespace tenwire {

struct ModelSpec {
  std::string name;
  std::string signature = {};  // Empty for the default one.

  // At most one of these; with neither, the latest version.
  std::optional<int64_t> version = std::nullopt;
  std::optional<std::string> version_label = std::nullopt;
};

// A tensorflow.serving.PredictRequest, to pass to Serialize. Borrows the elements of its inputs.
class PredictRequest final : public Encodable {
 public:
  explicit PredictRequest(ModelSpec model) : model_(std::move(model)) {}

  // Adds or replaces an input.
  PredictRequest& SetInput(std::string_view name, const TensorView& value);

  // Asks for this output. If none is asked for, all are returned.
  PredictRequest& AddOutputFilter(std::string_view name);

  absl::StatusOr<uint64_t> EncodedSize() const override;

 private:
  uint64_t ModelSize() const;
  void EncodeTo(internal::Output& out) const override;

  ModelSpec model_;
  std::map<std::string, TensorView> inputs_;
  std::vector<std::string> output_filter_;
};

// A parsed tensorflow.serving.PredictResponse that points into its input, which must outlive it.
// Move-only.
class PredictResponse {
 public:
  struct Output {
    std::string_view name;
    std::string_view proto;  // A serialized tensor.
    size_t position = 0;     // Among the entries of the input.
  };

  static absl::StatusOr<PredictResponse> Parse(std::string_view response);
  template <std::same_as<std::string> Temporary>
  static void Parse(Temporary&& response) = delete;

  PredictResponse(PredictResponse&&) = default;
  PredictResponse& operator=(PredictResponse&&) = default;

  // The model that answered.
  const ModelSpec& model() const { return model_; }

  // In ascending byte order of their names.
  absl::Span<const Output> outputs() const { return outputs_; }

  // One output, through tenwire::ParseTensor. An unknown name is kNotFound.
  absl::StatusOr<Tensor> ParseTensor(std::string_view name, const ParseOptions& options = {}) const;

 private:
  PredictResponse() = default;

  ModelSpec model_;
  std::vector<Output> outputs_;
  std::forward_list<std::string> joined_;  // Tensors that came in several pieces.
};

}  // namespace tenwire

#endif  // TENWIRE_SERVING_H_
