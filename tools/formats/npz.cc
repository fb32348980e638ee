#include "formats/npz.h"

#include <zip.h>

#include <memory>
#include <utility>

#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

using Archive = std::shared_ptr<zip_t>;

// libzip checks an entry's checksum at its end.
class EntrySource final : public Source {
 public:
  EntrySource(Archive archive, zip_file_t* file, const zip_stat_t& about, std::string name)
      : archive_(std::move(archive)),
        file_(file, zip_fclose),
        name_(std::move(name)),
        packing_(static_cast<double>(about.comp_size) / static_cast<double>(about.size + 1)) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    const zip_int64_t count = zip_fread(file_.get(), out.data(), out.size());
    if (count < 0) return absl::DataLossError(Join(name_, ": ", zip_file_strerror(file_.get())));
    Progress::Advance(static_cast<uint64_t>(static_cast<double>(count) * packing_));
    return count;
  }

 private:
  Archive archive_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  std::string name_;
  double packing_;
};

// An archive's file, as libzip reads it.
class ZipFile {
 public:
  explicit ZipFile(std::shared_ptr<RandomAccessFile> file) : file_(std::move(file)) {
    zip_error_init(&error_);
  }
  ZipFile(const ZipFile&) = delete;
  ZipFile& operator=(const ZipFile&) = delete;
  ~ZipFile() { zip_error_fini(&error_); }

  zip_error_t* error() { return &error_; }

  // Returns null after setting the error. The archive must not outlive this.
  zip_t* Open() {
    const auto serve = [](void* self, void* data, zip_uint64_t size,
                          zip_source_cmd_t command) noexcept {
      return static_cast<ZipFile*>(self)->Serve(data, size, command);
    };
    zip_source_t* source = zip_source_function_create(serve, this, &error_);
    zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, &error_);
    if (archive == nullptr) zip_source_free(source);
    return archive;
  }

 private:
  zip_int64_t Serve(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = file_->size();
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_READ:
        return Read({static_cast<char*>(data), size});
      case ZIP_SOURCE_SEEK:
        return Seek(zip_source_seek_compute_offset(at_, file_->size(), data, size, &error_));
      case ZIP_SOURCE_OPEN:
        return Seek(0);
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(at_);
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error_, data, size);
      default:
        return 0;
    }
  }

  zip_int64_t Read(absl::Span<char> out) {
    const absl::StatusOr<size_t> count = file_->ReadAt(at_, out);
    if (!count.ok()) zip_error_set(&error_, ZIP_ER_READ, ErrnoOf(count.status()));
    at_ += count.value_or(0);
    return count.ok() ? static_cast<zip_int64_t>(*count) : -1;
  }

  zip_int64_t Seek(zip_int64_t offset) {
    if (offset < 0) return -1;
    at_ = static_cast<uint64_t>(offset);
    return 0;
  }

  std::shared_ptr<RandomAccessFile> file_;
  uint64_t at_ = 0;
  zip_error_t error_ = {};
};

absl::StatusOr<Archive> OpenArchive(Input& input) {
  TENWIRE_ASSIGN_OR_RETURN(std::shared_ptr<RandomAccessFile> opened, input.OpenRandom());
  const auto file = std::make_shared<ZipFile>(std::move(opened));
  if (zip_t* archive = file->Open())
    return Archive(archive, [file](zip_t* done) { zip_discard(done); });
  return Bad(input.name(), ": not a whole .npz archive: ", zip_error_strerror(file->error()));
}

}  // namespace

absl::StatusOr<std::vector<NamedArray>> OpenNpz(Input& input, std::optional<DType> raw_dtype) {
  TENWIRE_ASSIGN_OR_RETURN(const Archive archive, OpenArchive(input));
  std::vector<NamedArray> arrays;
  const auto entries = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
  for (zip_uint64_t i = 0; i < entries; ++i) {
    zip_stat_t about;
    if (zip_stat_index(archive.get(), i, 0, &about) != 0)
      return Bad(input.name(), ": ", zip_strerror(archive.get()));
    std::string_view key = about.name;
    const std::string name = Join(input.name(), ": entry ", Quoted(key));
    if (key.ends_with('/') || key.starts_with("__MACOSX/")) continue;
    if (!key.ends_with(".npy")) return Bad(name, ": not a .npy array, so this is no .npz archive");
    key.remove_suffix(4);
    zip_file_t* file = zip_fopen_index(archive.get(), i, 0);
    if (file == nullptr) return Bad(name, ": ", zip_strerror(archive.get()));
    auto reader = std::make_unique<NpyReader>(
        std::make_unique<EntrySource>(archive, file, about, name), name, raw_dtype, true);
    TENWIRE_RETURN_IF_ERROR(reader->NextArray().status());
    arrays.push_back({std::string(key), std::move(reader)});
  }
  return arrays;
}

}  // namespace tenwire::tool
