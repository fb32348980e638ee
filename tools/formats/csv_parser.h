#ifndef TENWIRE_TOOLS_FORMATS_CSV_PARSER_H_
#define TENWIRE_TOOLS_FORMATS_CSV_PARSER_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "formats/table.h"
#include "tenwire/stream.h"

namespace tenwire::tool {

struct CsvDialect {
  char delimiter = ',';
  bool trims = false;  // Whether spaces around cells that are not quoted are only for looks.
  std::optional<bool> quotes;  // By default there are, unless they seem to join rows.
};

using Cells = absl::Span<const std::string_view>;

bool IsBlank(Cells cells);

// Passes on each row that has a cell, with the line it starts on, as libcsv parses them. Lines up
// to `start.number` are skipped unparsed.
absl::Status ParseCsv(Source& text, CsvDialect dialect, Line start,
                      absl::FunctionRef<absl::Status(Cells, const Line&)> consume);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_CSV_PARSER_H_
