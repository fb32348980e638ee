#include <string>
#include <string_view>

#include "io/paths.h"
#include "record/shard_names.h"
#include "tenwire/record_writer.h"

namespace tenwire {
namespace {

using internal::ShardName;

constexpr int kMostShards = 99'999;
constexpr int kMostThreads = 1024;

const char* Problem(const WriteOptions& options) {
  const bool compressed = options.compression.value_or(Compression::kNone) != Compression::kNone;
  if (options.compression > Compression::kZlib) return "the compression is unknown";
  if (options.level < 0 || options.level > 9)
    return "the level must be from 1 to 9, or 0 for the default";
  if (options.level != 0 && !compressed) return "a level needs a compression";
  if (options.threads < 0 || options.threads > kMostThreads)
    return "the threads must be from 0 to 1024";
  if (options.shards < 0 || options.shards > kMostShards)
    return "the shards must be from 1 to 99999";
  if (options.shards != 0 && options.shard_bytes != 0)
    return "give the number of shards or their size, not both";
  if (!options.suffix.empty() && options.shards == 0 && options.shard_bytes == 0)
    return "a suffix needs shards";
  if (options.index && compressed) return "a compressed file cannot have an index";
  // Such a name would not be found again as that of a shard.
  const auto shard = ShardName::Parse(ShardName{"a", 0, 1, options.suffix}.Format());
  if (!shard || shard->suffix != options.suffix ||
      options.suffix.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos) {
    return "the suffix must not start with a digit, name a folder, or look like a shard's number";
  }
  return nullptr;
}

}  // namespace

Compression ResolveCompression(const std::filesystem::path& path, const WriteOptions& options) {
  if (options.compression) return *options.compression;
  return (internal::NameOf(path) + options.suffix).ends_with(".gz") ? Compression::kGzip
                                                                    : Compression::kNone;
}

absl::Status CheckWriteOptions(const WriteOptions& options) {
  const char* problem = Problem(options);
  return problem == nullptr ? absl::OkStatus() : absl::InvalidArgumentError(problem);
}

}  // namespace tenwire
