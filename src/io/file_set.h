#ifndef TENWIRE_SRC_IO_FILE_SET_H_
#define TENWIRE_SRC_IO_FILE_SET_H_

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/staging_folder.h"
#include "tenwire/file.h"

namespace tenwire::internal {

// Files in one folder that appear together, in place of an older set.
//
// No system can rename several files at once. So the commit first moves all of the old set to `old`
// in the staging folder, and then moves the new files out of `new`. Wherever it is interrupted, the
// folder has part of one set and never of both, and the rest is in the staging folder. `new` exists
// only from when it is complete until the commit is, so without it there is nothing to recover.
class FileSet {
 public:
  // Tells whether a file's name belongs to such a set, old or new.
  using Membership = std::function<bool(std::string_view name)>;

  // The set lies in the folder of `path`, and errors about all of it are given that name.
  static absl::StatusOr<FileSet> Create(const std::filesystem::path& path, Membership is_member,
                                        const FileOptions& options);

  // Starts another file, which errors call `name`. Its Commit only finishes it. It is one of
  // `open_files` that are written at the same time.
  absl::StatusOr<std::unique_ptr<OutputFile>> Add(std::string name, size_t open_files);

  const std::filesystem::path& staging_folder() const { return staging_.path(); }

  // Both need all files finished, and take their names in the order they were added. If publishing
  // fails, the old set is put back, the new one is kept, and the error says where.
  absl::Status Commit(const std::vector<std::string>& names);
  absl::StatusOr<std::filesystem::path> Keep(const std::vector<std::string>& names);

 private:
  FileSet(std::string name, StagingFolder staging, Membership is_member,
          const FileOptions& options);

  std::filesystem::path folder() const { return staging_.path().parent_path(); }
  bool IsMemberInOtherCase(const std::string& name) const;
  absl::StatusOr<std::vector<std::string>> ListOld() const;
  absl::Status GiveNames(const std::vector<std::string>& names) const;
  absl::Status Publish(const std::vector<std::string>& names) const;
  absl::Status Sync(const std::filesystem::path& path) const;

  std::string name_;
  StagingFolder staging_;
  Membership is_member_;
  FileOptions options_;
  size_t size_ = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_FILE_SET_H_
