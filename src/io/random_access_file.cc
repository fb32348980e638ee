#include <memory>
#include <string>
#include <utility>

#include "base/text.h"
#include "io/descriptor.h"
#include "io/paths.h"
#include "tenwire/file.h"

namespace tenwire {
namespace {

using internal::At;
using internal::Descriptor;

class DescriptorAccess final : public RandomAccessFile {
 public:
  static absl::StatusOr<std::unique_ptr<RandomAccessFile>> Of(absl::StatusOr<Descriptor> file,
                                                              std::string name) {
    if (!file.ok()) return At(name, file.status());
    return std::make_unique<DescriptorAccess>(*std::move(file), std::move(name));
  }

  DescriptorAccess(Descriptor file, std::string name)
      : file_(std::move(file)), name_(std::move(name)), size_(file_.Remaining().value_or(0)) {}

  uint64_t size() const override { return size_; }

  absl::StatusOr<size_t> ReadAt(uint64_t offset, absl::Span<char> out) const override {
    absl::StatusOr<size_t> count = file_.ReadAt(offset, out);
    return count.ok() ? count : At(name_, count.status());
  }

  absl::Status Write(std::string_view bytes) override {
    if (const absl::Status status = file_.Write(bytes); !status.ok()) return At(name_, status);
    size_ += bytes.size();
    return absl::OkStatus();
  }

 private:
  Descriptor file_;
  std::string name_;
  uint64_t size_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RandomAccessFile>> RandomAccessFile::Open(
    const std::filesystem::path& path) {
  return DescriptorAccess::Of(Descriptor::OpenToRead(path), internal::NameOf(path));
}

absl::StatusOr<std::unique_ptr<RandomAccessFile>> RandomAccessFile::Temporary(
    const std::filesystem::path& folder) {
  return DescriptorAccess::Of(Descriptor::CreateTemporary(folder / ".tenwire-"),
                              "a temporary file in " + internal::NameOf(folder));
}

}  // namespace tenwire
