// The outputs that arguments name, where - is standard output. Each appears whole or not at all,
// also when the tool is interrupted, and none may be one of the inputs.

#ifndef TENWIRE_TOOLS_SHELL_OUTPUT_H_
#define TENWIRE_TOOLS_SHELL_OUTPUT_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "shell/arguments.h"
#include "shell/input.h"
#include "tenwire/record_writer.h"

namespace tenwire::tool {

absl::Status CheckNotAnInput(const std::string& output, const std::string& input);

// Only text goes to a terminal.
enum class Content : uint8_t { kText, kBinary };

// Each starts its output, has `fill` write to it, and commits it.
absl::Status WriteFile(const std::string& path, Content content, const Arguments& arguments,
                       absl::FunctionRef<absl::Status(Sink&)> fill);

// Also prints a summary.
absl::Status WriteRecords(const Arguments& arguments, const std::vector<Input>& inputs,
                          absl::FunctionRef<absl::Status(RecordWriter&)> fill);

// `fill` is given a new folder. With --force, its files join those of an existing one.
absl::Status WriteFolder(const Arguments& arguments, const std::vector<Input>& inputs,
                         absl::FunctionRef<absl::Status(const std::filesystem::path&)> fill);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_SHELL_OUTPUT_H_
