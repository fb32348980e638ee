#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include "base/text.h"
#include "io/descriptor.h"
#include "io/outputs.h"
#include "io/paths.h"
#include "io/staging_folder.h"
#include "tenwire/file.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace {

namespace fs = std::filesystem;

using internal::At;
using internal::Cat;
using internal::Descriptor;
using internal::DirectOutput;
using internal::DiskOutput;
using internal::NameOf;
using internal::StagingFolder;
using internal::ToStatus;

// A file in a folder of its own, which the commit moves it out of.
class StagedOutput final : public DiskOutput {
 public:
  StagedOutput(Descriptor file, std::string name, StagingFolder folder, fs::path target,
               const FileOptions& options)
      : DiskOutput(std::move(file), std::move(name), folder.path() / target.filename(),
                   options.sync),
        folder_(std::move(folder)),
        target_(std::move(target)),
        options_(options) {}

  // Windows cannot remove the folder of an open file.
  ~StagedOutput() override { file().Close().IgnoreError(); }

  fs::path staging_folder() const override { return folder_.path(); }

  absl::Status Commit() override {
    TENWIRE_RETURN_IF_ERROR(DiskOutput::Commit());
    if (const absl::Status renamed = internal::Rename(path(), target_, options_.overwrite);
        !renamed.ok()) {
      folder_.Release();
      return Note(internal::Adding(renamed, "the finished file is " + NameOf(path())));
    }
    folder_.Remove();
    return options_.sync ? Note(internal::SyncFolder(target_.parent_path())) : absl::OkStatus();
  }

  absl::StatusOr<fs::path> Keep() override {
    TENWIRE_RETURN_IF_ERROR(DiskOutput::Commit());
    folder_.Release();
    return path();
  }

 private:
  StagingFolder folder_;
  fs::path target_;
  FileOptions options_;
};

// The file that `path` stands for, whether or not it exists, and wherever the process moves later.
// A link is followed, so that overwriting replaces the file and keeps the link.
absl::StatusOr<fs::path> ResolveTarget(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  std::error_code absent;
  while (!error && fs::is_symlink(target, absent)) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  if (error) return ToStatus(error, "cannot resolve the path");
  return target;
}

absl::StatusOr<std::unique_ptr<OutputFile>> CreateOutput(const fs::path& path,
                                                         const FileOptions& options) {
  TENWIRE_RETURN_IF_ERROR(internal::CheckPath(path));
  std::error_code error;
  const fs::file_status existing = fs::status(path, error);  // Also finds a loop of links.
  if (!fs::status_known(existing)) return ToStatus(error, "cannot create");
  if (fs::is_directory(existing) || !path.has_filename()) {
    return absl::FailedPreconditionError("names a folder, not a file");
  }
  if (fs::is_other(existing)) {
    TENWIRE_ASSIGN_OR_RETURN(Descriptor device, Descriptor::OpenDeviceToWrite(path));
    return std::make_unique<DirectOutput>(std::move(device), NameOf(path));
  }
  if (fs::exists(existing) && !options.overwrite) {
    return internal::ExistsError();
  }
  TENWIRE_RETURN_IF_ERROR(internal::CheckReplaceable(path));
  TENWIRE_ASSIGN_OR_RETURN(fs::path target, ResolveTarget(path));
  TENWIRE_ASSIGN_OR_RETURN(StagingFolder folder, StagingFolder::Create(target.parent_path()));
  const fs::path staged = folder.path() / target.filename();
  TENWIRE_ASSIGN_OR_RETURN(Descriptor file, Descriptor::CreateNew(staged));
  // A private file stays private. File systems without permissions refuse this, harmlessly.
  if (fs::exists(existing)) fs::permissions(staged, existing.permissions() & fs::perms::all, error);
  return std::make_unique<StagedOutput>(std::move(file), NameOf(path), std::move(folder),
                                        std::move(target), options);
}

}  // namespace

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const fs::path& path,
                                                               const FileOptions& options) {
  absl::StatusOr<std::unique_ptr<OutputFile>> file = CreateOutput(path, options);
  if (!file.ok()) return At(NameOf(path), file.status());
  return file;
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::StandardOutput() {
  constexpr const char* kName = "standard output";
  absl::StatusOr<Descriptor> file = Descriptor::StandardOutput();
  if (!file.ok()) return At(kName, file.status());
  return std::make_unique<DirectOutput>(*std::move(file), kName);
}

absl::Status RenameFile(const fs::path& from, const fs::path& to, bool overwrite) {
  absl::Status status = internal::CheckPath(from);
  status.Update(internal::CheckPath(to));
  if (status.ok()) status = internal::Rename(from, to, overwrite);
  return status.ok() ? status : At(NameOf(to), status);
}

}  // namespace tenwire
