#include "record/dataset_writer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/text.h"
#include "io/paths.h"
#include "record/shard_names.h"

namespace tenwire::internal {
namespace {

// The buffers of all open shards share this much, down to a least size for each.
constexpr size_t kAllBuffers = size_t{64} << 20;
constexpr size_t kSmallestChunk = size_t{8} << 10;

}  // namespace

DatasetWriter::DatasetWriter(const WriteOptions& options)
    : sharded_(options.shards != 0 || options.shard_bytes != 0), options_(options) {
  const Compression compression = options.compression.value_or(Compression::kNone);
  if (compression == Compression::kNone) return;
  engine_ = options.level == 0 ? DeflateEngine::Parallel(compression, options.threads)
                               : DeflateEngine::Zlib(compression, options.level);
}

absl::Status DatasetWriter::Open(const std::filesystem::path& path) {
  const FileOptions file_options = {.overwrite = options_.overwrite, .sync = options_.sync};
  if (!sharded_ && !options_.index) {
    TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file,
                             OutputFile::Create(path, file_options));
    return Open(std::move(file));
  }
  path_ = path;
  const auto is_records = [this](std::string_view name) {
    if (!sharded_) return name == NameOf(path_.filename());
    const std::optional<ShardName> shard = ShardName::Parse(name);
    return shard && shard->prefix == NameOf(path_.filename()) && shard->suffix == options_.suffix;
  };
  // An old index goes with its file, whether or not the new files get one.
  const auto is_member = [is_records](std::string_view name) {
    return is_records(name) || (name.ends_with(kIndexSuffix) &&
                                is_records(name.substr(0, name.size() - kIndexSuffix.size())));
  };
  TENWIRE_ASSIGN_OR_RETURN(FileSet set, FileSet::Create(path, is_member, file_options));
  set_.emplace(std::move(set));
  for (size_t i = 0; i < OpenShards(); ++i) TENWIRE_RETURN_IF_ERROR(AddShard());
  return absl::OkStatus();
}

absl::Status DatasetWriter::Open(std::unique_ptr<OutputFile> file) {
  if (sharded_ || options_.index) {
    return absl::InvalidArgumentError("a stream cannot have shards or an index");
  }
  return AddShard(std::move(file), nullptr);
}

size_t DatasetWriter::OpenShards() const {
  return static_cast<size_t>(std::max(options_.shards, 1));
}

absl::Status DatasetWriter::AddShard() {
  const std::string name = sharded_ ? Cat(NameOf(path_), ": shard ", started_) : NameOf(path_);
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file, set_->Add(name, OpenShards()));
  std::unique_ptr<OutputFile> index;
  if (options_.index) {
    TENWIRE_ASSIGN_OR_RETURN(index, set_->Add(name + ": index", OpenShards()));
  }
  return AddShard(std::move(file), std::move(index));
}

absl::Status DatasetWriter::AddShard(std::unique_ptr<OutputFile> file,
                                     std::unique_ptr<OutputFile> index) {
  const size_t share = kAllBuffers / OpenShards();
  const size_t chunk = std::clamp(std::bit_floor(share), kSmallestChunk, Output::kChunk);
  TENWIRE_ASSIGN_OR_RETURN(
      std::unique_ptr<ShardWriter> shard,
      ShardWriter::Create(std::move(file), std::move(index), engine_.get(), chunk));
  current_ = open_.emplace_back(std::move(shard)).get();
  ++started_;
  return absl::OkStatus();
}

absl::Status DatasetWriter::ChooseShard(uint64_t size) {
  if (options_.shards != 0) {
    current_ = open_[turn_].get();
    if (++turn_ == open_.size()) turn_ = 0;
  } else if (current_->bytes() != 0 &&
             current_->bytes() + size + kFrameOverhead > options_.shard_bytes) {
    TENWIRE_RETURN_IF_ERROR(CloseShards());
    return AddShard();
  }
  return absl::OkStatus();
}

absl::Status DatasetWriter::CloseShards() {
  for (const std::unique_ptr<ShardWriter>& shard : open_) {
    TENWIRE_RETURN_IF_ERROR(shard->Finish());
    TENWIRE_RETURN_IF_ERROR(shard->file().Commit());
  }
  open_.clear();
  return absl::OkStatus();
}

std::vector<std::string> DatasetWriter::FileNames() const {
  std::vector<std::string> names;
  for (ShardName shard = {NameOf(path_.filename()), 0, started_, options_.suffix};
       shard.index < started_; ++shard.index) {
    names.push_back(sharded_ ? shard.Format() : shard.prefix);
    if (options_.index) names.push_back(Cat(names.back(), kIndexSuffix));
  }
  return names;
}

absl::Status DatasetWriter::Flush() {
  for (const std::unique_ptr<ShardWriter>& shard : open_) TENWIRE_RETURN_IF_ERROR(shard->Flush());
  return absl::OkStatus();
}

absl::Status DatasetWriter::Commit() {
  TENWIRE_RETURN_IF_ERROR(CloseShards());
  return set_ ? set_->Commit(FileNames()) : absl::OkStatus();
}

absl::StatusOr<std::filesystem::path> DatasetWriter::Keep() {
  TENWIRE_RETURN_IF_ERROR(set_ ? CloseShards() : current_->Finish());
  return set_ ? set_->Keep(FileNames()) : current_->file().Keep();
}

}  // namespace tenwire::internal
