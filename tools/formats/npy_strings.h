#ifndef TENWIRE_TOOLS_FORMATS_NPY_STRINGS_H_
#define TENWIRE_TOOLS_FORMATS_NPY_STRINGS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/npy_header.h"
#include "tenwire/stream.h"
#include "tenwire/tensor.h"

namespace tenwire::tool {

// Turns NumPy's fixed-width strings into those of a tensor, as NumPy itself reads them: without
// their trailing zeros, and in UTF-8 if they are Unicode.
class NpyStrings final : private Sink {
 public:
  // Errors call the array `name`.
  NpyStrings(const NpyHeader& header, std::string name);

  // `items` is a uint8 tensor whose last axis holds the bytes of one item. The result lacks that
  // axis, and is valid until the next call.
  absl::StatusOr<TensorView> Convert(const TensorView& items);

 private:
  absl::Status Write(std::string_view bytes) override;
  absl::Status AddItem(std::string_view item);
  absl::Status AddCodePoint(uint32_t code);
  absl::Status TooLarge() const;

  size_t item_size_;
  bool unicode_;
  bool swapped_;
  std::string name_;
  uint64_t converted_ = 0;  // In all calls.
  std::string partial_;     // The start of an item that the next bytes complete.
  std::vector<int64_t> offsets_;
  std::string bodies_;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_NPY_STRINGS_H_
