#include "io/file_set.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "base/text.h"
#include "io/outputs.h"
#include "io/paths.h"

namespace tenwire::internal {
namespace {

namespace fs = std::filesystem;

// With more files than this, each is opened for each write.
constexpr size_t kMostOpenFiles = 64;

constexpr const char* kPart = "part";
constexpr const char* kNew = "new";
constexpr const char* kOld = "old";

// Moves files between two folders, and can take that back.
class Move {
 public:
  Move(const std::vector<std::string>& names, fs::path from, fs::path to)
      : names_(names), from_(std::move(from)), to_(std::move(to)) {}

  absl::Status Do() {
    for (; moved_ < names_.size(); ++moved_) {
      const absl::Status status = MoveOne(names_[moved_], from_, to_);
      if (!status.ok()) return At(names_[moved_], status);
    }
    return absl::OkStatus();
  }

  bool Undo() {
    while (moved_ > 0 && MoveOne(names_[moved_ - 1], to_, from_).ok()) {
      --moved_;
    }
    return moved_ == 0;
  }

 private:
  static absl::Status MoveOne(const std::string& name, const fs::path& from, const fs::path& to) {
    return Rename(from / PathOf(name), to / PathOf(name), false);
  }

  const std::vector<std::string>& names_;
  fs::path from_;
  fs::path to_;
  size_t moved_ = 0;
};

absl::StatusOr<StagingFolder> Stage(const fs::path& path) {
  TENWIRE_RETURN_IF_ERROR(CheckPath(path));
  if (!path.has_filename()) return absl::FailedPreconditionError("names a folder, not a file");
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  TENWIRE_RETURN_IF_ERROR(ToStatus(error, "cannot resolve the path"));
  TENWIRE_ASSIGN_OR_RETURN(StagingFolder staging, StagingFolder::Create(absolute.parent_path()));
  for (const char* part : {kPart, kOld}) {
    fs::create_directory(staging.path() / part, error);
    TENWIRE_RETURN_IF_ERROR(ToStatus(error, "cannot write in its folder"));
  }
  return staging;
}

}  // namespace

FileSet::FileSet(std::string name, StagingFolder staging, Membership is_member,
                 const FileOptions& options)
    : name_(std::move(name)),
      staging_(std::move(staging)),
      is_member_(std::move(is_member)),
      options_(options) {}

absl::StatusOr<FileSet> FileSet::Create(const fs::path& path, Membership is_member,
                                        const FileOptions& options) {
  absl::StatusOr<StagingFolder> staging = Stage(path);
  if (!staging.ok()) return At(NameOf(path), staging.status());
  FileSet set(NameOf(path), *std::move(staging), std::move(is_member), options);
  if (const auto old = set.ListOld(); !old.ok()) return At(NameOf(path), old.status());
  return set;
}

absl::StatusOr<std::unique_ptr<OutputFile>> FileSet::Add(std::string name, size_t open_files) {
  const bool stays_open = open_files <= kMostOpenFiles;
  fs::path path = staging_.path() / std::to_string(size_++);
  absl::StatusOr<Descriptor> file = Descriptor::CreateNew(path);
  if (!file.ok()) return At(name, file.status());
  return std::make_unique<DiskOutput>(stays_open ? *std::move(file) : Descriptor(), std::move(name),
                                      std::move(path), options_.sync, open_files);
}

absl::Status FileSet::Commit(const std::vector<std::string>& names) {
  absl::Status status = GiveNames(names);
  if (status.ok()) status = Publish(names);
  if (status.ok()) {
    std::error_code ignored;
    fs::remove(staging_.path() / kNew, ignored);
    staging_.Remove();
    return status;
  }
  return Adding(At(name_, status), "the finished files are in " + NameOf(staging_.Release()));
}

absl::StatusOr<fs::path> FileSet::Keep(const std::vector<std::string>& names) {
  const absl::Status named = GiveNames(names);
  const fs::path kept = staging_.Release();
  return named.ok() ? kept / kNew : kept;
}

// Where the file system ignores case, "train-0" is in the way of "Train-0".
bool FileSet::IsMemberInOtherCase(const std::string& name) const {
  const std::string prefix = NameOf(PathOf(name_).filename());
  if (!absl::StartsWithIgnoreCase(name, prefix)) return false;
  const std::string ours = prefix + name.substr(prefix.size());
  std::error_code absent;
  return is_member_(ours) &&
         fs::equivalent(folder() / PathOf(name), folder() / PathOf(ours), absent);
}

absl::StatusOr<std::vector<std::string>> FileSet::ListOld() const {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder(), error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::string name = NameOf(entry->path().filename());
    if (!is_member_(name) && !IsMemberInOtherCase(name)) continue;
    if (std::error_code dangling; entry->is_directory(dangling) || entry->is_other(dangling)) {
      return absl::FailedPreconditionError(Cat(name, " is in the way, and is not a regular file"));
    }
    if (const absl::Status free = CheckReplaceable(entry->path());
        !free.ok() && options_.overwrite) {
      return At(name, free);
    }
    names.push_back(std::move(name));
  }
  TENWIRE_RETURN_IF_ERROR(ToStatus(error, "cannot list its folder"));
  std::ranges::sort(names);
  if (!names.empty() && !options_.overwrite) return At(names.front(), ExistsError());
  return names;
}

absl::Status FileSet::GiveNames(const std::vector<std::string>& names) const {
  for (size_t i = 0; i < names.size(); ++i) {
    TENWIRE_RETURN_IF_ERROR(Rename(staging_.path() / std::to_string(i),
                                   staging_.path() / kPart / PathOf(names[i]), false));
  }
  TENWIRE_RETURN_IF_ERROR(Sync(staging_.path() / kPart));
  TENWIRE_RETURN_IF_ERROR(Rename(staging_.path() / kPart, staging_.path() / kNew, true));
  return Sync(staging_.path());
}

absl::Status FileSet::Publish(const std::vector<std::string>& names) const {
  TENWIRE_ASSIGN_OR_RETURN(const std::vector<std::string> old, ListOld());
  if (std::error_code error; !old.empty()) {
    // A private set stays private. File systems without permissions refuse this, harmlessly.
    const fs::perms permissions = fs::status(folder() / PathOf(old.front()), error).permissions();
    for (size_t i = 0; i < names.size() && !error; ++i) {
      fs::permissions(staging_.path() / kNew / PathOf(names[i]), permissions & fs::perms::all,
                      error);
    }
  }
  Move aside(old, folder(), staging_.path() / kOld);
  Move in(names, staging_.path() / kNew, folder());
  absl::Status status = aside.Do();
  if (status.ok() && !old.empty()) status = Sync(staging_.path() / kOld);
  if (status.ok() && !old.empty()) status = Sync(folder());
  if (status.ok()) status = in.Do();
  if (status.ok()) status = Sync(folder());
  // The old files return only if all new ones are gone, so that the two never mix.
  if (!status.ok() && in.Undo()) aside.Undo();
  return status;
}

absl::Status FileSet::Sync(const fs::path& path) const {
  return options_.sync ? SyncFolder(path) : absl::OkStatus();
}

}  // namespace tenwire::internal
