// Tensors: TensorView borrows its elements and Tensor owns them. encodable.h serializes both to
// the bytes of tf.io.serialize_tensor, and tensor_proto.h parses those.

#ifndef TENWIRE_TENSOR_H_
#define TENWIRE_TENSOR_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/buffer.h"
#include "tenwire/bytes.h"
#include "tenwire/dtype.h"
#include "tenwire/encodable.h"
#include "tenwire/status_macros.h"

namespace tenwire {

namespace internal {
struct TensorAccess;
}  // namespace internal

// The size of each dimension; empty for a scalar.
using Shape = absl::Span<const int64_t>;

// TensorFlow's highest rank.
inline constexpr size_t kMaxRank = 254;

// The number of elements in `shape`, or why TensorFlow would refuse it.
absl::StatusOr<uint64_t> CountElements(Shape shape);

// A dtype, a shape and borrowed elements, which must outlive the view's last use. The factories
// check that the three agree. Copyable, and safe to read from several threads.
class TensorView final : public Encodable {
 public:
  // Row-major elements of a C++ type.
  template <typename T>
  static absl::StatusOr<TensorView> Of(absl::Span<T> elements, Shape shape) {
    return OfBytes(DTypeOf<std::remove_const_t<T>>(),
                   Bytes(elements.data(), elements.size() * sizeof(T)), shape);
  }

  // Row-major elements of any dtype but kString, at any alignment.
  static absl::StatusOr<TensorView> OfBytes(DType dtype, const Bytes& elements, Shape shape,
                                            std::endian order = std::endian::little);

  // Elements at `first` plus each index times its stride. Strides count bytes, as NumPy's do, and
  // may be zero or negative.
  static absl::StatusOr<TensorView> OfStrided(DType dtype, const void* first, Shape shape,
                                              absl::Span<const int64_t> strides,
                                              std::endian order = std::endian::little);

  // Row-major strings.
  static absl::StatusOr<TensorView> OfStrings(StringList elements, Shape shape);

  // An empty float tensor of shape [0].
  TensorView() { shape_.push_back(0); }

  DType dtype() const { return dtype_; }
  Shape shape() const { return shape_; }
  uint64_t num_elements() const { return num_elements_; }

  // The size of all elements; 0 for strings.
  uint64_t byte_size() const { return num_elements_ * ElementSize(dtype_); }

  // The elements, if they lie in memory as TensorFlow stores them: row-major and little-endian,
  // with no gaps. Those of a parsed view always do, but are usually misaligned.
  std::optional<std::string_view> bytes() const;

  // The elements of a string tensor; empty for other dtypes.
  const StringList& strings() const { return strings_; }

  // An error unless the dtype is `wanted`.
  absl::Status CheckDType(DType wanted) const;

  // The elements in place, if they are of type T, are bytes() and are aligned.
  template <typename T>
  absl::StatusOr<absl::Span<const T>> AsSpan() const {
    TENWIRE_RETURN_IF_ERROR(CheckSpan(DTypeOf<T>(), alignof(T)));
    return absl::Span<const T>(reinterpret_cast<const T*>(data_.view().data()), num_elements_);
  }

  // Copies the elements, which must be of type T and exactly fill `out`.
  template <typename T>
  absl::Status CopyTo(absl::Span<T> out) const {
    TENWIRE_RETURN_IF_ERROR(CheckDType(DTypeOf<T>()));
    return CopyBytesTo({reinterpret_cast<char*>(out.data()), out.size() * sizeof(T)});
  }

  // Copies the elements, row-major and little-endian, with each bool as 0 or 1. `out` must have
  // byte_size() bytes.
  absl::Status CopyBytesTo(absl::Span<char> out) const;

  // Streams the same bytes to `sink`.
  absl::Status CopyBytesTo(Sink& sink) const;

  // One slice of the first axis, with a rank one lower.
  absl::StatusOr<TensorView> Row(int64_t index) const;

  // `count` slices of the first axis, with the same rank.
  absl::StatusOr<TensorView> Rows(int64_t first, int64_t count) const;

  // The same elements under another shape. Not for a view with strides.
  absl::StatusOr<TensorView> Reshaped(Shape shape) const;

  // The dtype and shape, such as "float32 [512, 512]".
  std::string Describe() const;

  absl::StatusOr<uint64_t> EncodedSize() const override;

 private:
  friend struct internal::TensorAccess;

  absl::Status Init(DType dtype, Shape shape, std::endian order);
  absl::Status CheckSpan(DType wanted, size_t alignment) const;
  void EncodeTo(internal::Output& out) const override;

  DType dtype_ = DType::kFloat;
  bool swapped_ = false;  // Whether the elements are big-endian.
  absl::InlinedVector<int64_t, 6> shape_;
  uint64_t num_elements_ = 0;
  Bytes data_;                    // With strides: starts at the first element, and has no size.
  std::vector<int64_t> strides_;  // Empty if the elements are row-major with no gaps.
  StringList strings_;
};

// A tensor that owns its elements, row-major and aligned. Move-only; views survive a move.
class Tensor {
 public:
  // A tensor whose elements are uninitialized, of any dtype but kString.
  static absl::StatusOr<Tensor> Allocate(DType dtype, Shape shape);

  static absl::StatusOr<Tensor> CopyOf(const TensorView& view);

  // An empty float tensor. Written out, so that it does not zero the whole object first.
  Tensor() {}  // NOLINT(modernize-use-equals-default)

  DType dtype() const { return view_.dtype(); }
  Shape shape() const { return view_.shape(); }
  uint64_t num_elements() const { return view_.num_elements(); }

  const TensorView& view() const { return view_; }

  // Stands in for its view, unless it is a temporary that the view would outlive.
  operator const TensorView&() const& { return view_; }  // NOLINT(google-explicit-constructor)
  operator const TensorView&() const&& = delete;         // NOLINT(google-explicit-constructor)

  // The elements, if they are of type T.
  template <typename T>
  absl::StatusOr<absl::Span<const T>> AsSpan() const {
    return view_.AsSpan<T>();
  }

  // The elements to fill in; empty for strings.
  absl::Span<char> mutable_bytes() { return storage_.span().subspan(0, view_.byte_size()); }

  // The elements of a string tensor; empty for other dtypes.
  absl::Span<const std::string_view> strings() const {
    return {reinterpret_cast<const std::string_view*>(storage_.data()), view_.strings().size()};
  }

 private:
  friend struct internal::TensorAccess;

  Buffer storage_;  // The elements; for strings, a string_view each and then the bodies.
  TensorView view_;
};

}  // namespace tenwire

#endif  // TENWIRE_TENSOR_H_
