#include <cstdint>
#include <string>
#include <vector>

#include "commands/commands.h"
#include "shell/output.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/random_access_reader.h"
#include "tenwire/record_files.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {

absl::Status Index(const Arguments& arguments) {
  TENWIRE_ASSIGN_OR_RETURN(const std::vector<Input> inputs, ListRecordFiles(arguments));
  if (inputs.size() > 1 && !arguments.output.empty())
    return Bad("--output takes the index of one file only");
  for (const Input& input : inputs) {
    if (input.path() == "-") return Bad("standard input cannot be indexed");
    const std::string output =
        arguments.output.empty() ? IndexPathOf(input.path()).string() : arguments.output;
    uint64_t records = 0;
    TENWIRE_RETURN_IF_ERROR(CheckNotAnInput(output, input.path()));
    TENWIRE_RETURN_IF_ERROR(WriteFile(output, Content::kText, arguments, [&](Sink& index) {
      TENWIRE_ASSIGN_OR_RETURN(records, WriteIndex(input.path(), index));
      return absl::OkStatus();
    }));
    Tell(Join("indexed ", Plural(records, "record"), " in ",
              output == "-" ? "standard output" : output));
  }
  return absl::OkStatus();
}

}  // namespace tenwire::tool
