#ifndef TENWIRE_TOOLS_FORMATS_SAFETENSORS_H_
#define TENWIRE_TOOLS_FORMATS_SAFETENSORS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "formats/npy_reader.h"
#include "shell/input.h"

namespace tenwire::tool {

// Opens all tensors of a .safetensors file: the length of a JSON header, that header, and the data.
absl::StatusOr<std::vector<NamedArray>> OpenSafetensors(Input& input);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_SAFETENSORS_H_
