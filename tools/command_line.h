#ifndef TENWIRE_TOOLS_COMMAND_LINE_H_
#define TENWIRE_TOOLS_COMMAND_LINE_H_

#include <variant>

#include "absl/status/status.h"
#include "shell/arguments.h"

namespace tenwire::tool {

inline constexpr int kFailed = 1;
inline constexpr int kBadUsage = 2;

struct Invocation {
  absl::Status (*command)(const Arguments&) = nullptr;
  Arguments arguments;
};

// Returns what to run; or, having printed help or a complaint, the exit status.
std::variant<Invocation, int> ParseCommandLine(int argc, char** argv);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_COMMAND_LINE_H_
