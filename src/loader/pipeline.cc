#include "loader/pipeline.h"

#include <algorithm>
#include <new>
#include <utility>

#include "base/pages.h"
#include "base/text.h"
#include "record/damage.h"

namespace tenwire::internal {
namespace {

constexpr size_t kQueuePerWorker = 8;

// Waking the caller costs as much as making a small batch. So for a moment, it waits for several.
constexpr std::chrono::microseconds kPatience(1000);

// Enough for a shuffle buffer's chunks; the budget is the real limit.
constexpr size_t kIdleBlocks = 1024;

// A record's place in a Selection, with room to grow.
constexpr uint64_t kBytesPerRow = 2 * (sizeof(std::string_view) + sizeof(Selection::Origin));

// What earlier batches needed for decoding is forgotten by this share with each new one, since each
// asks again before it takes more. A transform does not ask, so its results are never forgotten.
constexpr uint64_t kForgetting = 64;

constexpr uint64_t kTrimShare = 8;
constexpr uint64_t kLeastTrimmed = uint64_t{2} << 20;

// What a job holds before it is decoded, apart from chunks, which have charges of their own.
uint64_t InputBytes(const Selection& selection) {
  return BlockPool::Footprint(selection.unread_bytes) + (selection.origins.size() * kBytesPerRow);
}

// That, and a batch as large as its records.
uint64_t PlainNeed(const Selection& selection) { return InputBytes(selection) + selection.bytes; }

template <typename Step>
void Attempt(Pipeline::Outcome& outcome, Step step) noexcept {
  try {
    outcome.status = step();
  } catch (...) {
    outcome.exception = std::current_exception();
  }
}

}  // namespace

Pipeline::Pipeline(const std::vector<DataFile>& files, const LoaderOptions& options)
    : files_(files),
      options_(options),
      budget_(options.memory_budget),
      pool_(std::make_shared<BlockPool>(kIdleBlocks, options.memory_budget)),
      longest_queue_(kQueuePerWorker * static_cast<size_t>(*options.workers + 1)) {}

Pipeline::~Pipeline() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  has_room_.notify_all();
  for (std::thread& worker : workers_) worker.join();
  pool_->SetLimit(0);  // Batches keep the pool alive.
}

absl::Status Pipeline::Start(std::unique_ptr<BatchSampler> sampler) {
  sampler_ = std::move(sampler);
  const Lock lock(mutex_);  // No work begins unless all workers can.
  try {
    for (int i = 0; i < *options_.workers; ++i) {
      workers_.emplace_back([this] {
        // In a loaded module, a thread's first exception needs memory, and aborts if there is none.
        [[maybe_unused]] const volatile int prepared = std::uncaught_exceptions();
        options_.around_worker ? options_.around_worker([this] { Work(); }) : Work();
      });
    }
  } catch (const std::exception& error) {
    stopping_ = true;
    return absl::ResourceExhaustedError(Cat("cannot start a worker thread: ", error.what()));
  }
  return absl::OkStatus();
}

bool Pipeline::WaitFor(std::chrono::milliseconds timeout) {
  Lock lock(mutex_);
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(100);  // More would overflow.
  return workers_.empty() || AwaitBatch(lock, std::clamp(timeout, {}, kLongest));
}

bool Pipeline::AwaitBatch(Lock& lock, std::chrono::microseconds timeout) {
  const auto ready = [&] { return IsReady(); };
  patient_ = true;
  has_batch_.wait_for(lock, std::min(timeout, kPatience), ready);
  patient_ = false;
  return has_batch_.wait_for(lock, timeout - std::min(timeout, kPatience), ready);
}

bool Pipeline::IsWorthWaking() const {
  return IsReady() && (!patient_ || ended_ || queue_.size() > longest_queue_ / 2);
}

Pipeline::Outcome Pipeline::Next() {
  Lock lock(mutex_);
  if (workers_.empty()) DoJob(lock, own_decoder_);
  while (!IsReady()) AwaitBatch(lock, std::chrono::hours(1));
  if (queue_.empty()) return {std::nullopt, absl::OkStatus(), failure_, {}};
  const std::unique_ptr<Job> job = std::move(queue_.front());
  queue_.pop_front();
  job->charge.Set(0);
  unpooled_ -= job->unpooled;
  // Workers that found the queue full sleep until it is worth waking them.
  const bool refill = (has_unknown_sizes_ || queue_.size() <= longest_queue_ / 2) && MayStartJob();
  lock.unlock();
  has_room_.notify_all();
  if (refill) has_work_.notify_one();
  return std::move(job->outcome);
}

void Pipeline::Work() try {
  std::optional<RecordDecoder> decoder;
  Lock lock(mutex_);
  while (!stopping_) {
    if (MayStartJob()) {
      DoJob(lock, decoder);
    } else if (std::exchange(help_wanted_, false)) {
      lock.unlock();
      sampler_->order().Help();
      lock.lock();
    } else {
      has_work_.wait(lock);
    }
  }
} catch (const std::bad_alloc&) {
  const Lock lock(mutex_);
  failure_ = std::current_exception();
  ended_ = true;
  has_batch_.notify_one();
}

