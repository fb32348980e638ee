#include "tenwire/loader.h"

#include <algorithm>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "base/text.h"
#include "loader/batch_sampler.h"
#include "loader/metadata.h"
#include "loader/permutation.h"
#include "loader/pipeline.h"
#include "loader/sharding.h"
#include "loader/skip_log.h"
#include "tenwire/record_files.h"
#include "tenwire/sample.h"

namespace tenwire {
namespace {

namespace fs = std::filesystem;
using internal::Cat;
using internal::DataFile;
using internal::Derive;
using internal::Position;
using internal::Sharding;

constexpr int kMostDefaultWorkers = 4;
constexpr int kMostWorkers = 1024;
constexpr uint64_t kMostShards = uint64_t{1} << 31;

absl::Status CheckOptions(const LoaderOptions& options) {
  const auto invalid = [](const auto&... parts) {
    return absl::InvalidArgumentError(Cat(parts...));
  };
  if (options.batch_size == 0) return invalid("the batch size must be at least 1");
  if (options.memory_budget == 0) return invalid("the memory budget must be at least 1 byte");
  if (*options.workers < 0 || *options.workers > kMostWorkers) {
    return invalid("the number of workers must be from 0 to ", kMostWorkers);
  }
  if (options.shard >= options.shards || options.shards > kMostShards) {
    return invalid("there is no shard ", options.shard, " of ", options.shards,
                   "; shards are counted from 0, and there can be 2^31");
  }
  if (options.batch_offset >= options.batch_stride) {
    return invalid("batch_offset=", options.batch_offset,
                   " must be less than batch_stride=", options.batch_stride);
  }
  if (options.shuffle_bytes > options.memory_budget / 2) {
    return invalid("a shuffle buffer of ", options.shuffle_bytes,
                   " bytes needs a memory budget of twice that");
  }
  return absl::OkStatus();
}

// File names are left out, so that a position survives a copy of the dataset.
internal::Fingerprint ComputeFingerprint(const std::vector<DataFile>& files,
                                         const LoaderOptions& options) {
  uint64_t hash = Derive(options.shard, options.shards);
  if (options.shuffle_seed) {
    hash = Derive(Derive(hash, *options.shuffle_seed),
                  Sharding::IsExactShuffle(files, options) ? 0 : options.shuffle_bytes);
  }
  // Salvaging changes the record count, on which only shuffling and sharding depend.
  if (options.salvage && (options.shuffle_seed || options.shards > 1)) hash = Derive(hash, 1);
  internal::Fingerprint fingerprint = {.options = hash, .format_1 = hash};
  for (const DataFile& file : files) {
    fingerprint.files = Derive(Derive(fingerprint.files, file.size), file.content_checksum);
    fingerprint.format_1 = Derive(fingerprint.format_1, file.size);
  }
  return fingerprint;
}

}  // namespace

class Loader::Impl {
 public:
  explicit Impl(LoaderOptions options) : options_(std::move(options)) {}

  absl::Status Initialize(absl::Span<const fs::path> patterns) {
    const auto processors = static_cast<int>(std::thread::hardware_concurrency());
    options_.workers = options_.workers.value_or(std::clamp(processors, 1, kMostDefaultWorkers));
    TENWIRE_RETURN_IF_ERROR(CheckOptions(options_));
    if (options_.shuffle_bytes == 0) {
      options_.shuffle_bytes = std::max<uint64_t>(options_.memory_budget / 4, 1);
    }
    TENWIRE_ASSIGN_OR_RETURN(const std::vector<fs::path> paths,
                             FindRecordFiles(patterns, options_.allow_missing_shards));
    TENWIRE_ASSIGN_OR_RETURN(metadata_, internal::ExamineFiles(paths, options_.metadata.get()));
    options_.metadata.reset();
    fingerprint_ = ComputeFingerprint(metadata_->files, options_);
    TENWIRE_RETURN_IF_ERROR(ResolveSchema(paths));
    if (!options_.position.empty()) return Seek(options_.position);
    ResetPass(Position::AtPassStart(options_.first_epoch, options_.equal_shards));
    return absl::OkStatus();
  }

  absl::Status Prepare() {
    const Sharding sharding(metadata_->files, options_, position_.equal_shards);
    return sharding.requires_layouts() ? CountRecords() : absl::OkStatus();
  }

