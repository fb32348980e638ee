// The operating system's files, as a Source and a Sink. Every error names the file.

#ifndef TENWIRE_FILE_H_
#define TENWIRE_FILE_H_

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenwire/stream.h"

namespace tenwire {

// The `errno` of the system call that an error of this library came from, or 0.
int ErrnoOf(const absl::Status& status);

// A file, pipe or device being read from start to end.
class InputFile : public Source {
 public:
  static absl::StatusOr<std::unique_ptr<InputFile>> Open(const std::filesystem::path& path);
  static absl::StatusOr<std::unique_ptr<InputFile>> StandardInput();

  // What error messages call the file.
  virtual const std::string& name() const = 0;
};

// A regular file that can be read at any offset, by several threads at once.
class RandomAccessFile : public Sink {
 public:
  // Only to read.
  static absl::StatusOr<std::unique_ptr<RandomAccessFile>> Open(const std::filesystem::path& path);

  // An empty file in `folder`, which Write adds to. It cannot be left behind, even by a crash.
  static absl::StatusOr<std::unique_ptr<RandomAccessFile>> Temporary(
      const std::filesystem::path& folder);

  // The size at the opening, plus what was written.
  virtual uint64_t size() const = 0;

  // Fills `out` with the bytes at `offset`, as far as there are any, and returns the count.
  virtual absl::StatusOr<size_t> ReadAt(uint64_t offset, absl::Span<char> out) const = 0;
};

struct FileOptions {
  // Replace an existing file at the commit. Otherwise it is an error, at the start.
  bool overwrite = false;

  // Wait at the commit until the file and its name are on the disk, so that they survive a power
  // cut.
  bool sync = true;
};

// A file that appears whole or not at all.
//
// Bytes go to a folder `.tenwire-<random>` beside the target, and Commit moves the file out of it.
// Destroying the object before that removes the folder. A pipe or a device is written directly.
// The first error sticks: every later call returns it.
class OutputFile : public Sink {
 public:
  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::filesystem::path& path,
                                                            const FileOptions& options = {});
  static absl::StatusOr<std::unique_ptr<OutputFile>> StandardOutput();

  // What error messages call the file.
  virtual const std::string& name() const = 0;

  // Where the bytes are until the commit, for a program that has to clean up when it is
  // interrupted. Empty for a pipe or a device.
  virtual std::filesystem::path staging_folder() const { return {}; }

  // Finishes the file and gives it its name. If only the naming fails, the finished file is kept
  // and the error says where.
  virtual absl::Status Commit() = 0;

  // Finishes the file but leaves it in the staging folder, and returns its path there; an empty
  // path for a pipe or a device.
  virtual absl::StatusOr<std::filesystem::path> Keep() = 0;
};

// Renames a file, or a folder that has no other in its way, in one step. Without `overwrite`, an
// existing `to` is kAlreadyExists. On Windows it waits for programs that hold new files for a
// moment.
absl::Status RenameFile(const std::filesystem::path& from, const std::filesystem::path& to,
                        bool overwrite);

}  // namespace tenwire

#endif  // TENWIRE_FILE_H_
