// The inputs of `tenwire write`, and their formats.

#ifndef TENWIRE_TOOLS_FORMATS_DETECT_H_
#define TENWIRE_TOOLS_FORMATS_DETECT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "shell/arguments.h"
#include "shell/input.h"

namespace tenwire::tool {

// Three lists of one length.
struct DataInputs {
  std::vector<Input> inputs;
  std::vector<Format> formats;
  std::vector<std::optional<std::string>> keys;  // From name=file.
};

// Puts the files of folders in their place. A format is that of --format, or else of the file's
// name, or else of its first bytes.
absl::StatusOr<DataInputs> ListDataInputs(const Arguments& arguments);

absl::Status EmptyInputError(const Input& input);

inline bool IsText(Format format) { return format == Format::kCsv || format == Format::kJsonLines; }

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_DETECT_H_
