#include "tensor/strided.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

#include "base/memory.h"

namespace tenwire::internal {
namespace {

using Axis = StridedArray::Axis;
using Axes = StridedArray::Axes;

// The axis along which the elements lie closest in memory.
size_t DensestAxis(absl::Span<const Axis> axes) {
  size_t densest = axes.size() - 1;
  for (size_t i = 0; i + 1 < axes.size(); ++i) {
    if (axes[i].size > 1 && axes[i].from_stride != 0 &&
        std::abs(axes[i].from_stride) < std::abs(axes[densest].from_stride)) {
      densest = i;
    }
  }
  return densest;
}

// 16 bytes as elements of one size.
template <size_t kSize>
struct Lanes {
  using Element = std::conditional_t<
      kSize == 1, uint8_t,
      std::conditional_t<kSize == 2, uint16_t, std::conditional_t<kSize == 4, uint32_t, uint64_t>>>;
  using Vector [[gnu::vector_size(16)]] = Element;
  static constexpr size_t kCount = 16 / kSize;

  // Takes elements from `a` and `b` in turn, from the one at `kFirst` on.
  template <size_t kFirst, size_t... kIndex>
  static Vector Zip(Vector a, Vector b, std::index_sequence<kIndex...> /*all*/) {
#if defined(__clang__)
    return __builtin_shufflevector(a, b, (kFirst + (kIndex / 2) + (kIndex % 2 * kCount))...);
#else
    return __builtin_shuffle(a, b, Vector{(kFirst + (kIndex / 2) + (kIndex % 2 * kCount))...});
#endif
  }

