#ifndef TENWIRE_TOOLS_FORMATS_PYTHON_CODE_H_
#define TENWIRE_TOOLS_FORMATS_PYTHON_CODE_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tenwire/compression.h"
#include "tenwire/schema.h"

namespace tenwire::tool {

using RecordFiles = std::vector<std::pair<std::string, Compression>>;

// A Python module whose `dataset` is the parsed records of these files, through TensorFlow alone.
std::string FormatPythonReader(const Schema& schema, const RecordFiles& files);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_PYTHON_CODE_H_
