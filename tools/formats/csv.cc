#include "formats/csv.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "formats/row.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

bool IsHeader(Cells cells, const CsvLayout& layout) {
  if (cells.size() < 2 || cells.size() != layout.header.size() ||
      cells.back() != layout.header.back())
    return false;
  return (cells[0] == layout.header[0] || cells[0].starts_with(kByteOrderMark)) &&
         std::equal(cells.begin() + 1, cells.end(), layout.header.begin() + 1);
}

// Calls `use_cell` for the cells that have a value, in the order of their keys, and then `end_row`.
// Gives the number of rows that it left out since all their cells are empty.
template <typename UseCell, typename EndRow>
absl::StatusOr<uint64_t> ForEachRow(Input& input, const CsvLayout& layout, Table& table,
                                    UseCell use_cell, EndRow end_row) {
  const Arguments& arguments = table.arguments();
  const size_t width = layout.keys.size();
  std::vector<std::pair<size_t, TableColumn*>> columns;
  for (size_t i = 0; i < width; ++i) {
    TableColumn& column = table(layout.keys[i]);
    if (column.use() != NamedType::Use::kSkip) columns.emplace_back(i, &column);
  }
  std::ranges::sort(columns, {},
                    [](const auto& column) -> const std::string& { return column.second->key(); });
  uint64_t blank_rows = 0;
  const auto use_row = [&](Cells cells, const Line& line) {
    if (line.number == layout.header_line) return absl::OkStatus();
    // In a table of one column, "" is how programs write a missing value.
    if (IsBlank(cells) && (width != 1 || cells.size() != 1 || !cells[0].empty())) {
      if (cells.size() > 1) ++blank_rows;
      return absl::OkStatus();
    }
    if (arguments.csv.header_line == 0 && IsHeader(cells, layout)) {
      return Bad(line.Describe(),
                 ": the header comes again, as in files that were joined; give those one by one, "
                 "or take it as a row with --header-line ",
                 layout.header_line);
    }
    if (cells.size() < width ||
        !std::ranges::all_of(cells.subspan(width), &std::string_view::empty)) {
      return Bad(line.Describe(), ", column ", std::min(cells.size(), width) + 1, ": the row has ",
                 Plural(cells.size(), "cell"), ", but there ", width == 1 ? "is " : "are ",
                 Plural(width, "column"),
                 "; if those were found wrongly, use --header-line or --delimiter");
    }
    for (const auto& [index, column] : columns) {
      const std::string_view cell = cells[index];
      if (cell.empty() || arguments.IsMissing(cell)) continue;
      TENWIRE_RETURN_IF_ERROR(column->At(line, use_cell(*column, cell, line)));
    }
    return end_row(line);
  };
  TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<Source> text, ReadAsText(input));
  TENWIRE_RETURN_IF_ERROR(ParseCsv(*text, layout.dialect, {&input, layout.skipped_lines}, use_row));
  return blank_rows;
}

// With a decimal comma, a point is no part of a number.
std::string_view WithDecimalPoint(std::string_view cell, std::string& storage) {
  storage = cell;
  for (char& letter : storage) letter = letter == ',' ? '.' : letter == '.' ? ',' : letter;
  return storage;
}

}  // namespace

absl::Status SeeCsv(Input& input, const CsvLayout& layout, Table& table) {
  const bool decimal_comma = table.arguments().csv.decimal_comma;
  std::string storage;
  const auto see = [&](TableColumn& column, std::string_view cell, const Line& line) {
    if (column.is_inferred())
      column.SeeCell(cell, ReadNumber(decimal_comma ? WithDecimalPoint(cell, storage) : cell),
                     line);
    return absl::OkStatus();
  };
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t blank_rows,
                           ForEachRow(input, layout, table, see,
                                      [&](const Line& /*line*/) { return table.EndSeenRow(); }));
  table.SeeBlankRows(blank_rows);
  return absl::OkStatus();
}

absl::Status WriteCsv(Input& input, const CsvLayout& layout, Table& table, RecordWriter& writer) {
  const bool decimal_comma = table.arguments().csv.decimal_comma;
  Row row(input, table.arguments(), writer);
  ExampleBuilder& example = row.record().context();
  const auto add = [&](const TableColumn& column, std::string_view cell, const Line& /*line*/) {
    if (column.dtype() != DType::kString) {
      if (decimal_comma) cell = WithDecimalPoint(cell, row.NewBytes());
    } else if (column.use() == NamedType::Use::kValues && !IsUtf8(cell)) {
      return Bad("not UTF-8 text; save the file as UTF-8, or keep the bytes with --type ",
                 Quoted(column.key() + "=bytes"));
    }
    return row.Add(column, {cell}, {}, example);
  };
  return ForEachRow(input, layout, table, add,
                    [&](const Line& line) { return row.Write(example, line); })
      .status();
}

}  // namespace tenwire::tool
