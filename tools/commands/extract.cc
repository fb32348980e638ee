#include "commands/extract.h"

#include <vector>

#include "absl/strings/match.h"
#include "commands/commands.h"
#include "shell/record_input.h"
#include "shell/text.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {

absl::Status Extract(const Arguments& arguments) {
  TENWIRE_ASSIGN_OR_RETURN(std::vector<Input> inputs, ListRecordFiles(arguments));
  if (arguments.output != "-" && !absl::EndsWithIgnoreCase(arguments.output, ".npy"))
    return ExtractFiles(inputs, arguments);
  if (arguments.name_feature)
    return Bad("--name-feature names the files of a folder, but the output is one array");
  return ExtractArray(inputs, arguments);
}

}  // namespace tenwire::tool
