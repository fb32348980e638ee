#include <windows.h>

#include <algorithm>
#include <random>
#include <string>

#include "base/text.h"
#include "io/descriptor.h"
#include "io/paths.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

namespace fs = std::filesystem;

// Larger calls can fail on network shares, for lack of the kernel's memory.
constexpr size_t kLargestCall = size_t{16} << 20;

// As the offset of a write, the end of the file.
constexpr uint64_t kAtEnd = UINT64_MAX;

absl::Status WindowsError(DWORD code, const char* action) {
  if (code == ERROR_SHARING_VIOLATION) {
    return absl::UnavailableError(Cat(action, ": another program has the file open"));
  }
  if (code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE) return absl::ErrnoToStatus(EPIPE, action);
  return ToStatus({static_cast<int>(code), std::system_category()}, action);
}

absl::Status LastError(const char* action) { return WindowsError(GetLastError(), action); }

HANDLE Raw(Descriptor::Handle handle) {
  return reinterpret_cast<HANDLE>(handle);  // NOLINT(performance-no-int-to-ptr)
}

Descriptor Own(HANDLE handle) { return Descriptor(reinterpret_cast<Descriptor::Handle>(handle)); }

DWORD CallSize(size_t size) { return static_cast<DWORD>(std::min(size, kLargestCall)); }

OVERLAPPED AtOffset(uint64_t offset) {
  OVERLAPPED place = {};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

// Others may read, write, move and remove the file meanwhile, as on POSIX.
HANDLE OpenShared(const fs::path& path, DWORD access, DWORD disposition,
                  DWORD flags = FILE_ATTRIBUTE_NORMAL) {
  return CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     nullptr, disposition, flags, nullptr);
}

absl::StatusOr<Descriptor> Open(const fs::path& path, DWORD access, DWORD disposition) {
  TENWIRE_RETURN_IF_ERROR(CheckPath(path));
  HANDLE handle = OpenShared(path, access, disposition);
  if (handle != INVALID_HANDLE_VALUE) return Own(handle);
  const DWORD code = GetLastError();
  if (std::error_code absent; code == ERROR_ACCESS_DENIED && fs::is_directory(path, absent)) {
    return absl::ErrnoToStatus(EISDIR, "cannot open");
  }
  return WindowsError(code, "cannot open");
}

absl::StatusOr<Descriptor> Duplicate(DWORD stream) {
  HANDLE copy = nullptr;
  if (!DuplicateHandle(GetCurrentProcess(), GetStdHandle(stream), GetCurrentProcess(), &copy, 0,
                       FALSE, DUPLICATE_SAME_ACCESS)) {
    return LastError("cannot open");
  }
  return Own(copy);
}

FileId IdOfOpen(HANDLE handle) {
  BY_HANDLE_FILE_INFORMATION info = {};
  if (!GetFileInformationByHandle(handle, &info)) return {};
  return {info.dwVolumeSerialNumber, (uint64_t{info.nFileIndexHigh} << 32) | info.nFileIndexLow};
}

fs::path WithRandomEnd(fs::path prefix) { return prefix += Cat(absl::Hex(std::random_device()())); }

struct RegularFile {
  int64_t remaining;  // Negative if the read position is past the end.
  bool removed;
};

std::optional<RegularFile> Examine(HANDLE handle) {
  FILE_STANDARD_INFO info = {};
  LARGE_INTEGER position = {};
  if (GetFileType(handle) != FILE_TYPE_DISK ||
      !GetFileInformationByHandleEx(handle, FileStandardInfo, &info, sizeof(info)) ||
      !SetFilePointerEx(handle, {}, &position, FILE_CURRENT)) {
    return std::nullopt;
  }
  return RegularFile{info.EndOfFile.QuadPart - position.QuadPart,
                     info.DeletePending || info.NumberOfLinks == 0};
}

}  // namespace

absl::StatusOr<Descriptor> Descriptor::OpenToRead(const fs::path& path, FileId* id) {
  TENWIRE_ASSIGN_OR_RETURN(Descriptor file, Open(path, GENERIC_READ, OPEN_EXISTING));
  if (id != nullptr) *id = IdOfOpen(Raw(file.handle_));
  return file;
}

absl::StatusOr<Descriptor> Descriptor::OpenDeviceToWrite(const fs::path& path) {
  return Open(path, GENERIC_WRITE, OPEN_EXISTING);
}

absl::StatusOr<Descriptor> Descriptor::CreateNew(const fs::path& path) {
  return Open(path, GENERIC_WRITE, CREATE_NEW);
}

absl::StatusOr<Descriptor> Descriptor::CreateTemporary(const fs::path& prefix) {
  TENWIRE_RETURN_IF_ERROR(CheckPath(prefix));
  while (true) {
    HANDLE handle = OpenShared(WithRandomEnd(prefix), GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                               FILE_FLAG_DELETE_ON_CLOSE);
    if (handle != INVALID_HANDLE_VALUE) return Own(handle);
    if (GetLastError() != ERROR_FILE_EXISTS) return LastError("cannot create");
  }
}

absl::StatusOr<Descriptor> Descriptor::OpenToAppend(const fs::path& path, bool create) {
  return Open(path, GENERIC_READ | GENERIC_WRITE, create ? CREATE_NEW : OPEN_EXISTING);
}

absl::StatusOr<Descriptor> Descriptor::StandardInput() { return Duplicate(STD_INPUT_HANDLE); }

absl::StatusOr<Descriptor> Descriptor::StandardOutput() { return Duplicate(STD_OUTPUT_HANDLE); }

