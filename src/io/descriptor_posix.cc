#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/syscall.h>
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "io/descriptor.h"
#include "io/paths.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

// Some systems refuse a read or write of 2 GiB.
constexpr size_t kLargestCall = size_t{1} << 30;

absl::Status LastError(const char* action) { return ErrnoError(errno, action); }

template <typename Call>
auto Retry(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

// Retries a read or write. A parent process may have left a standard stream non-blocking.
template <typename Call>
ssize_t RetryWhenReady(int fd, short event, Call call) {  // NOLINT(google-runtime-int)
  ssize_t count = Retry(call);
  while (count < 0 && errno == EAGAIN) {
    pollfd ready = {.fd = fd, .events = event, .revents = 0};
    if (Retry([&] { return poll(&ready, 1, -1); }) < 0) break;
    count = Retry(call);
  }
  return count;
}

// Keeps the two signals that a failed write raises from ending the host process, without touching
// its handlers: they are blocked on this thread, and taken off it if the write raised them.
class WriteSignalGuard {
 public:
  WriteSignalGuard() {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  WriteSignalGuard(const WriteSignalGuard&) = delete;
  WriteSignalGuard& operator=(const WriteSignalGuard&) = delete;
  ~WriteSignalGuard() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

  void DropPending() const {
    for (int signal : {SIGPIPE, SIGXFSZ}) {
      sigset_t set;
      sigpending(&set);
      if (sigismember(&set, signal) != 1 || sigismember(&previous_, signal) == 1) continue;
      sigemptyset(&set);
      sigaddset(&set, signal);
      sigwait(&set, &signal);
    }
  }

 private:
  sigset_t previous_{};
};

// Returns 0, or -1 with errno set.
int RenameWithoutReplacing(const char* from, const char* to) {
#if defined(__linux__) && defined(SYS_renameat2)
  constexpr unsigned kNoReplace = 1;
  if (syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, kNoReplace) == 0) return 0;
  if (errno == EEXIST) return -1;
#endif
  // Older kernels and network file systems lack that call; a hard link is as safe.
  // Over NFS, it may be made although the call fails.
  if (link(from, to) == 0 || (IdOf(to) != FileId() && IdOf(to) == IdOf(from))) return unlink(from);
  // Some file systems lack those too, and leave only a check just before the rename.
  if (struct stat info{}; lstat(to, &info) != 0) return std::rename(from, to);
  errno = EEXIST;
  return -1;
}

absl::StatusOr<Descriptor> Duplicate(int fd) {
  const int copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) return LastError("cannot open");
  return Descriptor(copy);
}

// Takes the result of a call that opens a file.
absl::StatusOr<Descriptor> Own(int fd, const char* action) {
  if (fd < 0) return LastError(action);
  Descriptor file(fd);
  // In the place of a closed standard stream, the file would get what is printed there.
  if (fd <= STDERR_FILENO) return Duplicate(fd);
  return file;
}

absl::StatusOr<Descriptor> Open(const std::filesystem::path& path, int flags) {
  TENWIRE_RETURN_IF_ERROR(CheckPath(path));
  return Own(Retry([&] { return open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666); }),
             "cannot open");
}

}  // namespace

absl::StatusOr<Descriptor> Descriptor::OpenToRead(const std::filesystem::path& path, FileId* id) {
  TENWIRE_ASSIGN_OR_RETURN(Descriptor file, Open(path, O_RDONLY));
  struct stat info{};
  if (fstat(file.handle_, &info) == 0 && S_ISDIR(info.st_mode)) {
    return ErrnoError(EISDIR, "cannot open");
  }
  if (id != nullptr) *id = FileId(info.st_dev, info.st_ino);
  return file;
}

absl::StatusOr<Descriptor> Descriptor::OpenDeviceToWrite(const std::filesystem::path& path) {
  return Open(path, O_WRONLY);
}

absl::StatusOr<Descriptor> Descriptor::CreateNew(const std::filesystem::path& path) {
  return Open(path, O_WRONLY | O_CREAT | O_EXCL);
}

absl::StatusOr<Descriptor> Descriptor::CreateTemporary(const std::filesystem::path& prefix) {
  TENWIRE_RETURN_IF_ERROR(CheckPath(prefix));
  std::string name = prefix.native() + "XXXXXX";
  const int fd = mkostemp(name.data(), O_CLOEXEC);
  if (fd >= 0) unlink(name.c_str());
  return Own(fd, "cannot create");
}

absl::StatusOr<Descriptor> Descriptor::OpenToAppend(const std::filesystem::path& path,
                                                    bool create) {
  return Open(path, O_RDWR | O_APPEND | (create ? O_CREAT | O_EXCL : 0));
}

absl::StatusOr<Descriptor> Descriptor::StandardInput() { return Duplicate(STDIN_FILENO); }

absl::StatusOr<Descriptor> Descriptor::StandardOutput() { return Duplicate(STDOUT_FILENO); }

absl::StatusOr<size_t> Descriptor::Read(absl::Span<char> out) const {
  const ssize_t count = RetryWhenReady(handle_, POLLIN, [&] {
    return read(handle_, out.data(), std::min(out.size(), kLargestCall));
  });
  if (count < 0) return LastError("cannot read");
  return static_cast<size_t>(count);
}

absl::StatusOr<size_t> Descriptor::ReadAt(uint64_t offset, absl::Span<char> out) const {
  size_t done = 0;
  while (done < out.size()) {
    const ssize_t count = Retry([&] {
      return pread(handle_, out.data() + done, std::min(out.size() - done, kLargestCall),
                   static_cast<off_t>(offset + done));
    });
    if (count < 0) return LastError("cannot read");
    if (count == 0) break;
    done += static_cast<size_t>(count);
  }
  return done;
}

