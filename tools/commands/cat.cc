#include <memory>
#include <optional>

#include "commands/commands.h"
#include "formats/record_json.h"
#include "shell/output.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {

absl::Status Cat(const Arguments& arguments) {
  constexpr size_t kChunk = size_t{64} << 10;
  TENWIRE_ASSIGN_OR_RETURN(std::vector<Input> inputs, ListRecordFiles(arguments));
  for (const Input& input : inputs) TENWIRE_RETURN_IF_ERROR(CheckNotAnInput("-", input.path()));
  std::unique_ptr<MessageType> type;
  if (!arguments.descriptor_set.empty()) {
    TENWIRE_ASSIGN_OR_RETURN(type, MessageType::Load(arguments.descriptor_set, arguments.message));
  }
  const bool terminal = IsTerminal(Stream::kOutput);
  std::optional<Progress> progress;
  if (!terminal && arguments.limit == UINT64_MAX) progress.emplace("printing", TotalSize(inputs));
  JsonText json(arguments.pretty.value_or(terminal));
  RecordPrinter printer(arguments.features, std::move(type), json);
  uint64_t records = 0;
  const absl::Status status = WriteFile("-", Content::kText, arguments, [&](Sink& out) {
    size_t whole = 0;  // The lines of a record that failed are not printed.
    const auto print = [&](std::string_view record, const RecordReader& reader) {
      if (const absl::Status printed = printer.Print(record); !printed.ok())
        return At(LastRecordOf(reader), printed);
      ++records;
      whole = json.text().size();
      if (whole < kChunk && !terminal) return absl::OkStatus();
      absl::Status written = out.Write(json.text());
      json.Clear();
      whole = 0;
      return written;
    };
    absl::Status read = ForEachRecord(inputs, arguments.skip, arguments.limit, {}, print);
    read.Update(out.Write(json.text().substr(0, whole)));
    return read;
  });
  if (!status.ok()) return OutputIsClosed() ? absl::OkStatus() : status;
  if (const std::string* key = printer.FindUnseenKey(); key != nullptr && records != 0) {
    Tell(Join("none of these records has the feature ", Quoted(*key)));
  }
  return absl::OkStatus();
}

}  // namespace tenwire::tool
