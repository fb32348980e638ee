#include "formats/csv_layout.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr size_t kSampleRows = 50;

bool IsNumber(const std::string& cell) {
  const Number::Kind kind = ReadNumber(cell).kind;
  return kind == Number::Kind::kInteger || kind == Number::Kind::kDecimal;
}

bool IsWord(const std::string& cell) {
  const auto is_letter = [](uint8_t byte) { return absl::ascii_isalpha(byte) || byte > 0x7F; };
  return std::ranges::any_of(cell, is_letter) && ReadNumber(cell).kind == Number::Kind::kNone &&
         !MeansAbsence(cell);
}

struct SampleRow {
  // Up to its last cell that is not empty.
  size_t extent() const {
    const auto last = std::ranges::find_if_not(cells.rbegin(), cells.rend(), &std::string::empty);
    return static_cast<size_t>(cells.rend() - last);
  }

  const std::string* FindNumber() const {
    const auto found = std::ranges::find_if(cells, IsNumber);
    return found == cells.end() ? nullptr : &*found;
  }

  Line line;
  std::vector<std::string> cells;
};

struct Sample {
  // The rows that agree on a number of cells above one.
  size_t Agreement() const {
    std::map<size_t, size_t> rows_by_width;
    size_t most = 0;
    for (const SampleRow& row : rows) {
      if (row.cells.size() > 1) most = std::max(most, ++rows_by_width[row.cells.size()]);
    }
    return most;
  }

  CsvDialect dialect;
  std::vector<SampleRow> rows;
  absl::Status ending;  // An error here is reported if this dialect is chosen.
};

absl::StatusOr<Sample> TakeSample(Input& input, CsvDialect dialect, uint64_t skipped_lines) {
  Sample sample = {dialect, {}, {}};
  TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<Source> text, ReadAsText(input));
  const auto take = [&](Cells cells, const Line& line) {
    if (!IsBlank(cells)) sample.rows.push_back({line, {cells.begin(), cells.end()}});
    return sample.rows.size() < kSampleRows ? absl::OkStatus() : absl::CancelledError();
  };
  sample.ending = ParseCsv(*text, dialect, {&input, skipped_lines}, take);
  return sample;
}

// Excel takes the delimiter from a first line such as "sep=;". Gives the number of such lines.
absl::StatusOr<uint64_t> ObeyFirstLine(Input& input, CsvOptions& options) {
  TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<Source> text, ReadAsText(input));
  TENWIRE_ASSIGN_OR_RETURN(const std::string start, ReadText(*text, 6));
  if (start.find_first_of("\r\n") != 5 || !start.starts_with("sep=")) return 0;
  options.delimiter = options.delimiter.value_or(start[4]);
  return 1;
}

absl::StatusOr<char> ChooseDelimiter(Input& input, const CsvOptions& options,
                                     uint64_t skipped_lines) {
  if (options.delimiter) return *options.delimiter;
  const std::string name = absl::AsciiStrToLower(input.path());
  const bool tabs_by_name = name.ends_with(".tsv") || name.ends_with(".tsv.gz");
  char best = tabs_by_name ? '\t' : ',';
  size_t best_agreement = 0;
  char rival = 0;
  for (const char delimiter : {'\t', ',', ';', '|'}) {
    TENWIRE_ASSIGN_OR_RETURN(const Sample sample,
                             TakeSample(input, {delimiter, true, options.quotes}, skipped_lines));
    const size_t agreement = sample.Agreement();
    if (2 * agreement < sample.rows.size() || agreement == 0) continue;
    // Tabs are rarely inside text, as the others are.
    if (delimiter == '\t' && (tabs_by_name || agreement == sample.rows.size())) return delimiter;
    if (agreement == best_agreement) rival = delimiter;
    if (agreement > best_agreement)
      std::tie(best, best_agreement, rival) = std::tuple(delimiter, agreement, 0);
  }
  if (rival == 0) return best;
  return Bad(input.name(), ": the columns could be separated by ", Quoted({&best, 1}), " or by ",
             Quoted({&rival, 1}), "; say which with --delimiter");
}

// A word of the first row that has only numbers and gaps below it, unless that row has a number.
const std::string* FindWordOverNumbers(absl::Span<const SampleRow> rows) {
  if (rows.empty() || rows[0].FindNumber() != nullptr) return nullptr;
  for (size_t i = 0; i < rows[0].cells.size(); ++i) {
    const auto any_below = [&](bool (*is)(const std::string&)) {
      return std::ranges::any_of(rows.subspan(1), [&](const SampleRow& row) {
        return i < row.cells.size() && is(row.cells[i]);
      });
    };
    if (IsWord(rows[0].cells[i]) && any_below(IsNumber) && !any_below(IsWord))
      return &rows[0].cells[i];
  }
  return nullptr;
}

