#ifndef TENWIRE_SRC_TENSOR_ELEMENTS_H_
#define TENWIRE_SRC_TENSOR_ELEMENTS_H_

#include <cstdint>
#include <string_view>

#include "base/output.h"
#include "tensor/access.h"
#include "tensor/dtype_table.h"
#include "tenwire/tensor.h"

namespace tenwire::internal {

// Whether every byte is 0 or 1.
inline bool AreCanonicalBools(std::string_view bytes) {
  uint8_t seen = 0;
  for (const char byte : bytes) seen |= static_cast<uint8_t>(byte);
  return seen <= 1;
}

void WriteRearrangedElements(const TensorView& view, Output& out);
void WriteBools(const TensorView& view, Output& out);

// Writes the fixed-size elements of `view` row-major and little-endian, however they are stored.
// A nonzero bool is written as 1, because TensorFlow's parser rejects every other byte.
inline void WriteElements(const TensorView& view, Output& out) {
  if (view.dtype() == DType::kBool) [[unlikely]]
    return WriteBools(view, out);
  if (!TensorAccess::IsPlain(view)) [[unlikely]]
    return WriteRearrangedElements(view, out);
  out.Append(TensorAccess::data(view), InfoOf(view.dtype()).size);
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_TENSOR_ELEMENTS_H_
