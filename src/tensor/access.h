// What the codec may do to tensors and users may not.

#ifndef TENWIRE_SRC_TENSOR_ACCESS_H_
#define TENWIRE_SRC_TENSOR_ACCESS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/tensor.h"

namespace tenwire::internal {

// For absl::StatusOr. Old releases of Abseil take only their own tag, which new ones deprecate.
#if defined(ABSL_LTS_RELEASE_VERSION) && ABSL_LTS_RELEASE_VERSION < 20250512
inline constexpr absl::in_place_t kInPlace{};
#else
inline constexpr std::in_place_t kInPlace{};
#endif

// CountElements without the message. Like TensorFlow it multiplies from the left, so a zero excuses
// only the dimensions after it.
inline std::optional<uint64_t> TryCountElements(Shape shape) {
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(count, size, &count)) return std::nullopt;
  }
  if (shape.size() > kMaxRank) return std::nullopt;
  return count;
}

// Such as "[2, 3]".
std::string DescribeShape(Shape shape);

struct TensorAccess {
  static absl::Status Init(TensorView& view, DType dtype, Shape shape) {
    return view.Init(dtype, shape, std::endian::little);
  }

  // For filling in a view while parsing; the caller makes the parts agree.
  static auto& shape(TensorView& view) { return view.shape_; }
  static void SetType(TensorView& view, DType dtype, uint64_t num_elements) {
    view.dtype_ = dtype;
    view.num_elements_ = num_elements;
  }
  static void SetBytes(TensorView& view, std::string_view bytes) { view.data_ = bytes; }
  static void SetStrings(TensorView& view, const StringList& strings) { view.strings_ = strings; }

  // Whether the elements are data() as they are, in memory or not.
  static bool IsPlain(const TensorView& view) {
    return view.dtype_ != DType::kString && view.strides_.empty() && !view.swapped_;
  }
  static const Bytes& data(const TensorView& view) { return view.data_; }
  static Shape strides(const TensorView& view) { return view.strides_; }
  static bool swapped(const TensorView& view) { return view.swapped_; }

  // Gives `tensor`, whose view has its type and shape, room for its elements. A string tensor gets
  // a string_view for each, followed by `body_bytes`. Returns all of the room, uninitialized.
  static absl::StatusOr<absl::Span<char>> AllocateStorage(Tensor& tensor, uint64_t body_bytes);
  static void SetStorage(Tensor& tensor, Buffer elements) {
    tensor.view_.data_ = elements.view();
    tensor.storage_ = std::move(elements);
  }
  static size_t storage_size(const Tensor& tensor) { return tensor.storage_.size(); }
  static TensorView& view(Tensor& tensor) { return tensor.view_; }
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_TENSOR_ACCESS_H_
