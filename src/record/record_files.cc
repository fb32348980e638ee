#include "tenwire/record_files.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "base/text.h"
#include "io/glob.h"
#include "io/paths.h"
#include "record/shard_names.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace {

namespace fs = std::filesystem;
using internal::At;
using internal::Cat;
using internal::NameOf;
using internal::PathOf;
using internal::ShardName;

absl::StatusOr<std::vector<fs::path>> Expand(const fs::path& pattern) {
  absl::StatusOr<std::vector<fs::path>> matches = internal::Glob(pattern);
  if (!matches.ok()) return At(NameOf(pattern), matches.status());
  std::erase_if(*matches,
                [](const fs::path& match) { return match.extension() == internal::kIndexSuffix; });
  if (matches->empty()) return absl::NotFoundError(Cat(NameOf(pattern), ": no file matches"));
  return matches;
}

// The sets of shards among some files.
class ShardSets {
 public:
  // `weight` is 2 for a file that makes its set matter by itself.
  void Note(const fs::path& file, int weight) {
    if (const std::optional<ShardName> shard = ShardName::Parse(NameOf(file.filename()))) {
      int& seen = sets_[{file.parent_path(), shard->prefix}][{shard->count, shard->suffix}];
      seen = std::min(seen + weight, 2);
    }
  }

  absl::Status Check(bool allow_missing) const {
    for (const auto& [place, sets] : sets_) {
      const auto& [folder, prefix] = place;
      const auto& [first, weight] = *sets.begin();
      ShardName shard = {prefix, 0, first.first, first.second};
      if (sets.size() > 1) {
        const auto& [count, suffix] = sets.rbegin()->first;
        return absl::FailedPreconditionError(Cat(NameOf(folder / PathOf(shard.Format())),
                                                 ": its set is mixed with that of ",
                                                 ShardName{prefix, 0, count, suffix}.Format(),
                                                 "; remove the stale one, or name only one"));
      }
      for (; !allow_missing && weight > 1 && shard.index < shard.count; ++shard.index) {
        const fs::path path = folder / PathOf(shard.Format());
        if (std::error_code absent; !fs::exists(path, absent)) {
          return absl::NotFoundError(Cat(NameOf(path),
                                         ": this shard is missing from its set; "
                                         "restore it, or ask to allow missing shards"));
        }
      }
    }
    return absl::OkStatus();
  }

 private:
  // By folder and prefix, and then by the number of shards and the suffix.
  std::map<std::pair<fs::path, std::string>, std::map<std::pair<uint64_t, std::string>, int>> sets_;
};

}  // namespace

absl::StatusOr<std::vector<fs::path>> FindRecordFiles(absl::Span<const fs::path> paths,
                                                      bool allow_missing_shards) {
  if (paths.empty()) return absl::InvalidArgumentError("the list of record files is empty");
  std::vector<fs::path> files;
  ShardSets sets;
  for (const fs::path& path : paths) {
    if (const absl::Status valid = internal::CheckPath(path); !valid.ok()) {
      return At(NameOf(path), valid);
    }
    std::error_code error;
    if (fs::exists(fs::status(path, error))) {
      sets.Note(files.emplace_back(path), 1);
    } else if (!internal::IsPattern(path)) {
      return At(NameOf(path), internal::ToStatus(error, "cannot open"));
    } else {
      TENWIRE_ASSIGN_OR_RETURN(std::vector<fs::path> matches, Expand(path));
      for (fs::path& match : matches) sets.Note(files.emplace_back(std::move(match)), 2);
    }
  }
  TENWIRE_RETURN_IF_ERROR(sets.Check(allow_missing_shards));
  return files;
}

fs::path IndexPathOf(const fs::path& records) {
  return fs::path(records) += internal::kIndexSuffix;
}

}  // namespace tenwire
