#include <filesystem>
#include <random>
#include <system_error>
#include <vector>

#include "commands/commands.h"
#include "commands/shuffler.h"
#include "shell/output.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

const ReadOptions& AnySize() {
  static const ReadOptions options = {.max_record_bytes = UINT64_MAX};
  return options;
}

// --skip and --limit count in the shuffled order, so one seed divides a dataset into random parts.
absl::Status Shuffle(std::vector<Input>& inputs, const Arguments& arguments, RecordWriter& writer) {
  // The output's disk has room for the data, which the temporary folder may not.
  std::filesystem::path folder = writer.staging_folder();
  std::error_code absent;  // Making a file will say.
  if (folder.empty()) folder = std::filesystem::temp_directory_path(absent);
  Shuffler shuffler(arguments.memory, folder);
  std::mt19937_64 keys(*arguments.seed);
  uint64_t bytes = 0;
  {
    const Progress progress("reading", TotalSize(inputs));
    TENWIRE_RETURN_IF_ERROR(
        ForEachRecord(inputs, 0, UINT64_MAX, AnySize(),
                      [&](std::string_view record, const RecordReader& /*from*/) {
                        bytes += record.size() + 24;  // As a temporary file has it.
                        return shuffler.Add(keys(), record);
                      }));
  }
  const Progress progress("shuffling", bytes);
  uint64_t index = 0;
  return shuffler.Finish([&](std::string_view record) {
    const bool wanted = index >= arguments.skip && index - arguments.skip < arguments.limit;
    ++index;
    return wanted ? writer.Write(record) : absl::OkStatus();
  });
}

}  // namespace

absl::Status Convert(const Arguments& arguments) {
  TENWIRE_ASSIGN_OR_RETURN(std::vector<Input> inputs, ListRecordFiles(arguments));
  return WriteRecords(arguments, inputs, [&](RecordWriter& writer) {
    if (arguments.seed) return Shuffle(inputs, arguments, writer);
    const Progress progress("converting", TotalSize(inputs));
    return ForEachRecord(inputs, arguments.skip, arguments.limit, AnySize(),
                         [&](std::string_view record, const RecordReader& /*from*/) {
                           return writer.Write(record);
                         });
  });
}

}  // namespace tenwire::tool