void Pipeline::DoJob(Lock& lock, std::optional<RecordDecoder>& decoder) {
  Job& job = *queue_.emplace_back(std::make_unique<Job>(budget_));
  selecting_ = true;
  lock.unlock();
  Outcome& outcome = job.outcome;
  Attempt(outcome, [&] { return Select(job); });
  const bool selected = outcome.status.ok() && !outcome.exception && !job.selection.origins.empty();

  lock.lock();
  selecting_ = false;
  ended_ = ended_ || !selected;
  const bool more = MayStartJob();
  lock.unlock();
  if (more) has_work_.notify_one();
  if (selected) {
    Attempt(outcome, [&] {
      if (!decoder) decoder.emplace(*options_.schema, options_.decoding, pool_);
      return Make(job, *decoder);
    });
  }
  const uint64_t excess = job.need - std::min(job.need, PlainNeed(job.selection));
  job.selection = {};

  lock.lock();
  excess_ = std::max(excess, excess_.value_or(0) - (excess_.value_or(0) / kForgetting));
  largest_result_ = std::max(largest_result_, job.unpooled);
  untrimmed_ += job.unpooled;
  Finish(job);
  // The transform's results come from malloc, which would keep as much as the budget for each
  // worker. That happens only while they pile up, when the workers have time to spare.
  const uint64_t share = budget_.limit() / kTrimShare;
  if (unpooled_ > share && untrimmed_ > std::max(share, kLeastTrimmed)) {
    untrimmed_ = 0;
    lock.unlock();
    ReturnFreedPages();
    lock.lock();
  }
}

void Pipeline::Finish(Job& job) {
  job.charge.Set(job.outcome.batch ? job.outcome.batch->memory() : 0);
  job.done = true;
  if (job.outcome.batch && !job.outcome.batch->is_memory_known()) {
    // The budget cannot limit such results, so limit their count to what keeps the workers busy.
    has_unknown_sizes_ = true;
    longest_queue_ = static_cast<size_t>(*options_.workers) + 1;
  }
  ended_ = ended_ || !job.outcome.batch;
  unpooled_ += job.unpooled;
  if (job.unpooled != 0) pool_->SetLimit(budget_.limit() - std::min(unpooled_, budget_.limit()));
  has_room_.notify_all();
  if (IsWorthWaking()) has_batch_.notify_one();
}

// Leaves the selection empty at the end of the pass.
absl::Status Pipeline::Select(Job& job) {
  TENWIRE_RETURN_IF_ERROR(sampler_->SelectNext(job.selection));
  job.outcome.after = sampler_->position();
  return job.selection.origins.empty() ? absl::OkStatus() : Reserve(job);
}

// The size of a batch is known only once it is decoded, so it is foreseen from earlier ones. The
// first is made alone.
absl::Status Pipeline::Reserve(Job& job) {
  Lock lock(mutex_);
  has_room_.wait(lock, [&] { return excess_ || queue_.front().get() == &job || stopping_; });
  const uint64_t foreseen = PlainNeed(job.selection) + excess_.value_or(0) + largest_result_;
  lock.unlock();
  job.need = InputBytes(job.selection);
  return Raise(job.charge, std::max(std::min(foreseen, budget_.limit()), job.need), &job);
}

absl::Status Pipeline::Make(Job& job, RecordDecoder& decoder) {
  Selection& selection = job.selection;
  TENWIRE_RETURN_IF_ERROR(sampler_->order().Read(selection));
  const auto name = [&](size_t row) {
    return NameRecord(files_[selection.origins[row].file].name, selection.origins[row].record);
  };
  const auto gate = [&](uint64_t bytes) { return Need(job, bytes); };
  TENWIRE_RETURN_IF_ERROR(gate(options_.schema->features().size() * sizeof(Column)));
  TENWIRE_ASSIGN_OR_RETURN(Batch batch, decoder.Decode(selection.records, name, gate));
  if (options_.transform || options_.random_transform) {
    TENWIRE_RETURN_IF_ERROR(CheckRunning());
    selection.storage.clear();
    const uint64_t decoded = batch.memory();
    if (options_.transform) TENWIRE_RETURN_IF_ERROR(options_.transform(batch));
    if (options_.random_transform) {
      TENWIRE_RETURN_IF_ERROR(options_.random_transform(batch, selection.seed));
    }
    job.unpooled = batch.columns().empty() ? batch.memory()
                                           : batch.memory() - std::min(decoded, batch.memory());
  }
  job.outcome.batch = std::move(batch);
  return absl::OkStatus();
}

absl::Status Pipeline::Need(Job& job, uint64_t bytes) {
  job.need += bytes;
  return job.need <= job.charge.bytes() ? absl::OkStatus() : Raise(job.charge, job.need, &job);
}

absl::Status Pipeline::AwaitRoom(Charge& charge, uint64_t bytes) {
  return Raise(charge, bytes, nullptr);
}

// With no `job`, it is for the one being selected, which is the last.
absl::Status Pipeline::Raise(Charge& charge, uint64_t bytes, const Job* job) {
  if (charge.Set(bytes, false)) return absl::OkStatus();
  Lock lock(mutex_);
  if (job == nullptr) job = queue_.back().get();
  while (!stopping_ && !charge.Set(bytes, queue_.front().get() == job)) {
    if (IsReady()) has_batch_.notify_one();
    has_room_.wait(lock);
  }
  return CheckRunning();
}

void Pipeline::AskForHelp() {
  {
    const Lock lock(mutex_);
    help_wanted_ = true;
  }
  has_work_.notify_one();
}

absl::Status Pipeline::CheckRunning() const {
  return stopping_ ? absl::CancelledError("the loader was closed") : absl::OkStatus();
}

}  // namespace tenwire::internal
