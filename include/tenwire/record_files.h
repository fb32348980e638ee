// Naming the files of a dataset.

#ifndef TENWIRE_RECORD_FILES_H_
#define TENWIRE_RECORD_FILES_H_

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace tenwire {

// Returns the files that `paths` stand for, in order.
//
// A path that does not exist and has a `*`, `?` or `[` is a shell pattern. Its matches are sorted,
// without folders and `.idx` files. No match is kNotFound.
//
// Shards are files named like `train-00003-of-00008`. Two sets of one prefix may not be mixed. If a
// pattern matches a shard, or `paths` has two of a set, all of that set must exist (they need not
// all be named), unless `allow_missing_shards`.
absl::StatusOr<std::vector<std::filesystem::path>> FindRecordFiles(
    absl::Span<const std::filesystem::path> paths, bool allow_missing_shards = false);

// Where the index of a record file is by default: its path plus ".idx".
std::filesystem::path IndexPathOf(const std::filesystem::path& records);

}  // namespace tenwire

#endif  // TENWIRE_RECORD_FILES_H_