  // Zipping the two halves of a square, once for each bit of its size, transposes it.
  [[gnu::always_inline]] static void Transpose(const char* from, int64_t from_stride, char* to,
                                               int64_t to_stride) {
    constexpr auto kAll = std::make_index_sequence<kCount>();
    Vector lines[kCount];
    Vector zipped[kCount];
#pragma GCC unroll 16
    for (Vector& line : lines) std::memcpy(&line, std::exchange(from, from + from_stride), 16);
#pragma GCC unroll 4
    for (size_t round = 1; round < kCount; round *= 2) {
#pragma GCC unroll 8
      for (size_t i = 0; i < kCount / 2; ++i) {
        zipped[2 * i] = Zip<0>(lines[i], lines[i + (kCount / 2)], kAll);
        zipped[(2 * i) + 1] = Zip<kCount / 2>(lines[i], lines[i + (kCount / 2)], kAll);
      }
#pragma GCC unroll 16
      for (size_t i = 0; i < kCount; ++i) lines[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (const Vector& line : lines) std::memcpy(std::exchange(to, to + to_stride), &line, 16);
  }
};

// The fast path of CopyMatrix, for rows that are adjacent in the input and at least one square of
// 16 bytes. The last squares overlap those before them, and write the same values again.
template <size_t kSize>
void TransposeMatrix(const char* from, char* to, Axis rows, Axis columns) {
  constexpr auto kStep = static_cast<int64_t>(kSize);
  constexpr int64_t kSquare = 16 / kStep;
  constexpr int64_t kBand = 64 / kStep;  // A cache line of the input.
  for (int64_t top = 0; top < rows.size; top += kBand) {
    const int64_t bottom = std::min(top + kBand, rows.size);
    for (int64_t left = 0; left < columns.size; left += kSquare) {
      const int64_t column = std::min(left, columns.size - kSquare);
      for (int64_t next = top; next < bottom; next += kSquare) {
        const int64_t row = std::min(next, rows.size - kSquare);
        Lanes<kSize>::Transpose(from + (row * kStep) + (column * columns.from_stride),
                                columns.from_stride, to + (row * rows.to_stride) + (column * kStep),
                                rows.to_stride);
      }
    }
  }
}

// Copies a matrix whose `columns` are adjacent in the output. It goes tile by tile, so that both
// sides use whole cache lines even if the `rows` are the ones adjacent in the input.
template <size_t kSize>
void CopyMatrix(const char* from, char* to, Axis rows, Axis columns) {
  constexpr auto kStep = static_cast<int64_t>(kSize);
  if (rows.size == 1 && columns.from_stride == kStep) {
    return Copy(to, from, static_cast<size_t>(columns.size) * kSize);
  }
  if constexpr (kSize <= 8) {
    if (rows.from_stride == kStep && std::min(rows.size, columns.size) >= 16 / kStep) {
      return TransposeMatrix<kSize>(from, to, rows, columns);
    }
  }
  // Lines that lie a power of two apart share a cache set, which has room for about eight.
  const int64_t tile_columns = rows.size == 1 ? columns.size : 8;
  constexpr int64_t kTileRows = kSize <= 4 ? 64 / kStep : 8;
  for (int64_t top = 0; top < rows.size; top += kTileRows) {
    const int64_t bottom = std::min(top + kTileRows, rows.size);
    for (int64_t left = 0; left < columns.size; left += tile_columns) {
      const int64_t right = std::min(left + tile_columns, columns.size);
      for (int64_t row = top; row < bottom; ++row) {
        const char* source = from + (row * rows.from_stride);
        char* target = to + (row * rows.to_stride);
        for (int64_t column = left; column < right; ++column) {
          std::memcpy(target + (column * kStep), source + (column * columns.from_stride), kSize);
        }
      }
    }
  }
}

using MatrixCopy = void (*)(const char*, char*, Axis, Axis);

MatrixCopy MatrixCopyFor(size_t element_size) {
  switch (element_size) {
    case 1:
      return CopyMatrix<1>;
    case 2:
      return CopyMatrix<2>;
    case 4:
      return CopyMatrix<4>;
    case 8:
      return CopyMatrix<8>;
    default:
      return CopyMatrix<16>;
  }
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each axis of size 2 or more, so at most 63.
void CopyMatrices(const char* from, char* to, absl::Span<const Axis> outer, Axis rows, Axis columns,
                  MatrixCopy copy) {
  if (outer.empty()) return copy(from, to, rows, columns);
  const Axis axis = outer.front();
  for (int64_t i = 0; i < axis.size; ++i) {
    CopyMatrices(from + (i * axis.from_stride), to + (i * axis.to_stride), outer.subspan(1), rows,
                 columns, copy);
  }
}

void CopyBox(const char* from, char* to, Axes axes, size_t element_size) {
  const auto densest = axes.begin() + DensestAxis(axes);
  const Axis columns = axes.back();
  Axis rows = {1, 0, 0};
  if (densest + 1 != axes.end()) {
    rows = *densest;
    axes.erase(densest);
  }
  axes.pop_back();
  CopyMatrices(from, to, axes, rows, columns, MatrixCopyFor(element_size));
}

}  // namespace

StridedArray::StridedArray(const char* first, size_t element_size, absl::Span<const int64_t> shape,
                           absl::Span<const int64_t> strides)
    : first_(first), element_size_(element_size) {
  auto to_stride = static_cast<int64_t>(element_size);
  for (size_t i = shape.size(); i-- > 0;) {
    if (shape[i] == 1) continue;
    if (!axes_.empty() && strides[i] == axes_.back().size * axes_.back().from_stride) {
      axes_.back().size *= shape[i];
    } else {
      axes_.push_back({shape[i], strides[i], to_stride});
    }
    to_stride *= shape[i];
  }
  std::ranges::reverse(axes_);
}

bool StridedArray::transposed() const { return DensestAxis(axes_) + 1 != axes_.size(); }

void StridedArray::Gather(uint64_t first, uint64_t count, char* out) const {
  auto at = static_cast<int64_t>(first * element_size_);
  const int64_t end = at + static_cast<int64_t>(count * element_size_);
  // A row-major range is a few boxes: each has one index on the outer axes, a run of indices on the
  // next, and everything on the inner ones. Take the largest that starts at `at`.
  while (at < end) {
    const char* from = first_;
    for (const Axis* axis = axes_.data();; ++axis) {
      const int64_t index = at / axis->to_stride % axis->size;
      from += index * axis->from_stride;
      if (at % axis->to_stride != 0 || axis->to_stride > end - at) continue;
      Axes box(axis, axes_.data() + axes_.size());
      box.front().size = std::min(axis->size - index, (end - at) / axis->to_stride);
      const int64_t bytes = box.front().size * axis->to_stride;
      CopyBox(from, out, std::move(box), element_size_);
      out += bytes;
      at += bytes;
      break;
    }
  }
}

}  // namespace tenwire::internal
