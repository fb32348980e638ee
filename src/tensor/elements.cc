#include "tensor/elements.h"

#include <algorithm>
#include <optional>

#include "base/memory.h"
#include "base/parallel.h"
#include "tensor/strided.h"
#include "tenwire/buffer.h"

namespace tenwire::internal {
namespace {

// A transposed array is gathered this much at a time, so that one pass uses more of each cache
// line that it fetches.
constexpr size_t kTransposedPiece = size_t{4} << 20;

// The least work worth a thread.
constexpr size_t kSmallestShare = size_t{1} << 20;

// Copies `count` bools, each as 0 or 1. `to` may equal `from`.
void NormalizeBools(const char* from, size_t count, char* to) {
  for (size_t i = 0; i < count; ++i) to[i] = from[i] == 0 ? 0 : 1;
}

// Copies ranges of a view's elements, gathering, swapping and normalizing bools as it needs.
class Rearranger {
 public:
  explicit Rearranger(const TensorView& view)
      : data_(TensorAccess::data(view)),
        element_size_(ElementSize(view.dtype())),
        swap_width_(TensorAccess::swapped(view) ? ComponentSize(view.dtype()) : 0),
        is_bool_(view.dtype() == DType::kBool) {
    if (!TensorAccess::strides(view).empty()) {
      strided_.emplace(data_.view().data(), element_size_, view.shape(),
                       TensorAccess::strides(view));
    }
  }

  bool transposed() const { return strided_ && strided_->transposed(); }

  // Fills `out` with the bytes from `offset` on.
  absl::Status Read(uint64_t offset, absl::Span<char> out) const {
    if (strided_) {
      const auto gather = [&](size_t begin, size_t end) {
        char* to = out.data() + (begin * element_size_);
        strided_->Gather((offset / element_size_) + begin, end - begin, to);
        SwapBytes(to, (end - begin) * element_size_, swap_width_);
        if (is_bool_) NormalizeBools(to, end - begin, to);
      };
      ShareRange(out.size() / element_size_, kSmallestShare / element_size_, gather);
      return absl::OkStatus();
    }
    for (size_t done = 0; done < out.size(); done += Output::kChunk) {
      const absl::Span<char> chunk = out.subspan(done, Output::kChunk);
      TENWIRE_RETURN_IF_ERROR(data_.Slice(offset + done, chunk.size()).CopyTo(chunk.data()));
      SwapBytes(chunk.data(), chunk.size(), swap_width_);
      if (is_bool_) NormalizeBools(chunk.data(), chunk.size(), chunk.data());
    }
    return absl::OkStatus();
  }

 private:
  Bytes data_;
  size_t element_size_;
  size_t swap_width_;  // 0 for none.
  bool is_bool_;
  std::optional<StridedArray> strided_;
};

}  // namespace

void WriteRearrangedElements(const TensorView& view, Output& out) {
  const Rearranger elements(view);
  const uint64_t size = view.byte_size();
  if (out.streams() && elements.transposed() && size > Output::kChunk) {
    absl::StatusOr<Buffer> scratch = Buffer::Allocate(std::min<uint64_t>(size, kTransposedPiece));
    out.Update(scratch.status());
    for (uint64_t done = 0; done < size && out.ok(); done += kTransposedPiece) {
      const absl::Span<char> piece = scratch->span().subspan(0, size - done);
      out.Update(elements.Read(done, piece));
      out.Append(std::string_view(piece.data(), piece.size()));
    }
    return;
  }
  for (uint64_t done = 0; done < size && out.ok();) {
    const absl::Span<char> room = out.ReserveUpTo(size - done, ElementSize(view.dtype()));
    out.Update(elements.Read(done, room));
    out.Advance(room.end());
    done += room.size();
  }
}

void WriteBools(const TensorView& view, Output& out) {
  const std::optional<std::string_view> bytes = view.bytes();
  if (!bytes) return WriteRearrangedElements(view, out);
  // A sink receives a long span without a copy. Every other span is copied anyway, and is
  // normalized during that copy.
  if (out.streams() && bytes->size() > Output::kChunk && AreCanonicalBools(*bytes)) {
    return out.Append(*bytes);
  }
  for (std::string_view rest = *bytes; !rest.empty() && out.ok();) {
    const absl::Span<char> target = out.ReserveUpTo(rest.size(), 1);
    if (target.empty()) return out.Append(rest);  // Reports that the memory is full.
    NormalizeBools(rest.data(), target.size(), target.data());
    out.Advance(target.end());
    rest.remove_prefix(target.size());
  }
}

}  // namespace tenwire::internal
