#ifndef TENWIRE_SRC_IO_STAGING_FOLDER_H_
#define TENWIRE_SRC_IO_STAGING_FOLDER_H_

#include <filesystem>
#include <new>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/descriptor.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {

// A new folder for unfinished files, removed with its content unless it is released. Hidden files
// would not do: TensorFlow's patterns match those, and it would read them as data.
class StagingFolder {
 public:
  static absl::StatusOr<StagingFolder> Create(const std::filesystem::path& parent) {
    TENWIRE_ASSIGN_OR_RETURN(std::filesystem::path path, MakeUniqueFolder(parent / ".tenwire-"));
    return StagingFolder(std::move(path));
  }

  StagingFolder(StagingFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  StagingFolder& operator=(StagingFolder&&) = delete;
  ~StagingFolder() { Remove(); }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path Release() { return std::exchange(path_, {}); }

  // Nobody could act on an error, and a destructor must not throw for lack of memory.
  void Remove() try {
    if (std::error_code ignored; !path_.empty()) std::filesystem::remove_all(Release(), ignored);
  } catch (const std::bad_alloc&) {
    return;
  }

 private:
  explicit StagingFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

inline absl::Status ExistsError() {
  return absl::AlreadyExistsError("the file exists; remove it, or ask to overwrite it");
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_STAGING_FOLDER_H_