  // Starts the workers of the current pass, unless it has started or ended.
  absl::Status Start() {
    if (pass_ != nullptr || final_outcome_) return absl::OkStatus();
    TENWIRE_RETURN_IF_ERROR(Prepare());
    auto pass = std::make_unique<Pass>(metadata_, options_);
    const std::vector<DataFile>& files = pass->metadata->files;
    const Sharding sharding(files, options_, position_.equal_shards);
    for (size_t i = 0; sharding.requires_layouts() && i < files.size(); ++i) {
      for (const SkippedRange& range : files[i].layout->skipped_ranges) skip_log_->Add(range);
    }
    std::unique_ptr<internal::Order> order;
    if (sharding.is_exact_shuffle()) {
      TENWIRE_ASSIGN_OR_RETURN(order, ShuffleExactly(files, sharding, options_, pass->pipeline));
    } else {
      order = ReadThrough(files, sharding, options_, pass->pipeline, *skip_log_);
    }
    TENWIRE_RETURN_IF_ERROR(pass->pipeline.Start(std::make_unique<internal::BatchSampler>(
        std::move(order), sharding, options_, pass->pipeline, position_)));
    pass_ = std::move(pass);
    return absl::OkStatus();
  }

  bool WaitFor(std::chrono::milliseconds timeout) {
    if (absl::Status status = Start(); !status.ok()) EndPass({.status = std::move(status)});
    return final_outcome_ || pass_->pipeline.WaitFor(timeout);
  }

  absl::StatusOr<std::optional<Batch>> Next() {
    if (absl::Status status = Start(); !status.ok()) EndPass({.status = std::move(status)});
    if (!final_outcome_) {
      Outcome outcome = pass_->pipeline.Next();
      peak_memory_ = pass_->pipeline.budget().peak();
      if (options_.salvage) ReportSkippedRanges(outcome);
      if (outcome.batch) {
        position_ = outcome.after;
        epoch_ = position_.cursor.epoch;
        next_pass_epoch_ = epoch_ + 1;
        return std::move(outcome.batch);
      }
      EndPass(std::move(outcome));
    }
    if (final_outcome_->exception) std::rethrow_exception(final_outcome_->exception);
    TENWIRE_RETURN_IF_ERROR(final_outcome_->status);
    return std::nullopt;
  }

  void StartNextPass() {
    ResetPass(next_pass_epoch_ ? Position::AtPassStart(*next_pass_epoch_, options_.equal_shards)
                               : position_);
  }

  void SetEpoch(uint64_t epoch) {
    const bool keeps_position = !next_pass_epoch_ && position_.cursor.epoch == epoch;
    ResetPass(keeps_position ? position_ : Position::AtPassStart(epoch, options_.equal_shards));
  }

  absl::Status Seek(std::string_view text) {
    TENWIRE_ASSIGN_OR_RETURN(const Position position, internal::ParsePosition(text, fingerprint_));
    ResetPass(position);
    return absl::OkStatus();
  }

  absl::StatusOr<uint64_t> CountBatches() {
    if (options_.epochs == LoaderOptions::kEndless) {
      return absl::FailedPreconditionError("a loader with endless epochs has no batch count");
    }
    TENWIRE_RETURN_IF_ERROR(CountRecords());
    const uint64_t end_epoch = internal::GetEndEpoch(position_, options_);
    const uint64_t count =
        Sharding(metadata_->files, options_, position_.equal_shards)
            .CountBatches(end_epoch - std::min(end_epoch, options_.epochs), end_epoch);
    const uint64_t stride = options_.batch_stride;
    return (count / stride) + (options_.batch_offset < count % stride ? 1 : 0);
  }

  absl::Status CheckEqualBatchCounts() {
    if (!position_.equal_shards || options_.shards == 1) return absl::OkStatus();
    TENWIRE_RETURN_IF_ERROR(CountRecords());
    return Sharding(metadata_->files, options_, true).CheckEqualBatchCounts();
  }

  std::string position() const { return FormatPosition(position_, fingerprint_); }
  uint64_t epoch() const { return epoch_; }
  uint64_t next_pass_epoch() const { return next_pass_epoch_.value_or(epoch_); }
  const Schema& schema() const { return *options_.schema; }
  uint64_t peak_memory() const { return peak_memory_; }
  uint64_t skipped_range_count() const { return skipped_range_count_; }
  const internal::SharedMetadata& metadata() const { return metadata_; }

 private:
  using Outcome = internal::Pipeline::Outcome;

  // Keeps the metadata that its workers use, since CountRecords can replace `metadata_`.
  struct Pass {
    Pass(internal::SharedMetadata shared_metadata, const LoaderOptions& options)
        : metadata(std::move(shared_metadata)), pipeline(metadata->files, options) {}

    internal::SharedMetadata metadata;
    internal::Pipeline pipeline;
  };

