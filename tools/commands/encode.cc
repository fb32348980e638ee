#include <memory>
#include <utility>

#include "commands/commands.h"
#include "formats/npy_reader.h"
#include "shell/output.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {

absl::Status Encode(const Arguments& arguments) {
  Input input(arguments.inputs[0]);
  TENWIRE_RETURN_IF_ERROR(CheckNotAnInput(arguments.output, input.path()));
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<Source> source, input.Read());
  NpyReader array(std::move(source), input.name(), arguments.dtype);
  const Progress progress("encoding", input.size());
  return WriteFile(arguments.output, Content::kBinary, arguments, [&](Sink& out) {
    TENWIRE_RETURN_IF_ERROR(array.NextArray().status());
    TENWIRE_ASSIGN_OR_RETURN(const TensorView tensor, array.Whole());
    TENWIRE_RETURN_IF_ERROR(SerializeTo(tensor, out));
    return array.CheckEnd();
  });
}

}  // namespace tenwire::tool
