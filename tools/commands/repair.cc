#include <cstdint>
#include <string_view>

#include "commands/commands.h"
#include "shell/output.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {

absl::Status Repair(const Arguments& arguments) {
  TENWIRE_ASSIGN_OR_RETURN(std::vector<Input> inputs, ListRecordFiles(arguments));
  uint64_t ranges = 0;
  const auto note = [&](const SkippedRange& range) {
    Tell(range.Describe());
    ++ranges;
    return absl::OkStatus();
  };
  TENWIRE_RETURN_IF_ERROR(WriteRecords(arguments, inputs, [&](RecordWriter& writer) {
    const Progress progress("repairing", TotalSize(inputs));
    return ForEachRecord(inputs, 0, UINT64_MAX, {.max_record_bytes = UINT64_MAX, .salvage = note},
                         [&](std::string_view record, const RecordReader& /*from*/) {
                           return writer.Write(record);
                         });
  }));
  Tell(ranges == 0 ? "found no damage"
                   : Join("data was lost in ", Plural(ranges, "place"), ", as listed above"));
  return absl::OkStatus();
}

}  // namespace tenwire::tool
