// The files of the operating system, written once for POSIX and once for Windows. The rest of
// src/io builds on this and on std::filesystem.

#ifndef TENWIRE_SRC_IO_DESCRIPTOR_H_
#define TENWIRE_SRC_IO_DESCRIPTOR_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace tenwire::internal {

// Tells a file from any other that exists at the same time.
using FileId = std::pair<uint64_t, uint64_t>;

// An open file. Errors give the action and the cause; callers add the file's name.
class Descriptor {
 public:
#if defined(_WIN32)
  using Handle = intptr_t;
#else
  using Handle = int;
#endif

  // Also sets `id`, unless that is null.
  static absl::StatusOr<Descriptor> OpenToRead(const std::filesystem::path& path,
                                               FileId* id = nullptr);
  static absl::StatusOr<Descriptor> OpenDeviceToWrite(const std::filesystem::path& path);
  static absl::StatusOr<Descriptor> CreateNew(const std::filesystem::path& path);

  // A file to write and read, named `prefix` plus random characters. It goes when it is closed,
  // however the process ends.
  static absl::StatusOr<Descriptor> CreateTemporary(const std::filesystem::path& prefix);

  // Opens a file to read it and to write at its end. With `create` it must be new, and otherwise
  // exist.
  static absl::StatusOr<Descriptor> OpenToAppend(const std::filesystem::path& path, bool create);

  // Duplicates, so that closing them leaves the process's streams open.
  static absl::StatusOr<Descriptor> StandardInput();
  static absl::StatusOr<Descriptor> StandardOutput();

  Descriptor() = default;
  explicit Descriptor(Handle owned) : handle_(owned) {}
  Descriptor(Descriptor&& other) noexcept : handle_(std::exchange(other.handle_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Descriptor() { Close().IgnoreError(); }

  absl::StatusOr<size_t> Read(absl::Span<char> out) const;

  // Reads at `offset` until `out` is full or the file ends. Safe to call from several threads. The
  // read position is undefined afterwards.
  absl::StatusOr<size_t> ReadAt(uint64_t offset, absl::Span<char> out) const;

  // Moves the read position of a regular file by `distance` bytes. Returns false if it cannot.
  bool SeekBy(int64_t distance) const;

  // Whether the process had already used a quarter of its descriptor limit when this was opened.
  // Such a descriptor should not be kept open only to save time.
  bool IsScarce() const;

  // Whether this regular file has been removed, or cut to before the read position.
  bool LostBytes() const;

  // Takes the file's advisory lock. Returns false if another has it.
  bool TryLock() const;

  // Closing would leave the lock with any child that was forked meanwhile.
  void Unlock() const;

  // The bytes between the read position and the end, if this is a regular file.
  std::optional<uint64_t> Remaining() const;

  // Writes all of `bytes`. A closed pipe or a file size limit is an error, never a fatal signal.
  absl::Status Write(std::string_view bytes) const;

  // Reserves disk space without changing the file's size, where that speeds up writing. Returns
  // false elsewhere. Truncate releases what was not used.
  bool Preallocate(uint64_t offset, uint64_t size) const;
  absl::Status Truncate(uint64_t size) const;

  // Starts sending a range to the disk without waiting, where the system can.
  void StartSync(uint64_t offset, uint64_t size) const;
  absl::Status Sync() const;

  bool is_open() const { return handle_ != -1; }
  absl::Status Close();

 private:
  Handle handle_ = -1;
};

// Makes a new folder, named `prefix` plus random characters. On POSIX only this user can enter it.
absl::StatusOr<std::filesystem::path> MakeUniqueFolder(const std::filesystem::path& prefix);

// Renames a file in one step. Without `replace`, an existing `to` is kAlreadyExists.
absl::Status Rename(const std::filesystem::path& from, const std::filesystem::path& to,
                    bool replace);

// Fails for a file that the system will not replace or remove: on Windows, a read-only one.
absl::Status CheckReplaceable(const std::filesystem::path& path);

// Zeros if the file is absent.
FileId IdOf(const std::filesystem::path& path);

// When a file was last written, moved or copied here, in the system's own unit; 0 if it is absent.
int64_t ChangeTime(const std::filesystem::path& path);

// Waits until the names in a folder are on the disk.
absl::Status SyncFolder(const std::filesystem::path& path);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_DESCRIPTOR_H_
