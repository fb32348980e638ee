// Implements AddRecordLayouts of metadata.h.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/text.h"
#include "loader/metadata.h"
#include "record/frame_reader.h"
#include "record/index.h"
#include "tenwire/record_files.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

// Counting waits for storage or inflates, so unlike copying it scales past a few threads.
constexpr size_t kMaxCountingThreads = 16;
constexpr std::chrono::milliseconds kInterruptPollInterval(50);

class RecordCounter {
 public:
  RecordCounter(const DataFile& file, bool with_frames, const LoaderOptions& options,
                const std::atomic<bool>& cancelled)
      : file_(file), with_frames_(with_frames), options_(options), cancelled_(cancelled) {
    layout_.salvaged = options.salvage != nullptr;
  }

  absl::StatusOr<RecordLayout> Count() && {
    TENWIRE_RETURN_IF_ERROR(file_.compressed || layout_.salvaged ? ReadRecords() : ReadHeaders());
    if (with_frames_) layout_.frames.bounds.push_back(end_offset_);
    layout_.frames.bounds.shrink_to_fit();
    return std::move(layout_);
  }

 private:
  absl::Status AddFrame(uint64_t offset, uint64_t size) {
    if (with_frames_) {
      FrameOffsets& frames = layout_.frames;
      if (!frames.bounds.empty() && offset != end_offset_) {
        frames.frames_before_gaps.push_back({layout_.record_count - 1, end_offset_});
      }
      frames.bounds.push_back(offset);
      end_offset_ = offset + size;
    }
    if (layout_.record_count++ % RecordLayout::kCheckpointInterval == 0 && !file_.compressed &&
        !layout_.salvaged) {
      layout_.checkpoints.push_back(offset);
    }
    return cancelled_.load(std::memory_order_relaxed) ? absl::CancelledError() : absl::OkStatus();
  }

  absl::Status ReadHeaders() {
    TENWIRE_ASSIGN_OR_RETURN(Descriptor descriptor, file_.OpenDescriptor());
    TENWIRE_ASSIGN_OR_RETURN(const SeekableFile records,
                             SeekableFile::Adopt(std::move(descriptor), file_.name, "counted"));
    const std::filesystem::path index = IndexPathOf(file_.path);
    if (std::error_code absent; std::filesystem::exists(index, absent)) {
      // The index only saves time, so the headers are scanned if it is stale.
      if (const auto bounds = LoadBounds(records, index); bounds.ok()) {
        for (size_t i = 0; i + 1 < bounds->size(); ++i) {
          TENWIRE_RETURN_IF_ERROR(AddFrame((*bounds)[i], (*bounds)[i + 1] - (*bounds)[i]));
        }
        return absl::OkStatus();
      }
    }
    TENWIRE_ASSIGN_OR_RETURN(const SeekableFile::Extent extent,
                             records.ScanHeaders([&](uint64_t offset, uint64_t size) {
                               return AddFrame(offset, size);
                             }));
    return extent.CheckWhole();
  }

  absl::Status ReadRecords() {
    ReadOptions reading = {.max_record_bytes = options_.max_record_bytes};
    if (layout_.salvaged) {
      reading.salvage = [&](const SkippedRange& range) {
        layout_.skipped_ranges.push_back(range);
        return absl::OkStatus();
      };
    }
    TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<InputFile> input, file_.Open());
    FrameReader reader(std::move(input), file_.name, reading, false);
    while (true) {
      uint64_t offset = reader.offset();
      if (std::string_view record; !reader.TakeBuffered(UINT64_MAX, record)) {
        if (layout_.salvaged) TENWIRE_RETURN_IF_ERROR(reader.PeekSize().status());  // Skips damage.
        offset = reader.offset();
        TENWIRE_ASSIGN_OR_RETURN(const bool found, reader.Stream(nullptr));
        if (!found) return absl::OkStatus();
      }
      TENWIRE_RETURN_IF_ERROR(AddFrame(offset, reader.offset() - offset));
    }
  }

  const DataFile& file_;
  bool with_frames_;
  const LoaderOptions& options_;
  const std::atomic<bool>& cancelled_;
  RecordLayout layout_;
  uint64_t end_offset_ = 0;  // Of the last frame.
};

// Runs `work` on up to `thread_count` threads, and polls `check_interrupt` meanwhile. If that
// fails, sets `cancelled` and returns its error once the threads have ended.
absl::Status RunInterruptibly(size_t thread_count, absl::FunctionRef<void()> work,
                              const std::function<absl::Status()>& check_interrupt,
                              std::atomic<bool>& cancelled) {
  std::vector<std::future<void>> results;  // Their destructors join the threads.
  results.reserve(thread_count);
  const absl::Cleanup cancel = [&] { cancelled = true; };
  try {
    while (results.size() < thread_count) results.push_back(std::async(std::launch::async, work));
  } catch (const std::system_error&) {
    if (results.empty()) work();
  }
  for (std::future<void>& result : results) {
    while (result.wait_for(kInterruptPollInterval) == std::future_status::timeout) {
      if (check_interrupt) TENWIRE_RETURN_IF_ERROR(check_interrupt());
    }
    result.get();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SharedMetadata> AddRecordLayouts(SharedMetadata metadata, bool with_frames,
                                                const LoaderOptions& options) try {
  const auto has_layout = [&](const DataFile& file) {
    return file.layout != nullptr && file.layout->salvaged == (options.salvage != nullptr) &&
           (!with_frames || !file.layout->frames.bounds.empty());
  };
  if (std::ranges::all_of(metadata->files, has_layout)) return metadata;

  auto result = std::make_shared<LoaderMetadata>(*metadata);
  std::vector<DataFile>& files = result->files;
  std::vector<absl::Status> statuses(files.size());
  std::atomic<size_t> next_index = 0;
  std::atomic<bool> cancelled = false;
  const auto count_files = [&] {
    for (size_t i = next_index++; i < files.size() && !cancelled; i = next_index++) {
      if (has_layout(files[i])) continue;
      absl::StatusOr<RecordLayout> layout =
          RecordCounter(files[i], with_frames, options, cancelled).Count();
      statuses[i] = layout.status();
      if (layout.ok()) {
        files[i].layout = std::make_shared<RecordLayout>(*std::move(layout));
      } else {
        next_index = files.size();  // Earlier files finish, so the first error is reported.
      }
    }
  };
  const size_t processors = std::max(std::thread::hardware_concurrency(), 1U);
  TENWIRE_RETURN_IF_ERROR(
      RunInterruptibly(std::min({files.size(), processors, kMaxCountingThreads}), count_files,
                       options.check_interrupt, cancelled));
  for (const absl::Status& status : statuses) TENWIRE_RETURN_IF_ERROR(status);
  return result;
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("out of memory while counting records");
}

}  // namespace tenwire::internal
