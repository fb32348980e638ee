#ifndef TENWIRE_SRC_IO_GLOB_H_
#define TENWIRE_SRC_IO_GLOB_H_

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"

namespace tenwire::internal {

// Whether `path` has one of * ? and [.
bool IsPattern(const std::filesystem::path& path);

// The files that match a pattern of the POSIX shell, sorted, and no folders. Windows has no
// glob(3), and its own patterns differ; this gives the same answer everywhere, except that a
// backslash separates there instead of escaping.
absl::StatusOr<std::vector<std::filesystem::path>> Glob(const std::filesystem::path& pattern);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_GLOB_H_
