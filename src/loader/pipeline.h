#ifndef TENWIRE_SRC_LOADER_PIPELINE_H_
#define TENWIRE_SRC_LOADER_PIPELINE_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "example/batch/record_decoder.h"
#include "loader/batch_sampler.h"
#include "loader/order.h"
#include "tenwire/loader.h"

namespace tenwire::internal {

// The workers of a loader, and the queue in which their batches keep their order.
//
// Workers take turns to select the next batch and reserve its memory, and then make it on their
// own. Room is granted in the order of the batches, and the oldest batch never waits for it. So no
// batch can be starved by later ones, and one that is too large goes on once it is the only one.
class Pipeline final : public Host {
 public:
  // What a turn came to: a batch, an error, an exception, or with none of these, the end.
  struct Outcome {
    std::optional<Batch> batch = std::nullopt;
    absl::Status status = {};
    std::exception_ptr exception = nullptr;
    Position after = {};
  };

  // Borrows both arguments. The options must have a schema and a number of workers.
  Pipeline(const std::vector<DataFile>& files, const LoaderOptions& options);
  ~Pipeline() override;

  absl::Status Start(std::unique_ptr<BatchSampler> sampler);

  bool WaitFor(std::chrono::milliseconds timeout);

  // Must not be called after an outcome with no batch.
  Outcome Next();

  Budget& budget() override { return budget_; }
  BlockPool& pool() override { return *pool_; }
  absl::Status AwaitRoom(Charge& charge, uint64_t bytes) override;
  void AskForHelp() override;
  absl::Status CheckRunning() const override;

 private:
  struct Job {
    explicit Job(Budget& budget) : charge(budget) {}

    Charge charge;
    Selection selection;
    Outcome outcome;
    uint64_t need = 0;      // The memory that decoding has asked for.
    uint64_t unpooled = 0;  // What the transform added.
    bool done = false;
  };

  using Lock = std::unique_lock<std::mutex>;

  bool AwaitBatch(Lock& lock, std::chrono::microseconds timeout);
  void Work();
  bool MayStartJob() const { return !selecting_ && !ended_ && queue_.size() < longest_queue_; }
  bool IsReady() const { return queue_.empty() ? failure_ != nullptr : queue_.front()->done; }
  bool IsWorthWaking() const;
  void DoJob(Lock& lock, std::optional<RecordDecoder>& decoder);
  absl::Status Select(Job& job);
  absl::Status Reserve(Job& job);
  absl::Status Make(Job& job, RecordDecoder& decoder);
  absl::Status Need(Job& job, uint64_t bytes);
  absl::Status Raise(Charge& charge, uint64_t bytes, const Job* job);
  void Finish(Job& job);

  const std::vector<DataFile>& files_;
  const LoaderOptions& options_;
  Budget budget_;
  std::shared_ptr<BlockPool> pool_;
  std::unique_ptr<BatchSampler> sampler_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;  // Guards the next group.
  std::deque<std::unique_ptr<Job>> queue_;
  size_t longest_queue_;
  bool has_unknown_sizes_ = false;  // Whether a transform has returned a result of unknown size.
  bool selecting_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;  // Of a worker between jobs. It comes after their batches.
  bool help_wanted_ = false;
  bool patient_ = false;            // Whether the caller would rather be woken for several batches.
  std::optional<uint64_t> excess_;  // The most by which recent jobs needed more than was plain.
  uint64_t largest_result_ = 0;     // The most that a transform has ever added.
  uint64_t unpooled_ = 0;
  uint64_t untrimmed_ = 0;  // What transforms have added since freed memory was last returned.

  std::condition_variable has_work_;
  std::condition_variable has_room_;
  std::condition_variable has_batch_;
  std::optional<RecordDecoder> own_decoder_;  // If there are no workers.
  std::vector<std::thread> workers_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_PIPELINE_H_
