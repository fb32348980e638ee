// The subcommands. Each is in a file of its name.

#ifndef TENWIRE_TOOLS_COMMANDS_COMMANDS_H_
#define TENWIRE_TOOLS_COMMANDS_COMMANDS_H_

#include "absl/status/status.h"
#include "shell/arguments.h"

namespace tenwire::tool {

absl::Status Write(const Arguments& arguments);
absl::Status Cat(const Arguments& arguments);
absl::Status ShowSchema(const Arguments& arguments);
absl::Status Extract(const Arguments& arguments);
absl::Status Convert(const Arguments& arguments);
absl::Status Encode(const Arguments& arguments);
absl::Status Decode(const Arguments& arguments);
absl::Status Count(const Arguments& arguments);
absl::Status Verify(const Arguments& arguments);
absl::Status Index(const Arguments& arguments);
absl::Status Repair(const Arguments& arguments);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_COMMANDS_COMMANDS_H_