bool Descriptor::SeekBy(int64_t distance) const {
  return Remaining() && lseek(handle_, distance, SEEK_CUR) >= 0;
}

// POSIX allocates the lowest free number, so all those below `handle_` were in use.
bool Descriptor::IsScarce() const {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
         static_cast<rlim_t>(handle_) >= limit.rlim_cur / 4;
}

bool Descriptor::LostBytes() const {
  struct stat info{};
  return fstat(handle_, &info) == 0 && S_ISREG(info.st_mode) &&
         (info.st_nlink == 0 || info.st_size < lseek(handle_, 0, SEEK_CUR));
}

bool Descriptor::TryLock() const {
  // A file system without locks cannot tell, which is no reason to refuse the work.
  return Retry([&] { return flock(handle_, LOCK_EX | LOCK_NB); }) == 0 || errno != EWOULDBLOCK;
}

void Descriptor::Unlock() const { flock(handle_, LOCK_UN); }

std::optional<uint64_t> Descriptor::Remaining() const {
  struct stat info{};
  if (fstat(handle_, &info) != 0 || !S_ISREG(info.st_mode)) return std::nullopt;
  const off_t position = lseek(handle_, 0, SEEK_CUR);
  if (position < 0) return std::nullopt;
  return static_cast<uint64_t>(std::max<off_t>(info.st_size - position, 0));
}

absl::Status Descriptor::Write(std::string_view bytes) const {
  const WriteSignalGuard guard;
  while (!bytes.empty()) {
    const ssize_t count = RetryWhenReady(handle_, POLLOUT, [&] {
      return write(handle_, bytes.data(), std::min(bytes.size(), kLargestCall));
    });
    if (count <= 0) {
      absl::Status error = ErrnoError(count < 0 ? errno : EIO, "cannot write");
      guard.DropPending();
      return error;
    }
    bytes.remove_prefix(static_cast<size_t>(count));
  }
  return absl::OkStatus();
}

bool Descriptor::Preallocate([[maybe_unused]] uint64_t offset,
                             [[maybe_unused]] uint64_t size) const {
#if defined(__linux__)
  // It spares ext4 its accounting for each page. Elsewhere it can cost time or turn off
  // compression.
  constexpr int kExt4 = 0xEF53;
  if (struct statfs info{}; fstatfs(handle_, &info) != 0 || info.f_type != kExt4) return false;
  // If the space is not there, the write that needs it will say so.
  fallocate(handle_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset), static_cast<off_t>(size));
  return true;
#else
  return false;
#endif
}

absl::Status Descriptor::Truncate(uint64_t size) const {
  if (Retry([&] { return ftruncate(handle_, static_cast<off_t>(size)); }) == 0)
    return absl::OkStatus();
  return LastError("cannot set the size");
}

void Descriptor::StartSync([[maybe_unused]] uint64_t offset, [[maybe_unused]] uint64_t size) const {
#if defined(__linux__)
  // Sync reports any error of this.
  sync_file_range(handle_, static_cast<off_t>(offset), static_cast<off_t>(size),
                  SYNC_FILE_RANGE_WRITE);
#endif
}

absl::Status Descriptor::Sync() const {
#if defined(F_FULLFSYNC)
  if (fcntl(handle_, F_FULLFSYNC) == 0)
    return absl::OkStatus();  // On macOS, fsync stops at the cache.
#endif
  // EINVAL: the file system has nothing to sync, as some answer for a folder.
  if (Retry([&] { return fsync(handle_); }) == 0 || errno == EINVAL) return absl::OkStatus();
  return LastError("cannot sync");
}

absl::Status Descriptor::Close() {
  // After EINTR the descriptor is closed all the same.
  if (handle_ < 0 || close(std::exchange(handle_, -1)) == 0 || errno == EINTR)
    return absl::OkStatus();
  return LastError("cannot close");
}

absl::StatusOr<std::filesystem::path> MakeUniqueFolder(const std::filesystem::path& prefix) {
  std::string name = prefix.native() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return LastError("cannot write in its folder");
  return std::filesystem::path(name);
}

absl::Status Rename(const std::filesystem::path& from, const std::filesystem::path& to,
                    bool replace) {
  const int result = replace ? std::rename(from.c_str(), to.c_str())
                             : RenameWithoutReplacing(from.c_str(), to.c_str());
  return result == 0 ? absl::OkStatus() : LastError("cannot rename");
}

absl::Status CheckReplaceable(const std::filesystem::path& /*path*/) { return absl::OkStatus(); }

FileId IdOf(const std::filesystem::path& path) {
  struct stat info{};
  return stat(path.c_str(), &info) == 0 ? FileId(info.st_dev, info.st_ino) : FileId();
}

int64_t ChangeTime(const std::filesystem::path& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) return 0;
#if defined(__APPLE__)
  const timespec time = info.st_ctimespec;
#else
  const timespec time = info.st_ctim;
#endif
  return (int64_t{time.tv_sec} * 1'000'000'000) + time.tv_nsec;
}

absl::Status SyncFolder(const std::filesystem::path& path) {
  const absl::StatusOr<Descriptor> folder = Open(path, O_RDONLY | O_DIRECTORY);
  // A folder that can be written but not listed cannot be synced by anyone.
  if (absl::IsPermissionDenied(folder.status())) return absl::OkStatus();
  return folder.ok() ? folder->Sync() : folder.status();
}

}  // namespace tenwire::internal