// The header is the first row that is as wide as most. If it is not the first of all, it has to
// look like one: words above numbers, or words after a blank line.
absl::StatusOr<const SampleRow*> FindHeader(absl::Span<const SampleRow> rows) {
  std::vector<size_t> extents(rows.size());
  std::ranges::transform(rows, extents.begin(), &SampleRow::extent);
  std::ranges::sort(extents);
  const auto is_set_off = [&](size_t i) {
    return i < rows.size() && rows[i].line.number > rows[i - 1].line.number + 1;
  };
  size_t index = 0;
  while (rows[index].extent() < extents[rows.size() / 2]) ++index;
  // A title may be as wide as the rows, and the header then follows it. So does a row of units.
  if (const std::string* word = FindWordOverNumbers(rows.subspan(index + 1))) {
    const SampleRow& next = rows[index + 1];
    if (next.extent() > rows[index].extent() || (is_set_off(index + 1) && !is_set_off(index + 2)))
      return &next;
    return Bad(next.line.Describe(), ": ", Quoted(*word),
               " stands above numbers; if this line names the columns, use --header-line ",
               next.line.number,
               ", adding --columns if it has their units, and if it is a row, --header-line ",
               rows[index].line.number,
               index == 0 ? "" : "; if the cells were split wrongly, use --delimiter");
  }
  const SampleRow& header = rows[index];
  const std::string* number = header.FindNumber();
  if (index == 0) {
    if (number == nullptr) return &header;
    return Bad(header.line.Describe(), ": ", Quoted(*number),
               " is a number, not a column's name; give the names with --columns, or take this "
               "line as they are with --header-line ",
               header.line.number);
  }
  if ((number == nullptr && is_set_off(index)) ||
      FindWordOverNumbers(rows.subspan(index)) != nullptr)
    return &header;
  return Bad(rows[0].line.Describe(), " has ", Plural(rows[0].extent(), "cell"), " and line ",
             header.line.number, " has ", header.extent(),
             ", so the first may be a title; say which names the columns with "
             "--header-line, or what separates them with --delimiter");
}

absl::Status NameColumns(const SampleRow& header, CsvLayout& layout) {
  std::set<std::string> seen;
  for (const std::string& cell : header.cells) {
    const size_t number = layout.keys.size() + 1;
    const absl::string_view name = absl::StripAsciiWhitespace(cell);
    const std::string& key =
        layout.keys.emplace_back(name.empty() ? Join("column_", number) : std::string(name));
    if (!seen.insert(key).second) {
      return Bad(header.line.Describe(), ", column ", number, ": ", Quoted(key),
                 " names two columns; give other names with --columns and --header-line");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckEncoding(const SampleRow& row) {
  const auto is_text = [](const std::string& cell) { return IsUtf8(cell) && !cell.contains('\0'); };
  if (std::ranges::all_of(row.cells, is_text)) return absl::OkStatus();
  return Bad(row.line.Describe(),
             ": not UTF-8 text; save the file as UTF-8, or convert it with iconv");
}

}  // namespace

absl::StatusOr<CsvLayout> FindCsvLayout(Input& input, CsvOptions options) {
  TENWIRE_ASSIGN_OR_RETURN(uint64_t skipped, ObeyFirstLine(input, options));
  if (options.header_line != 0) skipped = options.header_line - 1;
  TENWIRE_ASSIGN_OR_RETURN(const char delimiter, ChooseDelimiter(input, options, skipped));
  CsvLayout layout = {{delimiter, false, options.quotes}, skipped, 0, {}, options.columns};
  if (options.header_line == 0 && !options.columns.empty()) return layout;
  TENWIRE_ASSIGN_OR_RETURN(const Sample trimmed,
                           TakeSample(input, {delimiter, true, options.quotes}, skipped));
  if (trimmed.rows.empty()) {
    TENWIRE_RETURN_IF_ERROR(trimmed.ending);
    if (options.header_line == 0) return layout;
    return Bad(input.name(), ": there is no header at line ", options.header_line, " or after it");
  }
  const SampleRow* header = trimmed.rows.data();
  TENWIRE_RETURN_IF_ERROR(CheckEncoding(*header));
  if (options.header_line == 0) {
    TENWIRE_ASSIGN_OR_RETURN(header, FindHeader(trimmed.rows));
    TENWIRE_RETURN_IF_ERROR(CheckEncoding(*header));
    if (header != trimmed.rows.data())
      Tell(Join(header->line.Describe(), " names the columns; leaving out the lines above it"));
  }
  layout.header_line = header->line.number;
  layout.skipped_lines = layout.header_line - 1;
  // Spaces in the header show that those in the rows are not part of the text.
  TENWIRE_ASSIGN_OR_RETURN(const Sample exact,
                           TakeSample(input, layout.dialect, layout.skipped_lines));
  layout.dialect.trims = exact.rows.empty() || exact.rows[0].cells != header->cells;
  layout.header = header->cells;
  if (options.columns.empty()) TENWIRE_RETURN_IF_ERROR(NameColumns(*header, layout));
  return layout;
}

}  // namespace tenwire::tool
