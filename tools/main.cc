#include <exception>
#include <iostream>
#include <new>

#include "command_line.h"
#include "shell/interrupt.h"
#include "shell/terminal.h"

namespace tenwire::tool {
namespace {

int Run(int argc, char** argv) {
  SetUpStreams();
  const std::variant<Invocation, int> parsed = ParseCommandLine(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& [command, arguments] = std::get<Invocation>(parsed);
  CleanUpOnInterrupt();
  absl::Status status = command(arguments);
  if (!std::cout.flush()) status.Update(absl::UnavailableError("standard output: cannot write"));
  if (status.ok()) return 0;
  if (OutputIsClosed()) DieOfClosedPipe();
  Tell(status);
  return kFailed;
}

}  // namespace
}  // namespace tenwire::tool

int main(int argc, char** argv) try {
  return tenwire::tool::Run(argc, argv);
} catch (const std::bad_alloc&) {
  std::cerr << "tenwire: out of memory\n";
  return tenwire::tool::kFailed;
} catch (const std::exception& error) {
  std::cerr << "tenwire: " << tenwire::tool::Printable(error.what()) << "\n";
  return tenwire::tool::kFailed;
}
