#include "io/input_file.h"

#include <memory>
#include <string>
#include <utility>

#include "base/text.h"
#include "io/paths.h"

namespace tenwire {
namespace {

using internal::At;
using internal::Descriptor;

class DescriptorInput final : public InputFile {
 public:
  DescriptorInput(Descriptor file, std::string name)
      : file_(std::move(file)), name_(std::move(name)) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    absl::StatusOr<size_t> count = file_.Read(out);
    if (!count.ok()) return At(name_, count.status());
    return count;
  }

  std::optional<uint64_t> Remaining() override { return file_.Remaining(); }
  bool Unread(uint64_t size) override { return file_.SeekBy(-static_cast<int64_t>(size)); }
  bool LostBytes() override { return file_.LostBytes(); }
  const std::string& name() const override { return name_; }

 private:
  Descriptor file_;
  std::string name_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<InputFile>> internal::ToInputFile(absl::StatusOr<Descriptor> file,
                                                                 std::string name) {
  if (!file.ok()) return At(name, file.status());
  return std::make_unique<DescriptorInput>(*std::move(file), std::move(name));
}

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::Open(const std::filesystem::path& path) {
  return ToInputFile(Descriptor::OpenToRead(path), internal::NameOf(path));
}

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::StandardInput() {
  return ToInputFile(Descriptor::StandardInput(), "standard input");
}

}  // namespace tenwire
