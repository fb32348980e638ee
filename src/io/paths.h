// Paths as text, and what can go wrong with them, on any system.

#ifndef TENWIRE_SRC_IO_PATHS_H_
#define TENWIRE_SRC_IO_PATHS_H_

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"

namespace tenwire::internal {

// Text is UTF-8 on Windows too, where std::filesystem would use the code page. Elsewhere these keep
// the bytes as they are.
std::string NameOf(const std::filesystem::path& path);
std::filesystem::path PathOf(std::string_view name);

// Fails for a path that system calls would cut short or not take at all.
absl::Status CheckPath(const std::filesystem::path& path);

// An error of the system as "`action`: cause". ErrnoOf gets its number back.
absl::Status ErrnoError(int number, const char* action);
absl::Status ToStatus(const std::error_code& error, const char* action);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_PATHS_H_
