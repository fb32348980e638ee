// What the tool needs of the operating system beyond the standard library.

#ifndef TENWIRE_TOOLS_SHELL_SYSTEM_H_
#define TENWIRE_TOOLS_SHELL_SYSTEM_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace tenwire::tool {

enum class Stream : uint8_t { kInput = 0, kOutput = 1, kError = 2 };

// Has the standard streams pass bytes unchanged, and a terminal take UTF-8 and escapes.
void SetUpStreams();

// A path to what the stream is connected to, if that is a file.
std::filesystem::path PathOf(Stream stream);

// Sends standard error nowhere.
void SilenceErrors();

bool IsTerminal(Stream stream);

// Of standard error.
size_t TerminalWidth();

// Whether standard output is a pipe that nobody reads any more.
bool OutputIsClosed();

// Ends the process quietly, as writing to a closed pipe does.
[[noreturn]] void DieOfClosedPipe();

// On Ctrl-C and other requests to end, runs `clean_up` on a thread of its own and then lets the
// signal end the process. Must be called before any other thread starts.
void OnInterrupt(void (*clean_up)());

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_SHELL_SYSTEM_H_
