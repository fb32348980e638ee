#include "formats/csv_parser.h"

#include <csv.h>

#include <algorithm>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr size_t kChunk = size_t{64} << 10;

// Otherwise a quote that is never closed would gather the whole file.
constexpr size_t kLongestRow = size_t{256} << 20;

constexpr unsigned char kStrict = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL;

class Parser {
 public:
  using Consumer = absl::FunctionRef<absl::Status(Cells, const Line&)>;

  Parser(CsvDialect dialect, Line start, Consumer consume)
      : consume_(consume), dialect_(dialect), skipped_(start.number), line_{start.input, 1} {
    csv_init(&parser_, kStrict);
    csv_set_delim(&parser_, static_cast<unsigned char>(dialect.delimiter));
    if (dialect.quotes == false) csv_set_quote(&parser_, 0);
    csv_set_blk_size(&parser_, kChunk);
    csv_set_space_func(&parser_, dialect.trims ? IsSpace : IsNothing);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&parser_); }

  absl::Status Feed(std::string_view text) {
    for (; line_.number <= skipped_ && !text.empty(); text.remove_prefix(1)) Pass(text[0]);
    while (!text.empty() && status_.ok()) {
      const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      text.remove_prefix(line.size());
      if (!TakePlainLine(line)) TENWIRE_RETURN_IF_ERROR(Parse(line));
    }
    if (csv_get_buffer_size(&parser_) + text_.size() + ends_.size() > kLongestRow) {
      return Fail("the row is longer than 256 MiB; is a quote not closed?");
    }
    return Result();
  }

  absl::Status Finish() {
    if (csv_fini(&parser_, OnCell, OnRow, this) != 0)
      return Fail("a quote is never closed; to take quotes as letters, use --no-quotes");
    return Result();
  }

 private:
  absl::Status Parse(std::string_view text) {
    between_rows_ = false;
    while (!text.empty() && status_.ok()) {
      text.remove_prefix(csv_parse(&parser_, text.data(), text.size(), OnCell, OnRow, this));
      if (text.empty()) break;
      if (csv_error(&parser_) != CSV_EPARSE)
        return absl::ResourceExhaustedError("out of memory for a cell");
      if (parser_.quoted != 0)
        return Fail(
            "text follows a closing quote; write a quote inside quotes twice, or take all quotes "
            "as letters with --no-quotes");
      // A quote in a cell that is not quoted, as in 5" nail, is just a letter.
      csv_set_opts(&parser_, CSV_REPALL_NL);
      text.remove_prefix(csv_parse(&parser_, text.data(), 1, OnCell, OnRow, this));
      csv_set_opts(&parser_, kStrict);
    }
    return absl::OkStatus();
  }

  // libcsv goes a letter at a time. Most rows are one line with nothing to trim and no quote inside
  // a cell, and those need only be split. Any other is left untouched.
  bool TakePlainLine(std::string_view line) {
    constexpr size_t kNone = std::string_view::npos;
    if (!between_rows_ || dialect_.trims || !line.ends_with('\n')) return false;
    line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
    if (line.empty() || line.contains('\r')) return false;
    cells_.clear();
    for (size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
      if (line.substr(start).starts_with('"') && dialect_.quotes != false) {
        end = line.find('"', ++start);
        if (end == kNone) return false;
        cells_.push_back(line.substr(start, end - start));
        ++end;
        if (end < line.size() && line[end] != dialect_.delimiter) return false;
      } else {
        end = std::min(line.find(dialect_.delimiter, start), line.size());
        cells_.push_back(line.substr(start, end - start));
      }
    }
    status_ = consume_(cells_, line_);
    ++line_.number;
    return true;
  }

  static int IsSpace(unsigned char letter) { return letter == ' ' ? 1 : 0; }
  static int IsNothing(unsigned char /*letter*/) { return 0; }

  static void OnCell(void* data, size_t size, void* self) {
    static_cast<Parser*>(self)->Guard([&](Parser& parser) {
      parser.text_.append(static_cast<const char*>(data), size);
      parser.ends_.push_back(parser.text_.size());
    });
  }

  static void OnRow(int end, void* self) {
    static_cast<Parser*>(self)->Guard(
        [&](Parser& parser) { parser.EndRow(static_cast<char>(end)); });
  }

  // An exception must not pass through C.
  template <typename Step>
  void Guard(Step step) noexcept {
    try {
      if (status_.ok()) step(*this);
    } catch (...) {
      thrown_ = std::current_exception();
      status_ = absl::AbortedError("");
    }
  }

  void EndRow(char end) {
    const bool breaks = text_.contains('\n') || text_.contains('\r');
    const bool doubts_quotes = dialect_.delimiter == '\t' && !dialect_.quotes.has_value();
    if (breaks && doubts_quotes && text_.contains('\t')) {
      status_ = Bad(line_.Describe(),
                    ": quotes enclose both tabs and line breaks, and so may have joined rows; say "
                    "what they are with --quotes or --no-quotes");
    } else if (!ends_.empty()) {
      previous_ = 0;
      cells_.clear();
      size_t start = 0;
      for (const size_t stop : ends_)
        cells_.emplace_back(text_.data() + start, stop - start), start = stop;
      status_ = consume_(cells_, line_);
    }
    if (breaks) {
      for (const char letter : text_) Pass(letter);
      previous_ = 0;
    }
    Pass(end);
    between_rows_ = end == '\n';
    text_.clear();
    ends_.clear();
  }

  // Counts lines, which end with LF, CR or both.
  void Pass(char letter) {
    if (letter == '\r' || (letter == '\n' && previous_ != '\r')) ++line_.number;
    previous_ = letter;
  }

  absl::Status Result() const {
    if (thrown_) std::rethrow_exception(thrown_);
    return status_;
  }

  absl::Status Fail(const char* cause) const {
    TENWIRE_RETURN_IF_ERROR(Result());
    return Bad(line_.Describe(), ", column ", ends_.size() + 1, ": ", cause);
  }

  csv_parser parser_ = {};
  Consumer consume_;
  CsvDialect dialect_;
  uint64_t skipped_;
  Line line_;  // Where the row starts.
  char previous_ = 0;
  bool between_rows_ = false;
  std::string text_;
  std::vector<size_t> ends_;
  std::vector<std::string_view> cells_;
  absl::Status status_;
  std::exception_ptr thrown_;
};

}  // namespace

bool IsBlank(Cells cells) {
  return std::ranges::all_of(cells, [](std::string_view cell) {
    return cell.find_first_not_of(" \t") == std::string_view::npos;
  });
}

absl::Status ParseCsv(Source& text, CsvDialect dialect, Line start,
                      absl::FunctionRef<absl::Status(Cells, const Line&)> consume) {
  Parser parser(dialect, start, consume);
  TENWIRE_ASSIGN_OR_RETURN(Buffer chunk, Buffer::Allocate(kChunk));
  while (true) {
    TENWIRE_ASSIGN_OR_RETURN(const size_t size, text.Read(chunk.span()));
    if (size == 0) return parser.Finish();
    TENWIRE_RETURN_IF_ERROR(parser.Feed(chunk.view().substr(0, size)));
  }
}

}  // namespace tenwire::tool
