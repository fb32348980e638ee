#include <memory>

#include "commands/commands.h"
#include "formats/npy_writer.h"
#include "shell/output.h"
#include "shell/text.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {

absl::Status Decode(const Arguments& arguments) {
  Input input(arguments.inputs[0]);
  TENWIRE_RETURN_IF_ERROR(CheckNotAnInput(arguments.output, input.path()));
  TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<Source> source, input.Read());
  if (source->Remaining().value_or(0) > kMaxMessageBytes)
    return Bad(input.name(), ": a TensorProto must be smaller than 2 GiB");
  return WriteFile(arguments.output, Content::kBinary, arguments, [&](Sink& out) {
    TENWIRE_ASSIGN_OR_RETURN(const LoadedBytes proto, ReadUpTo(*source, kMaxMessageBytes + 1));
    Tensor storage;
    const ParseOptions options = {.dtype = arguments.dtype,
                                  .max_fill_bytes = arguments.max_fill_bytes};
    const absl::StatusOr<TensorView> tensor = ViewOrParseTensor(proto.view(), storage, options);
    TENWIRE_RETURN_IF_ERROR(At(input.name(), tensor.ok()
                                                 ? CheckFitsNpy(*tensor, arguments.max_fill_bytes)
                                                 : tensor.status()));
    NoteRawItems(tensor->dtype());
    return WriteNpy(*tensor, out);
  });
}

}  // namespace tenwire::tool
