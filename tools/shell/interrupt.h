// Removing unfinished output when the tool is interrupted, whatever it is waiting for.

#ifndef TENWIRE_TOOLS_SHELL_INTERRUPT_H_
#define TENWIRE_TOOLS_SHELL_INTERRUPT_H_

#include <filesystem>
#include <mutex>

namespace tenwire::tool {

// Must be called before any thread starts.
void CleanUpOnInterrupt();

// An interrupt waits while this lives: between making a folder and naming it below, and during a
// commit. It does not wait for long if there is nothing to remove, as with a pipe.
[[nodiscard]] std::unique_lock<std::timed_mutex> HoldInterrupts();

// Names the folder that an interrupt removes, in place of any other. Empty for none.
void RemoveOnInterrupt(const std::filesystem::path& folder);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_SHELL_INTERRUPT_H_
