#include "commands/write.h"

#include <memory>
#include <string>
#include <vector>

#include "commands/commands.h"
#include "formats/arrays.h"
#include "formats/npz.h"
#include "formats/safetensors.h"
#include "shell/output.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

absl::Status WriteInputs(DataInputs& data, const Arguments& arguments, ArrayWriter& arrays) {
  std::vector<NamedArray> named;
  const Progress progress("writing", TotalSize(data.inputs));
  for (size_t i = 0; i < data.inputs.size(); ++i) {
    Input& input = data.inputs[i];
    if (data.formats[i] != Format::kNpy) {
      TENWIRE_ASSIGN_OR_RETURN(std::vector<NamedArray> entries,
                               data.formats[i] == Format::kNpz ? OpenNpz(input, arguments.dtype)
                                                               : OpenSafetensors(input));
      TENWIRE_RETURN_IF_ERROR(arrays.WriteExamples(std::move(entries), input.name()));
      continue;
    }
    TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<Source> source, input.Read());
    auto file = std::make_unique<NpyReader>(std::move(source), input.name(), arguments.dtype,
                                            data.keys[i].has_value());
    if (!data.keys[i] && arguments.whole)
      return Bad(input.name(), ": with --whole it needs a name, as in x=", input.path());
    TENWIRE_RETURN_IF_ERROR(data.keys[i] ? file->NextArray().status() : arrays.WriteTensors(*file));
    if (data.keys[i]) named.push_back({*data.keys[i], std::move(file)});
  }
  if (!named.empty()) TENWIRE_RETURN_IF_ERROR(arrays.WriteExamples(std::move(named), "the arrays"));
  return arrays.CheckTypesWereUsed();
}

absl::StatusOr<FeatureTypes> WriteArrays(DataInputs& data, const Arguments& arguments) {
  FeatureTypes types;
  TENWIRE_RETURN_IF_ERROR(WriteRecords(arguments, data.inputs, [&](RecordWriter& writer) {
    ArrayWriter arrays(arguments, writer);
    TENWIRE_RETURN_IF_ERROR(WriteInputs(data, arguments, arrays));
    types = arrays.DescribeTypes();
    return absl::OkStatus();
  }));
  return types;
}

}  // namespace

absl::Status Write(const Arguments& arguments) {
  constexpr size_t kMostLines = 100;
  TENWIRE_ASSIGN_OR_RETURN(DataInputs data, ListDataInputs(arguments));
  for (size_t i = 0; i < data.inputs.size(); ++i) {
    if (data.formats[i] != Format::kNpy) TENWIRE_RETURN_IF_ERROR(data.inputs[i].Keep());
  }
  TENWIRE_ASSIGN_OR_RETURN(const FeatureTypes types,
                           (IsText(data.formats[0]) ? WriteTables : WriteArrays)(data, arguments));
  for (const std::string& type : absl::MakeSpan(types).subspan(0, kMostLines)) Tell("  " + type);
  if (types.size() > kMostLines)
    Tell(Join("  and ", types.size() - kMostLines, " more, which `tenwire schema` shows"));
  return absl::OkStatus();
}

}  // namespace tenwire::tool