absl::StatusOr<size_t> Descriptor::Read(absl::Span<char> out) const {
  DWORD count = 0;
  do {
    if (!ReadFile(Raw(handle_), out.data(), CallSize(out.size()), &count, nullptr)) {
      if (GetLastError() == ERROR_BROKEN_PIPE) return 0;  // That is how a pipe ends.
      return LastError("cannot read");
    }
    // From a pipe that is still open, nothing only means that its writer wrote nothing.
  } while (count == 0 && !out.empty() &&
           PeekNamedPipe(Raw(handle_), nullptr, 0, nullptr, nullptr, nullptr));
  return count;
}

absl::StatusOr<size_t> Descriptor::ReadAt(uint64_t offset, absl::Span<char> out) const {
  size_t done = 0;
  for (DWORD count = 1; done < out.size() && count != 0; done += count) {
    OVERLAPPED place = AtOffset(offset + done);
    if (!ReadFile(Raw(handle_), out.data() + done, CallSize(out.size() - done), &count, &place)) {
      if (GetLastError() == ERROR_HANDLE_EOF) break;
      return LastError("cannot read");
    }
  }
  return done;
}

bool Descriptor::IsScarce() const { return false; }  // A process can have millions of handles.

bool Descriptor::SeekBy(int64_t distance) const {
  return Remaining() &&
         SetFilePointerEx(Raw(handle_), LARGE_INTEGER{.QuadPart = distance}, nullptr, FILE_CURRENT);
}

bool Descriptor::LostBytes() const {
  const std::optional<RegularFile> file = Examine(Raw(handle_));
  return file && (file->removed || file->remaining < 0);
}

// Windows enforces its locks, so this one is on a byte that no reader reaches.
constexpr uint64_t kLockedByte = INT64_MAX - 1;

bool Descriptor::TryLock() const {
  OVERLAPPED place = AtOffset(kLockedByte);
  return LockFileEx(Raw(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                    &place) ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

void Descriptor::Unlock() const {
  OVERLAPPED place = AtOffset(kLockedByte);
  UnlockFileEx(Raw(handle_), 0, 1, 0, &place);
}

std::optional<uint64_t> Descriptor::Remaining() const {
  const std::optional<RegularFile> file = Examine(Raw(handle_));
  if (!file) return std::nullopt;
  return static_cast<uint64_t>(std::max<int64_t>(file->remaining, 0));
}

absl::Status Descriptor::Write(std::string_view bytes) const {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    OVERLAPPED end = AtOffset(kAtEnd);  // Pipes and devices ignore it.
    if (!WriteFile(Raw(handle_), bytes.data(), CallSize(bytes.size()), &count, &end)) {
      return LastError("cannot write");
    }
    if (count == 0) return absl::ErrnoToStatus(EIO, "cannot write");
  }
  return absl::OkStatus();
}

bool Descriptor::Preallocate(uint64_t /*offset*/, uint64_t /*size*/) const { return false; }

absl::Status Descriptor::Truncate(uint64_t size) const {
  FILE_END_OF_FILE_INFO end = {.EndOfFile = {.QuadPart = static_cast<int64_t>(size)}};
  return SetFileInformationByHandle(Raw(handle_), FileEndOfFileInfo, &end, sizeof(end))
             ? absl::OkStatus()
             : LastError("cannot set the size");
}

void Descriptor::StartSync(uint64_t /*offset*/, uint64_t /*size*/) const {}

absl::Status Descriptor::Sync() const {
  return FlushFileBuffers(Raw(handle_)) ? absl::OkStatus() : LastError("cannot sync");
}

absl::Status Descriptor::Close() {
  if (!is_open() || CloseHandle(Raw(std::exchange(handle_, -1)))) return absl::OkStatus();
  return LastError("cannot close");
}

absl::StatusOr<fs::path> MakeUniqueFolder(const fs::path& prefix) {
  while (true) {
    fs::path path = WithRandomEnd(prefix);
    if (CreateDirectoryW(path.c_str(), nullptr)) return path;
    if (GetLastError() != ERROR_ALREADY_EXISTS) return LastError("cannot write in its folder");
  }
}

absl::Status Rename(const fs::path& from, const fs::path& to, bool replace) {
  constexpr DWORD kLongestPause = 2048;  // In milliseconds; four seconds in all.
  const DWORD flags = MOVEFILE_WRITE_THROUGH | (replace ? MOVEFILE_REPLACE_EXISTING : 0);
  for (DWORD pause = 1; !MoveFileExW(from.c_str(), to.c_str(), flags); pause *= 2) {
    const DWORD code = GetLastError();
    if (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION) {
      return WindowsError(code, "cannot rename");
    }
    if (pause > kLongestPause) {
      return absl::PermissionDeniedError("cannot rename: the file is open elsewhere, or protected");
    }
    Sleep(pause);  // Virus scanners and indexers hold new files for a moment.
  }
  return absl::OkStatus();
}

absl::Status CheckReplaceable(const fs::path& path) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_READONLY) == 0) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError("cannot overwrite: the file is read-only");
}

FileId IdOf(const fs::path& path) {
  HANDLE handle = OpenShared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  const Descriptor owner = Own(handle);
  return owner.is_open() ? IdOfOpen(handle) : FileId();
}

int64_t ChangeTime(const fs::path& path) {
  HANDLE handle = OpenShared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  const Descriptor owner = Own(handle);
  FILE_BASIC_INFO info = {};
  if (owner.is_open()) GetFileInformationByHandleEx(handle, FileBasicInfo, &info, sizeof(info));
  // FAT has no change time, and a copy keeps the time of writing.
  return std::max(
      {info.ChangeTime.QuadPart, info.LastWriteTime.QuadPart, info.CreationTime.QuadPart});
}

// Windows has no such call. Renames are written through instead.
absl::Status SyncFolder(const fs::path& /*path*/) { return absl::OkStatus(); }

}  // namespace tenwire::internal
