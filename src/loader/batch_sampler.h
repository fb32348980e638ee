#ifndef TENWIRE_SRC_LOADER_BATCH_SAMPLER_H_
#define TENWIRE_SRC_LOADER_BATCH_SAMPLER_H_

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "loader/order.h"
#include "loader/position.h"
#include "loader/sharding.h"
#include "tenwire/loader.h"

namespace tenwire::internal {

// The epoch after the last one of the pass that `position` is in.
uint64_t GetEndEpoch(const Position& position, const LoaderOptions& options);

// Divides the records of an Order into the batches of one pass. One thread at a time may call
// SelectNext.
class BatchSampler {
 public:
  // Borrows `options` and `host`.
  BatchSampler(std::unique_ptr<Order> order, const Sharding& sharding, const LoaderOptions& options,
               const Host& host, const Position& start);

  // Fills the empty `selection` with the next batch, or leaves it empty at the end of the pass.
  absl::Status SelectNext(Selection& selection);

  // The position after the last batch that was selected.
  const Position& position() const { return position_; }

  Order& order() const { return *order_; }

 private:
  absl::Status SelectIgnoringStride(Selection& selection);
  absl::Status StartNextEpoch(size_t dropped_count);

  std::unique_ptr<Order> order_;
  Sharding sharding_;
  const LoaderOptions& options_;
  const Host& host_;
  Position position_;
  uint64_t end_epoch_;
  bool epoch_has_batch_;
  int consecutive_empty_epochs_ = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_BATCH_SAMPLER_H_
