#include "formats/npy_writer.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "formats/npy_header.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr size_t kMaxNumpyRank = 64;
constexpr size_t kPaddedChunk = size_t{256} << 10;

absl::Status WritePadded(const StringList& strings, size_t width, Sink& sink) {
  std::string chunk;
  for (size_t i = 0; i < strings.size(); ++i) {
    chunk.append(strings[i].view()).append(width - strings[i].size(), '\0');
    if (chunk.size() < kPaddedChunk && i + 1 < strings.size()) continue;
    TENWIRE_RETURN_IF_ERROR(sink.Write(chunk));
    chunk.clear();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckFitsNpy(const TensorView& tensor, uint64_t max_fill_bytes) {
  if (tensor.shape().size() > kMaxNumpyRank) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the tensor has ", tensor.shape().size(), " dimensions, and NumPy allows ", kMaxNumpyRank));
  }
  const size_t width = NpyItemSize(tensor);
  uint64_t padding = 0;
  for (size_t i = 0; i < tensor.strings().size(); ++i) {
    padding += width - tensor.strings()[i].size();
    if (tensor.strings()[i].view().ends_with('\0')) {
      return absl::InvalidArgumentError(absl::StrCat(
          "string ", i, " ends with a zero byte, which NumPy would take for padding and drop"));
    }
  }
  return CheckPadding(padding, max_fill_bytes);
}

absl::Status CheckPadding(uint64_t padding, uint64_t max_fill_bytes) {
  if (padding <= max_fill_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("NumPy pads every string to the longest, which would add ", padding,
                   " bytes; to allow that, raise --max-fill-bytes"));
}

void NoteRawItems(DType dtype) {
  if (NpyKind(dtype) != 'V') return;
  Tell(Join("NumPy has no ", DTypeName(dtype),
            "; read the raw items with numpy.load(...).view(ml_dtypes.", DTypeName(dtype), ")"));
}

absl::Status WriteNpy(const TensorView& tensor, Sink& sink) {
  const size_t item_size = NpyItemSize(tensor);
  TENWIRE_RETURN_IF_ERROR(WriteNpyHeader(tensor.dtype(), tensor.shape(), item_size, sink));
  return WriteNpyItems(tensor, item_size, sink);
}

size_t NpyItemSize(const TensorView& tensor) {
  const StringList& strings = tensor.strings();
  size_t width = std::max<size_t>(ElementSize(tensor.dtype()), 1);
  for (size_t i = 0; i < strings.size(); ++i) width = std::max<size_t>(width, strings[i].size());
  return width;
}

absl::Status WriteNpyHeader(DType dtype, Shape shape, size_t item_size, Sink& sink) {
  return sink.Write(FormatNpyHeader({.kind = NpyKind(dtype),
                                     .item_size = static_cast<int64_t>(item_size),
                                     .shape = {shape.begin(), shape.end()}}));
}

absl::Status WriteNpyItems(const TensorView& tensor, size_t item_size, Sink& sink) {
  return tensor.dtype() == DType::kString ? WritePadded(tensor.strings(), item_size, sink)
                                          : tensor.CopyBytesTo(sink);
}

}  // namespace tenwire::tool
