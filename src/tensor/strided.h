#ifndef TENWIRE_SRC_TENSOR_STRIDED_H_
#define TENWIRE_SRC_TENSOR_STRIDED_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

namespace tenwire::internal {

// Reads an array with arbitrary strides in row-major order.
class StridedArray {
 public:
  struct Axis {
    int64_t size;
    int64_t from_stride;  // In bytes, in the array.
    int64_t to_stride;    // In bytes, in row-major order.
  };
  using Axes = absl::InlinedVector<Axis, 6>;

  // Requires at least two elements, of 1, 2, 4, 8 or 16 bytes.
  StridedArray(const char* first, size_t element_size, absl::Span<const int64_t> shape,
               absl::Span<const int64_t> strides);

  // Whether neighbours in memory are far apart in row-major order.
  bool transposed() const;

  // Copies `count` elements to `out`, starting with number `first` in row-major order.
  void Gather(uint64_t first, uint64_t count, char* out) const;

 private:
  const char* first_;
  size_t element_size_;
  Axes axes_;  // Without axes of size 1, and with adjacent ones merged where the strides allow.
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_TENSOR_STRIDED_H_
