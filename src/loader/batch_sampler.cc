#include "loader/batch_sampler.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "loader/permutation.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {

uint64_t GetEndEpoch(const Position& position, const LoaderOptions& options) {
  if (options.epochs == 0) return position.cursor.epoch;
  const uint64_t end =
      position.first_epoch + std::min(options.epochs, UINT64_MAX - position.first_epoch);
  // The position can be from a loader with more epochs in a pass.
  return std::max(end, position.cursor.epoch + 1);
}

BatchSampler::BatchSampler(std::unique_ptr<Order> order, const Sharding& sharding,
                           const LoaderOptions& options, const Host& host, const Position& start)
    : order_(std::move(order)),
      sharding_(sharding),
      options_(options),
      host_(host),
      position_(start),
      end_epoch_(GetEndEpoch(start, options)),
      epoch_has_batch_(start.cursor.group != 0 || start.cursor.record != 0) {
  order_->Seek(start.cursor);
}

absl::Status BatchSampler::SelectNext(Selection& selection) {
  while (true) {
    const bool is_included = position_.batch_index % options_.batch_stride == options_.batch_offset;
    TENWIRE_RETURN_IF_ERROR(SelectIgnoringStride(selection));
    if (is_included || selection.origins.empty()) return absl::OkStatus();
    selection = {};
  }
}

absl::Status BatchSampler::SelectIgnoringStride(Selection& selection) {
  while (position_.cursor.epoch < end_epoch_) {
    TENWIRE_RETURN_IF_ERROR(host_.CheckRunning());
    const Cursor start = position_.cursor;
    const size_t batch_size = sharding_.GetNextBatchSize(start.epoch, position_.epoch_records);
    TENWIRE_RETURN_IF_ERROR(order_->Select(batch_size, selection));
    const size_t row_count = selection.origins.size();
    if (row_count != 0 && (row_count == batch_size || !options_.drop_remainder)) {
      const uint64_t shard_seed = Derive(~sharding_.GetEpochSeed(start.epoch), options_.shard);
      selection.seed = Derive(Derive(shard_seed, start.group), start.record);
      position_.cursor = order_->cursor();
      position_.epoch_records += row_count;
      ++position_.batch_index;
      epoch_has_batch_ = true;
      consecutive_empty_epochs_ = 0;
      return absl::OkStatus();
    }
    selection = {};
    TENWIRE_RETURN_IF_ERROR(StartNextEpoch(row_count));
  }
  return absl::OkStatus();
}

absl::Status BatchSampler::StartNextEpoch(size_t dropped_count) {
  // A shard of shuffled files gets other records in each epoch, and a later one can have more.
  const int max_empty_epochs = options_.shuffle_seed && options_.shards > 1 ? 10'000 : 1;
  const uint64_t epoch = position_.cursor.epoch;
  if (!epoch_has_batch_ && options_.epochs == LoaderOptions::kEndless &&
      ++consecutive_empty_epochs_ >= max_empty_epochs) {
    return absl::FailedPreconditionError(Cat(
        "shard ", options_.shard, " of ", options_.shards, " has ",
        sharding_.is_balanced() ? sharding_.CountRecords(epoch) : dropped_count,
        " records in epoch ", epoch, ", which give no batch with batch_size=", options_.batch_size,
        ", so endless epochs might never give one"));
  }
  epoch_has_batch_ = false;
  position_.epoch_records = 0;
  position_.cursor = {.epoch = epoch + 1};
  if (position_.cursor.epoch < end_epoch_) order_->Seek(position_.cursor);
  return absl::OkStatus();
}

}  // namespace tenwire::internal
