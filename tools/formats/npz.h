#ifndef TENWIRE_TOOLS_FORMATS_NPZ_H_
#define TENWIRE_TOOLS_FORMATS_NPZ_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/npy_reader.h"
#include "shell/input.h"

namespace tenwire::tool {

// Opens all arrays of a zip archive of .npy files. `raw_dtype` is that of arrays of raw items.
absl::StatusOr<std::vector<NamedArray>> OpenNpz(Input& input, std::optional<DType> raw_dtype);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_NPZ_H_
