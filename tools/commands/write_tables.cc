// The types need a pass over all rows. While another thread makes it, the rows are written with the
// types of the first few, and only if those prove wrong, again.

#include <future>

#include "commands/write.h"
#include "formats/csv.h"
#include "formats/json_lines.h"
#include "shell/output.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr uint64_t kRowsToGuessFrom = 500;

class TableWriter {
 public:
  TableWriter(DataInputs& data, const Arguments& arguments)
      : data_(data), arguments_(arguments), layouts_(data.inputs.size()), table_(arguments) {}

  absl::StatusOr<FeatureTypes> Run() {
    for (size_t i = 0; i < layouts_.size(); ++i) {
      if (data_.formats[i] != Format::kCsv) continue;
      TENWIRE_ASSIGN_OR_RETURN(layouts_[i], FindCsvLayout(data_.inputs[i], arguments_.csv));
    }
    if (data_.formats[0] == Format::kCsv && layouts_.size() == 1 && layouts_[0].keys.empty())
      return Bad(data_.inputs[0].name(), ": there is no header and no row");
    absl::Status status = WriteRecords(arguments_, data_.inputs,
                                       [&](RecordWriter& writer) { return WriteFirst(writer); });
    if (guessed_wrongly_) {
      status = WriteRecords(arguments_, data_.inputs,
                            [&](RecordWriter& writer) { return Write(table_, writer); });
    }
    TENWIRE_RETURN_IF_ERROR(status);
    if (table_.blank_rows() != 0)
      Tell(Join("left out ", Plural(table_.blank_rows(), "row"), " of empty cells"));
    return table_.DescribeTypes();
  }

 private:
  absl::Status WriteFirst(RecordWriter& writer) {
    Table guess(arguments_, kRowsToGuessFrom);
    // A pipe cannot be written again.
    if (writer.staging_folder().empty() || !absl::IsCancelled(See(guess)) || !guess.Settle().ok()) {
      TENWIRE_RETURN_IF_ERROR(FindTypes());
      return Write(table_, writer);
    }
    auto found =
        std::async(std::launch::async | std::launch::deferred, [this] { return FindTypes(); });
    absl::Status written = Write(guess, writer);
    TENWIRE_RETURN_IF_ERROR(found.get());
    guessed_wrongly_ = !table_.HasTypesOf(guess);
    return guessed_wrongly_ ? absl::AbortedError("") : written;
  }

  absl::Status See(Table& table) {
    for (size_t i = 0; i < layouts_.size(); ++i) {
      Input& input = data_.inputs[i];
      TENWIRE_RETURN_IF_ERROR(data_.formats[i] == Format::kCsv ? SeeCsv(input, layouts_[i], table)
                                                               : SeeJsonLines(input, table));
    }
    return absl::OkStatus();
  }

  absl::Status FindTypes() {
    const Progress progress("finding types", TotalSize(data_.inputs));
    TENWIRE_RETURN_IF_ERROR(See(table_));
    return table_.Settle();
  }

  absl::Status Write(Table& table, RecordWriter& writer) {
    const Progress progress("writing", TotalSize(data_.inputs));
    for (size_t i = 0; i < layouts_.size(); ++i) {
      Input& input = data_.inputs[i];
      TENWIRE_RETURN_IF_ERROR(data_.formats[i] == Format::kCsv
                                  ? WriteCsv(input, layouts_[i], table, writer)
                                  : WriteJsonLines(input, table, writer));
    }
    if (writer.records() != 0 || arguments_.format || data_.formats.back() != Format::kJsonLines)
      return absl::OkStatus();
    return EmptyInputError(data_.inputs.back());
  }

  DataInputs& data_;
  const Arguments& arguments_;
  std::vector<CsvLayout> layouts_;
  Table table_;
  bool guessed_wrongly_ = false;
};

}  // namespace

absl::StatusOr<FeatureTypes> WriteTables(DataInputs& data, const Arguments& arguments) {
  if (arguments.split || arguments.whole)
    return Bad("--split and --whole are for arrays, not for CSV or JSON Lines");
  return TableWriter(data, arguments).Run();
}

}  // namespace tenwire::tool
