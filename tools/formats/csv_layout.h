// Finding the delimiter and the header of a CSV file from its first rows.

#ifndef TENWIRE_TOOLS_FORMATS_CSV_LAYOUT_H_
#define TENWIRE_TOOLS_FORMATS_CSV_LAYOUT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/csv_parser.h"
#include "shell/arguments.h"
#include "shell/input.h"

namespace tenwire::tool {

struct CsvLayout {
  CsvDialect dialect;
  uint64_t skipped_lines = 0;       // Before the header, or else before the first row.
  uint64_t header_line = 0;         // 0 if there is none.
  std::vector<std::string> header;  // As it stands, to know it if it comes again.
  std::vector<std::string> keys;    // None if the file is blank.
};

// Where the rows leave it open, fails and names the flag that settles it.
absl::StatusOr<CsvLayout> FindCsvLayout(Input& input, CsvOptions options);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_CSV_LAYOUT_H_
