#ifndef TENWIRE_TOOLS_FORMATS_CSV_H_
#define TENWIRE_TOOLS_FORMATS_CSV_H_

#include "absl/status/status.h"
#include "formats/csv_layout.h"
#include "formats/table.h"
#include "shell/input.h"
#include "tenwire/record_writer.h"

namespace tenwire::tool {

// The two passes of a Table over a CSV file. An empty cell is a missing feature.
absl::Status SeeCsv(Input& input, const CsvLayout& layout, Table& table);
absl::Status WriteCsv(Input& input, const CsvLayout& layout, Table& table, RecordWriter& writer);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_CSV_H_
