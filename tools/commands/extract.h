// The two forms of `tenwire extract`. Each takes the one feature of the arguments, or the whole
// record.

#ifndef TENWIRE_TOOLS_COMMANDS_EXTRACT_H_
#define TENWIRE_TOOLS_COMMANDS_EXTRACT_H_

#include <vector>

#include "absl/status/status.h"
#include "shell/arguments.h"
#include "shell/input.h"

namespace tenwire::tool {

// All records' values as one .npy array.
absl::Status ExtractArray(std::vector<Input>& inputs, const Arguments& arguments);

// Each value as a file in a folder.
absl::Status ExtractFiles(std::vector<Input>& inputs, const Arguments& arguments);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_COMMANDS_EXTRACT_H_
