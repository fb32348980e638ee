#include "loader/sharding.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "loader/permutation.h"

namespace tenwire::internal {

Sharding::Sharding(const std::vector<DataFile>& files, const LoaderOptions& options,
                   bool equal_shards)
    : files_(files),
      options_(options),
      exact_shuffle_(IsExactShuffle(files, options)),
      balanced_(equal_shards && options.shards > 1) {
  for (const DataFile& file : files) total_records_ += file.layout ? file.layout->record_count : 0;
}

bool Sharding::IsExactShuffle(const std::vector<DataFile>& files, const LoaderOptions& options) {
  return options.shuffle_seed && std::ranges::none_of(files, &DataFile::compressed);
}

uint64_t Sharding::GetEpochSeed(uint64_t epoch) const {
  return Derive(options_.shuffle_seed.value_or(0), epoch);
}

// Shuffled shards exchange their ranges in each epoch. With one file, each would otherwise get the
// same records every time.
uint64_t Sharding::GetRangeIndex(uint64_t epoch) const {
  if (!options_.shuffle_seed || exact_shuffle_) return options_.shard;
  return Permutation(options_.shards, Mix(GetEpochSeed(epoch)))[options_.shard];
}

std::vector<FileSlice> Sharding::GetSlices(uint64_t epoch) const {
  return balanced_ ? DivideByRecordCount(epoch) : DivideByFileCount(epoch);
}

// Gives each shard an equal range of the concatenated files, as if all had one size. Where a range
// covers a fraction of a file, the shard takes that fraction of every `period` records.
std::vector<FileSlice> Sharding::DivideByFileCount(uint64_t epoch) const {
  const uint64_t divisor = std::gcd(files_.size(), options_.shards);
  const uint64_t period = options_.shards / divisor;
  const uint64_t length = files_.size() / divisor;
  const uint64_t begin = options_.shard * length;
  const Permutation order(files_.size(), GetEpochSeed(epoch));
  std::vector<FileSlice> slices;
  for (uint64_t i = begin / period; i * period < begin + length; ++i) {
    const uint64_t start = i * period;
    slices.push_back({.file = options_.shuffle_seed ? order[i] : i,
                      .begin_phase = std::max(begin, start) - start,
                      .end_phase = std::min(begin + length - start, period),
                      .period = period});
  }
  return slices;
}

// Gives each shard a contiguous range of the concatenated records.
std::vector<FileSlice> Sharding::DivideByRecordCount(uint64_t epoch) const {
  const uint64_t index = GetRangeIndex(epoch);
  const uint64_t begin = (index * min_shard_size()) + std::min(index, long_shard_count());
  const uint64_t end = begin + CountRecords(epoch);
  const Permutation order(files_.size(), GetEpochSeed(epoch));
  std::vector<FileSlice> slices;
  for (uint64_t i = 0, start = 0; start < end; ++i) {
    const size_t file = options_.shuffle_seed ? order[i] : i;
    const uint64_t stop = start + files_[file].layout->record_count;
    if (std::max(begin, start) < std::min(end, stop)) {
      slices.push_back({file, std::max(begin, start) - start, std::min(end, stop) - start});
    }
    start = stop;
  }
  return slices;
}

uint64_t Sharding::CountRecords(uint64_t epoch) const {
  if (balanced_ || exact_shuffle_) {
    return min_shard_size() + (GetRangeIndex(epoch) < long_shard_count() ? 1 : 0);
  }
  uint64_t count = 0;
  for (const FileSlice& slice : DivideByFileCount(epoch)) {
    const uint64_t size = files_[slice.file].layout->record_count;
    count += (size / slice.period * (slice.end_phase - slice.begin_phase)) +
             std::clamp(size % slice.period, slice.begin_phase, slice.end_phase) -
             slice.begin_phase;
  }
  return count;
}

uint64_t Sharding::CountBatchesOf(uint64_t record_count) const {
  const uint64_t batch_size = options_.batch_size;
  if (options_.drop_remainder) return (balanced_ ? min_shard_size() : record_count) / batch_size;
  const uint64_t max_count =
      balanced_ ? min_shard_size() + (long_shard_count() > 0 ? 1 : 0) : record_count;
  return std::min((max_count / batch_size) + (max_count % batch_size > 0 ? 1 : 0), record_count);
}

uint64_t Sharding::CountBatches(uint64_t first_epoch, uint64_t end_epoch) const {
  const bool same_in_each_epoch = !options_.shuffle_seed || exact_shuffle_ ||
                                  options_.shards == 1 ||
                                  (balanced_ && CheckEqualBatchCounts().ok());
  uint64_t count = 0;
  if (same_in_each_epoch) {
    const uint64_t per_epoch = CountBatchesOf(CountRecords(first_epoch));
    return __builtin_mul_overflow(per_epoch, end_epoch - first_epoch, &count) ? UINT64_MAX : count;
  }
  for (uint64_t epoch = first_epoch; epoch < end_epoch; ++epoch) {
    count += CountBatchesOf(CountRecords(epoch));
  }
  return count;
}

size_t Sharding::GetNextBatchSize(uint64_t epoch, uint64_t taken) const {
  const size_t batch_size = options_.batch_size;
  if (!balanced_) return batch_size;
  const uint64_t size = options_.drop_remainder ? min_shard_size() : CountRecords(epoch);
  const uint64_t remaining = size - std::min(size, taken);
  if (options_.drop_remainder) return remaining < batch_size ? 0 : batch_size;
  // The longer shards have two more batches, of `batch_size` and 1, so split this last one.
  if (remaining == batch_size && size == min_shard_size() && long_shard_count() > 0) {
    return batch_size - (batch_size / 2);
  }
  return std::min<uint64_t>(remaining, batch_size);
}

absl::Status Sharding::CheckEqualBatchCounts() const {
  if (!balanced_ || long_shard_count() == 0 ||
      CountBatchesOf(min_shard_size()) == CountBatchesOf(min_shard_size() + 1)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      Cat(total_records_, " records cannot give ", options_.shards,
          " shards equal batch counts with batch_size=", options_.batch_size, "; ",
          min_shard_size() == 0 ? "use fewer shards" : "raise batch_size or set drop_remainder",
          ", or disable equal_shards if the ranks do not synchronize"));
}

}  // namespace tenwire::internal
