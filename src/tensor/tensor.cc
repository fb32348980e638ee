#include "tenwire/tensor.h"

#include <memory>

#include "base/text.h"
#include "tensor/access.h"
#include "tensor/dtype_table.h"

namespace tenwire {

using internal::TensorAccess;

absl::StatusOr<absl::Span<char>> TensorAccess::AllocateStorage(Tensor& tensor,
                                                               uint64_t body_bytes) {
  TensorView& view = tensor.view_;
  const bool strings = view.dtype_ == DType::kString;
  const size_t element_size = strings ? sizeof(std::string_view) : InfoOf(view.dtype_).size;
  int64_t size = 0;
  if (__builtin_mul_overflow(view.num_elements_, element_size, &size) ||
      __builtin_add_overflow(size, body_bytes, &size)) {
    return absl::ResourceExhaustedError(Cat("out of memory for ", view.Describe()));
  }
  TENWIRE_ASSIGN_OR_RETURN(tensor.storage_, Buffer::Allocate(static_cast<uint64_t>(size)));
  if (strings) {
    view.strings_ = absl::Span<const std::string_view>(
        reinterpret_cast<const std::string_view*>(tensor.storage_.data()), view.num_elements_);
  } else {
    view.data_ = tensor.storage_.view();
  }
  return tensor.storage_.span();
}

absl::StatusOr<Tensor> Tensor::Allocate(DType dtype, Shape shape) {
  if (dtype == DType::kString) {
    return absl::InvalidArgumentError("a string tensor cannot be filled in; use Tensor::CopyOf");
  }
  Tensor tensor;
  TENWIRE_RETURN_IF_ERROR(TensorAccess::Init(tensor.view_, dtype, shape));
  TENWIRE_RETURN_IF_ERROR(TensorAccess::AllocateStorage(tensor, 0).status());
  return tensor;
}

absl::StatusOr<Tensor> Tensor::CopyOf(const TensorView& view) {
  if (view.dtype() != DType::kString) {
    TENWIRE_ASSIGN_OR_RETURN(Tensor tensor, Allocate(view.dtype(), view.shape()));
    TENWIRE_RETURN_IF_ERROR(view.CopyBytesTo(tensor.mutable_bytes()));
    return tensor;
  }
  const StringList& strings = view.strings();
  uint64_t body_bytes = 0;
  for (size_t i = 0; i < strings.size(); ++i) body_bytes += strings[i].size();
  Tensor tensor;
  TENWIRE_RETURN_IF_ERROR(TensorAccess::Init(tensor.view_, DType::kString, view.shape()));
  TENWIRE_ASSIGN_OR_RETURN(const absl::Span<char> storage,
                           TensorAccess::AllocateStorage(tensor, body_bytes));
  auto* elements = reinterpret_cast<std::string_view*>(storage.data());
  char* body = storage.end() - body_bytes;
  for (size_t i = 0; i < strings.size(); ++i) {
    TENWIRE_RETURN_IF_ERROR(strings[i].CopyTo(body));
    std::construct_at(elements + i, body, strings[i].size());
    body += strings[i].size();
  }
  return tensor;
}

}  // namespace tenwire
