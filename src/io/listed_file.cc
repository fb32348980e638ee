#include "io/listed_file.h"

#include <system_error>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"
#include "io/input_file.h"
#include "io/paths.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {

std::vector<ListedFile> ListedFile::Of(std::vector<std::filesystem::path> paths) {
  constexpr size_t kFilesWorthAThread = 1024;
  std::vector<ListedFile> files(paths.size());
  for (size_t i = 0; i < files.size(); ++i) {
    std::error_code ignored;
    files[i].name = NameOf(paths[i]);
    files[i].path =
        paths[i].is_absolute() ? std::move(paths[i]) : std::filesystem::absolute(paths[i], ignored);
  }
  ShareRange(files.size(), kFilesWorthAThread, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) files[i].id = IdOf(files[i].path);
  });
  return files;
}

absl::StatusOr<Descriptor> ListedFile::OpenDescriptor() const {
  FileId opened;
  absl::StatusOr<Descriptor> file = Descriptor::OpenToRead(path, &opened);
  if (!file.ok()) return At(name, file.status());
  // Some file systems give an open file another identity than its path.
  if (opened != id && IdOf(path) != id) return ReplacedError();
  return file;
}

absl::StatusOr<std::unique_ptr<InputFile>> ListedFile::Open(uint64_t offset) const {
  TENWIRE_ASSIGN_OR_RETURN(Descriptor file, OpenDescriptor());
  if (offset != 0 && !file.SeekBy(static_cast<int64_t>(offset))) return ReplacedError();
  return ToInputFile(std::move(file), name);
}

absl::Status ListedFile::ReplacedError() const {
  return absl::FailedPreconditionError(
      Cat(name, ": the file was replaced after the reader was opened"));
}

}  // namespace tenwire::internal
