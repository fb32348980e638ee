// Standard error: messages, and a progress bar below them. Only the main thread may Tell.

#ifndef TENWIRE_TOOLS_SHELL_TERMINAL_H_
#define TENWIRE_TOOLS_SHELL_TERMINAL_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "shell/system.h"
#include "shell/text.h"

namespace tenwire::tool {

enum class Colour : uint8_t { kBold = 1, kFaint = 2, kRed = 31, kGreen = 32, kCyan = 36 };

// `text` in colour, if `stream` is a terminal and NO_COLOR is not set.
std::string Paint(Stream stream, Colour colour, std::string_view text);

// Prints a line.
void Tell(std::string_view message);
void Tell(const absl::Status& error);

// While one lives, a terminal shows how far the reading has come. `total` is 0 if unknown.
class Progress {
 public:
  Progress(std::string_view activity, uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Counts bytes that were read.
  static void Advance(uint64_t bytes);

  // Clears the bar's line, for something else to be printed there.
  static void Hide();
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_SHELL_TERMINAL_H_
