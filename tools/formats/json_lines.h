#ifndef TENWIRE_TOOLS_FORMATS_JSON_LINES_H_
#define TENWIRE_TOOLS_FORMATS_JSON_LINES_H_

#include "absl/status/status.h"
#include "formats/table.h"
#include "shell/input.h"
#include "tenwire/record_writer.h"

namespace tenwire::tool {

// The two passes of a Table over a file with a JSON object on each line.
absl::Status SeeJsonLines(Input& input, Table& table);
absl::Status WriteJsonLines(Input& input, Table& table, RecordWriter& writer);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_JSON_LINES_H_