  absl::Status ResolveSchema(const std::vector<fs::path>& paths) {
    ReadOptions reading = {.max_record_bytes = options_.max_record_bytes,
                           .allow_missing_shards = true};
    // The pass reports the ranges.
    if (options_.salvage) reading.salvage = [](const SkippedRange&) { return absl::OkStatus(); };
    if (!options_.schema) {
      TENWIRE_ASSIGN_OR_RETURN(options_.schema, InferSchema(paths, {}, reading));
    }
    const DecodeOptions& decoding = options_.decoding;
    if (!decoding.check_schema_match || !decoding.check_record_type) return absl::OkStatus();
    return CheckSchemaMatches(paths, *options_.schema, reading);
  }

  absl::Status CountRecords() {
    const bool with_frames = Sharding::IsExactShuffle(metadata_->files, options_);
    TENWIRE_ASSIGN_OR_RETURN(metadata_,
                             internal::AddRecordLayouts(metadata_, with_frames, options_));
    return absl::OkStatus();
  }

  // Replaces `outcome` if the handler fails.
  void ReportSkippedRanges(Outcome& outcome) try {
    while (const std::optional<SkippedRange> range = skip_log_->PopUnreported()) {
      ++skipped_range_count_;
      if (absl::Status status = options_.salvage(*range); !status.ok()) {
        outcome = {.status = std::move(status)};
        return;
      }
    }
  } catch (...) {
    outcome = {.exception = std::current_exception()};
  }

  void EndPass(Outcome outcome) {
    pass_.reset();
    if (outcome.status.ok() && !outcome.exception) {
      next_pass_epoch_ = internal::GetEndEpoch(position_, options_);
      // A checkpoint between two single-epoch passes resumes with the second.
      if (options_.epochs == 1) {
        position_ = Position::AtPassStart(*next_pass_epoch_, options_.equal_shards);
      }
    }
    final_outcome_ = std::move(outcome);
  }

  void ResetPass(Position position) {
    pass_.reset();
    final_outcome_.reset();
    next_pass_epoch_.reset();
    skip_log_.emplace();
    position_ = position;
    epoch_ = position.cursor.epoch;
    peak_memory_ = 0;
    skipped_range_count_ = 0;
  }

  LoaderOptions options_;
  internal::SharedMetadata metadata_;
  internal::Fingerprint fingerprint_;

  // The state of the current pass.
  Position position_;
  uint64_t epoch_ = 0;
  std::optional<uint64_t> next_pass_epoch_;  // Set once the pass has returned a batch or its end.
  uint64_t peak_memory_ = 0;
  uint64_t skipped_range_count_ = 0;
  std::optional<internal::SkipLog> skip_log_;
  std::optional<Outcome> final_outcome_;  // The end or the error.
  std::unique_ptr<Pass> pass_;            // Null before the start and after `final_outcome_`.
};

absl::StatusOr<Loader> Loader::Create(absl::Span<const fs::path> paths, LoaderOptions options) {
  auto impl = std::make_unique<Impl>(std::move(options));
  TENWIRE_RETURN_IF_ERROR(impl->Initialize(paths));
  return Loader(std::move(impl));
}

absl::StatusOr<Loader> Loader::Open(absl::Span<const fs::path> paths, LoaderOptions options) {
  TENWIRE_ASSIGN_OR_RETURN(Loader loader, Create(paths, std::move(options)));
  TENWIRE_RETURN_IF_ERROR(loader.impl_->Start());
  return loader;
}

Loader::Loader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Loader::Loader(Loader&& other) noexcept = default;
Loader& Loader::operator=(Loader&& other) noexcept = default;
Loader::~Loader() = default;

absl::StatusOr<std::optional<Batch>> Loader::Next() { return impl_->Next(); }
bool Loader::WaitFor(std::chrono::milliseconds timeout) { return impl_->WaitFor(timeout); }
void Loader::StartNextPass() { impl_->StartNextPass(); }
void Loader::SetEpoch(uint64_t epoch) { impl_->SetEpoch(epoch); }
absl::Status Loader::Seek(std::string_view position) { return impl_->Seek(position); }
absl::StatusOr<uint64_t> Loader::CountBatches() { return impl_->CountBatches(); }
absl::Status Loader::Prepare() { return impl_->Prepare(); }
absl::Status Loader::CheckEqualBatchCounts() { return impl_->CheckEqualBatchCounts(); }
std::string Loader::position() const { return impl_->position(); }
uint64_t Loader::epoch() const { return impl_->epoch(); }
uint64_t Loader::next_pass_epoch() const { return impl_->next_pass_epoch(); }
const Schema& Loader::schema() const { return impl_->schema(); }
uint64_t Loader::peak_memory() const { return impl_->peak_memory(); }
uint64_t Loader::skipped_range_count() const { return impl_->skipped_range_count(); }
std::shared_ptr<const LoaderMetadata> Loader::metadata() const { return impl_->metadata(); }

}  // namespace tenwire
