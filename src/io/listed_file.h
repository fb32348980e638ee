#ifndef TENWIRE_SRC_IO_LISTED_FILE_H_
#define TENWIRE_SRC_IO_LISTED_FILE_H_

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/descriptor.h"
#include "tenwire/file.h"

namespace tenwire::internal {

// A file to read later. It must be the same one by then, or a set of shards that is overwritten
// meanwhile would be read part old and part new.
struct ListedFile {
  // Whatever is wrong with a file, opening it will say.
  static std::vector<ListedFile> Of(std::vector<std::filesystem::path> paths);

  absl::StatusOr<Descriptor> OpenDescriptor() const;
  absl::StatusOr<std::unique_ptr<InputFile>> Open(uint64_t offset = 0) const;
  absl::Status ReplacedError() const;

  std::string name;
  std::filesystem::path path;  // Absolute.
  FileId id;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_LISTED_FILE_H_
