// To and from the caller's own generated messages. The target is tenwire::protobuf.
//
// These are templates, so they work with classes from TensorFlow or from your own copy of its
// .proto files, and with whichever libprotobuf those use. Tenwire brings no generated code, which
// could clash with TensorFlow's in one process.

#ifndef TENWIRE_PROTOBUF_H_
#define TENWIRE_PROTOBUF_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenwire/encodable.h"
#include "tenwire/example_builder.h"
#include "tenwire/example_view.h"
#include "tenwire/sequence_example_builder.h"
#include "tenwire/sequence_example_view.h"
#include "tenwire/status_macros.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"

namespace tenwire {

template <typename Message>
concept GeneratedTensor = requires(Message message) { message.mutable_tensor_content(); };

template <typename Message>
concept GeneratedExample = requires(Message message) { message.mutable_features(); };

template <typename Message>
concept GeneratedSequenceExample = requires(Message message) { message.mutable_feature_lists(); };

namespace internal {

template <typename Message>
absl::Status ParseInto(const Encodable& source, Message& message) {
  TENWIRE_ASSIGN_OR_RETURN(const Buffer bytes, Serialize(source));
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return absl::OkStatus();
  return absl::InvalidArgumentError("the generated class does not have TensorFlow's fields");
}

template <typename Message>
absl::Status SerializeInto(const Message& message, std::string& bytes) {
  if (message.ByteSizeLong() <= kMaxMessageBytes && message.SerializeToString(&bytes)) {
    return absl::OkStatus();
  }
  return absl::OutOfRangeError("a message must be smaller than 2 GiB");
}

}  // namespace internal

// Each ToMessage replaces all that `message` held. A tensor gets what tf.io.serialize_tensor would
// write, and its elements are copied once.
template <GeneratedTensor Message>
absl::Status ToMessage(const TensorView& tensor, Message& message) {
  if (tensor.dtype() == DType::kString) return internal::ParseInto(tensor, message);
  TENWIRE_RETURN_IF_ERROR(tensor.EncodedSize().status());
  message.Clear();
  message.set_dtype(static_cast<decltype(message.dtype())>(tensor.dtype()));
  auto& shape = *message.mutable_tensor_shape();
  for (const int64_t size : tensor.shape()) shape.add_dim()->set_size(size);
  std::string& content = *message.mutable_tensor_content();
  if (const std::optional<std::string_view> elements = tensor.bytes();
      elements && tensor.dtype() != DType::kBool) {
    content.assign(*elements);
    return absl::OkStatus();
  }
  absl::Status status;
  content.resize_and_overwrite(tensor.byte_size(), [&](char* data, size_t /*capacity*/) {
    status = tensor.CopyBytesTo({data, tensor.byte_size()});
    return status.ok() ? tensor.byte_size() : 0;
  });
  return status;
}

template <GeneratedExample Message>
absl::Status ToMessage(const ExampleBuilder& example, Message& message) {
  return internal::ParseInto(example, message);
}

template <GeneratedSequenceExample Message>
absl::Status ToMessage(const SequenceExampleBuilder& example, Message& message) {
  return internal::ParseInto(example, message);
}

// A view of the message's tensor_content, without a copy. Fails with kFailedPrecondition if the
// elements are anywhere else, or need checking as bools do; ParseMessage reads those.
template <GeneratedTensor Message>
absl::StatusOr<TensorView> ViewMessage(const Message& message) {
  TENWIRE_ASSIGN_OR_RETURN(const DType dtype, DTypeFromNumber(static_cast<int>(message.dtype())));
  std::vector<int64_t> shape;
  for (const auto& dim : message.tensor_shape().dim()) shape.push_back(dim.size());
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t elements, CountElements(shape));
  const std::string_view content = elements == 0 ? std::string_view() : message.tensor_content();
  if (dtype == DType::kString || (elements != 0 && (content.empty() || dtype == DType::kBool))) {
    return absl::FailedPreconditionError("the elements have to be decoded; use ParseMessage");
  }
  return TensorView::OfBytes(dtype, content, shape);
}
template <GeneratedTensor Message>
void ViewMessage(const Message&& temporary) = delete;

// The tensor in any encoding, as tenwire::ParseTensor reads it.
template <GeneratedTensor Message>
absl::StatusOr<Tensor> ParseMessage(const Message& message, const ParseOptions& options = {}) {
  if (const absl::StatusOr<TensorView> view = ViewMessage(message); view.ok()) {
    TENWIRE_RETURN_IF_ERROR(view->CheckDType(options.dtype.value_or(view->dtype())));
    return Tensor::CopyOf(*view);
  }
  std::string bytes;
  TENWIRE_RETURN_IF_ERROR(internal::SerializeInto(message, bytes));
  return ParseTensor(bytes, options);
}

// These serialize the message into `storage`, and return a view of that.
template <GeneratedExample Message>
absl::StatusOr<ExampleView> ViewMessage(const Message& message, std::string& storage) {
  TENWIRE_RETURN_IF_ERROR(internal::SerializeInto(message, storage));
  return ExampleView::Parse(storage, {.check_record_type = false});
}

template <GeneratedSequenceExample Message>
absl::StatusOr<SequenceExampleView> ViewMessage(const Message& message, std::string& storage) {
  TENWIRE_RETURN_IF_ERROR(internal::SerializeInto(message, storage));
  return SequenceExampleView::Parse(storage, {.check_record_type = false});
}

}  // namespace tenwire

#endif  // TENWIRE_PROTOBUF_H_
