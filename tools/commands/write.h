#ifndef TENWIRE_TOOLS_COMMANDS_WRITE_H_
#define TENWIRE_TOOLS_COMMANDS_WRITE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/detect.h"
#include "shell/arguments.h"

namespace tenwire::tool {

// A line for each feature that was written.
using FeatureTypes = std::vector<std::string>;

// `tenwire write` for CSV and JSON Lines, which must have been kept.
absl::StatusOr<FeatureTypes> WriteTables(DataInputs& data, const Arguments& arguments);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_COMMANDS_WRITE_H_
