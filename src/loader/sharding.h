// Divides the records of an epoch among the shards, and a shard's records into batches.
// Saved positions depend on these results.

#ifndef TENWIRE_SRC_LOADER_SHARDING_H_
#define TENWIRE_SRC_LOADER_SHARDING_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "loader/metadata.h"
#include "tenwire/loader.h"

namespace tenwire::internal {

// A shard's records of one file: those whose index is in [begin_record, end_record) and, modulo
// `period`, in [begin_phase, end_phase). At most one of the two conditions is restrictive.
struct FileSlice {
  static constexpr uint64_t kFileEnd = UINT64_MAX;

  bool Contains(uint64_t record) const {
    return record >= begin_record &&
           (period == 1 || (record % period >= begin_phase && record % period < end_phase));
  }

  size_t file = 0;
  uint64_t begin_record = 0;
  uint64_t end_record = kFileEnd;
  uint64_t begin_phase = 0;
  uint64_t end_phase = 1;
  uint64_t period = 1;
};

// The part of the data that `options.shard` gets in one pass. Borrows its arguments.
class Sharding {
 public:
  Sharding(const std::vector<DataFile>& files, const LoaderOptions& options, bool equal_shards);

  // Whether the files are shuffled by record index. Otherwise they are read sequentially.
  static bool IsExactShuffle(const std::vector<DataFile>& files, const LoaderOptions& options);
  bool is_exact_shuffle() const { return exact_shuffle_; }

  // Whether the shards' record counts and batch counts are equalized.
  bool is_balanced() const { return balanced_; }

  // The seed of the order of an epoch.
  uint64_t GetEpochSeed(uint64_t epoch) const;

  // Whether the methods below require each file's layout. The two Count methods always do.
  bool requires_layouts() const { return exact_shuffle_ || balanced_; }

  // The slices to read, in order. Requires !is_exact_shuffle().
  std::vector<FileSlice> GetSlices(uint64_t epoch) const;

  uint64_t CountRecords(uint64_t epoch) const;
  uint64_t CountBatches(uint64_t first_epoch, uint64_t end_epoch) const;

  // How many records to request after `taken` records of the epoch; 0 ends the epoch.
  size_t GetNextBatchSize(uint64_t epoch, uint64_t taken) const;

  // Fails if, with is_balanced(), the shards cannot have equal batch counts.
  absl::Status CheckEqualBatchCounts() const;

 private:
  uint64_t GetRangeIndex(uint64_t epoch) const;
  std::vector<FileSlice> DivideByFileCount(uint64_t epoch) const;
  std::vector<FileSlice> DivideByRecordCount(uint64_t epoch) const;
  uint64_t CountBatchesOf(uint64_t record_count) const;
  uint64_t min_shard_size() const { return total_records_ / options_.shards; }
  uint64_t long_shard_count() const { return total_records_ % options_.shards; }

  const std::vector<DataFile>& files_;
  const LoaderOptions& options_;
  bool exact_shuffle_;
  bool balanced_;
  uint64_t total_records_ = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_SHARDING_H_
