#ifndef TENWIRE_TOOLS_FORMATS_NPY_WRITER_H_
#define TENWIRE_TOOLS_FORMATS_NPY_WRITER_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "tenwire/stream.h"
#include "tenwire/tensor.h"

namespace tenwire::tool {

// Fails if NumPy would not read `tensor` back unchanged, or if its strings would need more than
// `max_fill_bytes` of padding. Strings must be in memory.
absl::Status CheckFitsNpy(const TensorView& tensor, uint64_t max_fill_bytes);
absl::Status CheckPadding(uint64_t padding, uint64_t max_fill_bytes);

// Says how to read a type that NumPy lacks, which is written as raw items.
void NoteRawItems(DType dtype);

// Writes a .npy file.
absl::Status WriteNpy(const TensorView& tensor, Sink& sink);

// The same in parts. Strings are padded to the size of an item, which is that of the longest.
size_t NpyItemSize(const TensorView& tensor);
absl::Status WriteNpyHeader(DType dtype, Shape shape, size_t item_size, Sink& sink);
absl::Status WriteNpyItems(const TensorView& tensor, size_t item_size, Sink& sink);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_NPY_WRITER_H_
