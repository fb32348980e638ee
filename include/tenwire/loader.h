#ifndef TENWIRE_LOADER_H_
#define TENWIRE_LOADER_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/batch.h"
#include "tenwire/batch_decoder.h"
#include "tenwire/encodable.h"
#include "tenwire/schema.h"
#include "tenwire/skipped_range.h"

namespace tenwire {

// What a loader has learned about its files, such as their record counts. Opaque and immutable.
class LoaderMetadata;

// For passing metadata to another process. ParseLoaderMetadata returns null for bytes that this
// release did not write.
std::string SerializeLoaderMetadata(const LoaderMetadata& metadata);
std::shared_ptr<const LoaderMetadata> ParseLoaderMetadata(std::string_view bytes);

struct LoaderOptions {
  static constexpr uint64_t kEndless = UINT64_MAX;

  // What to decode. Without one it is inferred, as by InferSchema. Schema::Raw() decodes nothing.
  std::optional<Schema> schema = std::nullopt;

  // Records in a batch. The last batch of each epoch may have fewer, unless that one is dropped.
  size_t batch_size = 1;
  bool drop_remainder = false;

  // The number of epochs in a pass, or kEndless.
  uint64_t epochs = 1;

  // Threads that read, decode and transform. With 0, Next does it all. The default is one for each
  // processor, up to four. The batches do not depend on it.
  std::optional<int> workers = std::nullopt;

  // If set, each epoch has another order that follows from this. Uncompressed files are shuffled
  // exactly, across all of them. If any is compressed, the order of the files is shuffled, four are
  // read side by side, and their records are shuffled `shuffle_bytes` at a time; 0 stands for a
  // quarter of the budget, and at most half is allowed.
  std::optional<uint64_t> shuffle_seed = std::nullopt;
  uint64_t shuffle_bytes = 0;

  // Loaders that differ only in `shard` see each record exactly once an epoch between them.
  uint64_t shard = 0;
  uint64_t shards = 1;

  // Covers records that were read, the shuffle buffer, and batches that Next has not yet returned.
  // A batch that needs more is loaded alone. An exact shuffle takes 8 bytes a record besides.
  uint64_t memory_budget = uint64_t{256} << 20;

  // Runs on the workers, for several batches at once. What it adds to a batch counts in the budget.
  // Its error or exception reaches the caller of Next in that batch's turn.
  std::function<absl::Status(Batch&)> transform = nullptr;

  // If set, each worker thread calls this once, and it must call its argument, which does all that
  // thread's work. It is the place to attach the thread to a runtime, or to name it.
  std::function<void(absl::FunctionRef<void()>)> around_worker = nullptr;

  // Where the first pass resumes; see Loader::Seek.
  std::string position = {};

  DecodeOptions decoding = {};
  uint64_t max_record_bytes = kMaxMessageBytes;
  bool allow_missing_shards = false;  // See FindRecordFiles.

  // Balances the shards' record counts to within one, and gives each the same number of batches: a
  // shorter shard splits its last batch if necessary. This requires record counts, from each file's
  // index or from one parallel scan. If false, each shard gets an equal fraction of the files.
  bool equal_shards = true;

  // If set, corrupt records are skipped, as with ReadOptions::salvage. Next calls it, on the
  // caller's thread, once in a pass for each range. Counting records then reads all payloads.
  SkipHandler salvage = nullptr;

  // Runs after `transform`, in the same way. `seed` is derived from `shuffle_seed`, the epoch, the
  // shard and the batch's position, so it is the same after a resume and for any `workers`.
  std::function<absl::Status(Batch&, uint64_t seed)> random_transform = nullptr;

  // The epoch at which the first pass starts, unless `position` is set.
  uint64_t first_epoch = 0;

  // Returns only the batches whose index in the pass, modulo `batch_stride`, is `batch_offset`.
  // Processes that differ only in `batch_offset` produce one shard's batches in round-robin order.
  uint64_t batch_stride = 1;
  uint64_t batch_offset = 0;

  // From another loader of the same files. Those that have not changed are not counted again.
  std::shared_ptr<const LoaderMetadata> metadata = nullptr;

  // Called on the caller's thread every 50 ms while records are counted. An error cancels that.
  std::function<absl::Status()> check_interrupt = nullptr;
};

// Turns record files into batches, on several threads and within a budget of memory.
//
// A *pass* is `epochs` consecutive epochs. Next returns the batches of the current pass, and
// StartNextPass continues with the epochs after it.
//
// An error comes where its batch would have, after all batches before it, and every later call in
// that pass returns it again. Destroying the loader stops its threads, after the transforms that
// are running.
//
// Move-only and not thread-safe.
class Loader {
 public:
  // `paths` are regular files, or patterns for them; see FindRecordFiles.
  static absl::StatusOr<Loader> Open(absl::Span<const std::filesystem::path> paths,
                                     LoaderOptions options = {});

  // Like Open, but counts no records and starts no workers until the first Next or WaitFor.
  static absl::StatusOr<Loader> Create(absl::Span<const std::filesystem::path> paths,
                                       LoaderOptions options = {});

  Loader(Loader&& other) noexcept;
  Loader& operator=(Loader&& other) noexcept;
  ~Loader();

  // Returns the next batch, or nullopt at the end of the pass. The batch may outlive the loader.
  absl::StatusOr<std::optional<Batch>> Next();

  // Waits up to `timeout`, and says whether Next would now return without waiting for a worker.
  bool WaitFor(std::chrono::milliseconds timeout);

  // Abandons the current pass, and starts the next one at next_pass_epoch(). If Next has returned
  // neither a batch nor the end in this pass, the position stays.
  void StartNextPass();

  // Starts a pass at `epoch`. A restored position in that epoch stays, until a batch is taken.
  void SetEpoch(uint64_t epoch);

  // Resumes the pass that a position() is from. The files' content, `shuffle_seed`, `shard` and
  // `shards` must be the same. So must `shuffle_bytes` for shuffled compressed files, and `salvage`
  // when shuffling or sharding. After an error the loader is unchanged.
  absl::Status Seek(std::string_view position);

  // The number of batches in a whole pass. Counts the records, once. Fails for kEndless.
  absl::StatusOr<uint64_t> CountBatches();

  // Counts the records now if the current pass requires that, without starting its workers.
  absl::Status Prepare();

  // Fails if `equal_shards` is set but cannot give each shard the same number of batches, which
  // happens only with batch_size 1 or with fewer records than shards.
  absl::Status CheckEqualBatchCounts();

  // A line of text for the point after the last batch that Next returned. With `epochs` 1, it is
  // the start of the next epoch once Next has returned the end.
  std::string position() const;

  // The epoch of that batch, from 0; before the first batch, the epoch at which the pass starts.
  uint64_t epoch() const;

  // The epoch at which StartNextPass would start.
  uint64_t next_pass_epoch() const;

  const Schema& schema() const;

  // The most bytes that have counted against the budget at once.
  uint64_t peak_memory() const;

  // How many corrupt ranges `salvage` has been given in this pass.
  uint64_t skipped_range_count() const;

  // For LoaderOptions::metadata.
  std::shared_ptr<const LoaderMetadata> metadata() const;

 private:
  class Impl;

  explicit Loader(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenwire

#endif  // TENWIRE_LOADER_H_
