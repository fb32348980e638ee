#include "tenwire/packed.h"

#include <cstddef>
#include <cstdlib>
#include <type_traits>
#include <vector>

#include "base/cpu.h"
#include "base/memory.h"
#include "base/text.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace {

using internal::Cat;

struct Axis {
  int64_t size;
  int64_t stride;  // In elements.
};

absl::Status CheckSubByte(DType dtype) {
  if (const size_t bits = ElementBits(dtype); bits == 2 || bits == 4) return absl::OkStatus();
  return absl::InvalidArgumentError(Cat("cannot unpack dtype ", DTypeName(dtype),
                                        "; expected int2, uint2, int4, uint4 or float4_e2m1fn"));
}

// `index` may be negative: the arithmetic shift rounds toward the lower address.
template <int kBits>
char LoadElement(const uint8_t* packed, int64_t index) {
  const int64_t bit_offset = index * kBits;
  return static_cast<char>((packed[bit_offset >> 3] >> (bit_offset & 7)) & ((1 << kBits) - 1));
}

// Widens each byte to one little-endian word, which compilers vectorize.
template <int kBits>
[[gnu::always_inline]] inline void UnpackBytes(const uint8_t* __restrict packed, int64_t byte_count,
                                               char* __restrict output) {
  using Word = std::conditional_t<kBits == 4, uint16_t, uint32_t>;
  for (int64_t i = 0; i < byte_count; ++i) {
    const uint32_t byte = packed[i];
    const uint32_t word = kBits == 4 ? (byte | byte << 4) & 0x0F0F
                                     : (byte | byte << 6 | byte << 12 | byte << 18) & 0x03030303;
    internal::Store(output + (i * int64_t{sizeof(Word)}), static_cast<Word>(word));
  }
}

// Unpacks the elements at `first_index + i * row.stride`, for each i below `row.size`.
template <int kBits>
void UnpackRow(const uint8_t* packed, int64_t first_index, Axis row, char* output) {
  constexpr int64_t kPerByte = 8 / kBits;
  int64_t i = 0;
  if (row.stride == 1) {
    // Fast path: the elements from the first byte boundary to the last occupy whole bytes.
    for (; i < row.size && (first_index + i) % kPerByte != 0; ++i) {
      output[i] = LoadElement<kBits>(packed, first_index + i);
    }
    const int64_t byte_count = (row.size - i) / kPerByte;
    const uint8_t* bytes = packed + ((first_index + i) / kPerByte);
    internal::RunTuned([=] { UnpackBytes<kBits>(bytes, byte_count, output + i); });
    i += byte_count * kPerByte;
  }
  for (; i < row.size; ++i) output[i] = LoadElement<kBits>(packed, first_index + (i * row.stride));
}

auto SelectRowUnpacker(DType dtype) {
  return ElementBits(dtype) == 4 ? UnpackRow<4> : UnpackRow<2>;
}

// Returns at least one axis, innermost first, with contiguous axes merged. `shape` has no zero.
absl::StatusOr<std::vector<Axis>> MergeAxes(Shape shape, absl::Span<const int64_t> strides) {
  constexpr int64_t kMaxExtent = INT64_MAX / 16;  // No bit offset overflows below this.
  int64_t extent = 0;
  std::vector<Axis> axes;
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t size = shape[axis];
    const int64_t stride = strides[axis];
    if (size == 1) continue;
    const int64_t max_stride = (kMaxExtent - extent) / (size - 1);
    if (stride > max_stride || stride < -max_stride) {
      return absl::InvalidArgumentError(
          Cat("strides[", axis, "]=", stride, " exceeds the address space"));
    }
    extent += std::abs(stride) * (size - 1);
    if (!axes.empty() && stride == axes.back().size * axes.back().stride) {
      axes.back().size *= size;
    } else {
      axes.push_back({size, stride});
    }
  }
  if (axes.empty()) axes.push_back({1, 1});
  return axes;
}

}  // namespace

absl::Status UnpackElements(DType dtype, std::string_view packed, absl::Span<char> output) {
  TENWIRE_RETURN_IF_ERROR(CheckSubByte(dtype));
  const size_t expected_size = ((output.size() * ElementBits(dtype)) + 7) / 8;
  if (packed.size() != expected_size) {
    return absl::InvalidArgumentError(Cat("packed has ", packed.size(), " bytes, but ",
                                          output.size(), " elements of ", DTypeName(dtype),
                                          " occupy ", expected_size));
  }
  SelectRowUnpacker(dtype)(reinterpret_cast<const uint8_t*>(packed.data()), 0,
                           {std::ssize(output), 1}, output.data());
  return absl::OkStatus();
}

absl::StatusOr<Tensor> UnpackTensor(DType dtype, const void* first, Shape shape,
                                    absl::Span<const int64_t> strides) {
  TENWIRE_RETURN_IF_ERROR(CheckSubByte(dtype));
  if (strides.size() != shape.size()) {
    return absl::InvalidArgumentError(
        Cat("strides has ", strides.size(), " entries, but shape has rank ", shape.size()));
  }
  TENWIRE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(dtype, shape));
  if (tensor.num_elements() == 0) return tensor;
  TENWIRE_ASSIGN_OR_RETURN(const std::vector<Axis> axes, MergeAxes(shape, strides));
  const auto unpack_row = SelectRowUnpacker(dtype);
  const absl::Span<char> output = tensor.mutable_bytes();
  std::vector<int64_t> indices(axes.size());
  int64_t first_index = 0;
  for (char* row = output.begin(); row != output.end(); row += axes[0].size) {
    unpack_row(static_cast<const uint8_t*>(first), first_index, axes[0], row);
    for (size_t axis = 1; axis < axes.size(); ++axis) {
      first_index += axes[axis].stride;
      if (++indices[axis] < axes[axis].size) break;
      first_index -= axes[axis].stride * axes[axis].size;
      indices[axis] = 0;
    }
  }
  return tensor;
}

}  // namespace tenwire
