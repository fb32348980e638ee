// Pieces that are deflated apart, each ending on a byte with no final block, join into one valid
// stream. Their checksums are combined, and an empty final block ends it.

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "base/memory.h"
#include "base/ordered_work.h"
#include "base/output.h"
#include "io/checksums.h"
#include "io/deflater.h"
#include "tenwire/buffer.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

using std::literals::string_view_literals::operator""sv;

class ParallelDeflater;

// One piece, with all that compressing it needs.
class Job {
 public:
  absl::Status Load(ParallelDeflater& owner, std::string_view bytes) {
    if (memory_.size() == 0) {
      TENWIRE_ASSIGN_OR_RETURN(memory_, Buffer::Allocate(kTablesSize + Output::kChunk + kOutSize));
      stream_ = std::make_unique<isal_zstream>();
    }
    owner_ = &owner;
    size_ = bytes.size();
    Copy(input(), bytes.data(), size_);
    return absl::OkStatus();
  }

  // With no history, ISA-L 2.30 hashes the address of its own state in place of the third byte, and
  // the output varies from run to run. So the first bytes go in a stored block and are its history.
  void Compress(Compression format) {
    auto* in = reinterpret_cast<uint8_t*>(input());
    checksum_ =
        format == Compression::kGzip ? GzipCrc(0, {input(), size_}) : Adler32(1, {input(), size_});
    const auto stored = static_cast<uint16_t>(std::min<size_t>(size_, 8));
    char* out = input() + Output::kChunk;
    out[0] = 0;
    Store(out + 1, stored);
    Store(out + 3, static_cast<uint16_t>(~stored));
    Copy(out + 5, input(), stored);

    isal_deflate_init(stream_.get());
    stream_->level = kLevel;
    stream_->level_buf = reinterpret_cast<uint8_t*>(memory_.data());
    stream_->level_buf_size = kTablesSize;
    stream_->flush = SYNC_FLUSH;
    stream_->next_in = in + stored;
    stream_->avail_in = static_cast<uint32_t>(size_ - stored);
    stream_->next_out = reinterpret_cast<uint8_t*>(out + 5 + stored);
    stream_->avail_out = kOutSize - 5 - stored;
    ok_ = size_ == stored || (isal_deflate_set_dict(stream_.get(), in, stored) == COMP_OK &&
                              isal_deflate(stream_.get()) == COMP_OK && stream_->avail_in == 0 &&
                              stream_->avail_out != 0);
  }

  ParallelDeflater& owner() const { return *owner_; }
  bool ok() const { return ok_; }
  size_t size() const { return size_; }
  uint32_t checksum() const { return checksum_; }
  std::string_view output() { return {input() + Output::kChunk, kOutSize - stream_->avail_out}; }

 private:
  static constexpr uint32_t kLevel = 1;
  static constexpr uint32_t kTablesSize = ISAL_DEF_LVL1_DEFAULT;
  static constexpr uint32_t kOutSize = Output::kChunk / 8 * 9;  // Data that cannot shrink grows.

  char* input() { return memory_.data() + kTablesSize; }

  Buffer memory_;  // The tables, the input, the output.
  std::unique_ptr<isal_zstream> stream_;
  ParallelDeflater* owner_ = nullptr;
  size_t size_ = 0;
  uint32_t checksum_ = 0;
  bool ok_ = false;
};

class ParallelEngine final : public DeflateEngine {
 public:
  ParallelEngine(Compression format, size_t threads)
      : format_(format),
        jobs_(kJobsPerThread * threads),
        work_(threads - 1, jobs_.size(), [this](size_t slot) { jobs_[slot].Compress(format_); }) {}

  absl::StatusOr<std::unique_ptr<Deflater>> Start(Sink& sink) override;

  absl::Status Submit(ParallelDeflater& owner, std::string_view bytes) {
    TENWIRE_RETURN_IF_ERROR(Deliver(/*all=*/false));
    TENWIRE_RETURN_IF_ERROR(jobs_[work_.free_slot()].Load(owner, bytes));
    work_.Submit();
    return absl::OkStatus();
  }

  // Hands finished jobs to their owners: all of them, or at least enough to free a slot.
  absl::Status Deliver(bool all);

 private:
  // Enough that helpers do not run dry while the caller is busy with a job of its own.
  static constexpr size_t kJobsPerThread = 3;

  Compression format_;
  std::vector<Job> jobs_;
  OrderedWork work_;
};

class ParallelDeflater final : public Deflater {
 public:
  ParallelDeflater(ParallelEngine& engine, bool gzip, Sink& sink)
      : engine_(engine), sink_(sink), gzip_(gzip), checksum_(gzip ? 0 : 1) {}

  absl::Status Write(std::string_view bytes) override {
    for (size_t at = 0; at < bytes.size(); at += Output::kChunk) {
      TENWIRE_RETURN_IF_ERROR(engine_.Submit(*this, bytes.substr(at, Output::kChunk)));
    }
    return absl::OkStatus();
  }

  absl::Status Flush() override { return engine_.Deliver(/*all=*/true); }

  absl::Status Finish() override {
    TENWIRE_RETURN_IF_ERROR(Flush());
    std::string end("\x03\x00"sv);  // An empty final block.
    end.resize(end.size() + (gzip_ ? 8 : 4));
    Store(end.data() + 2, gzip_ ? checksum_ : std::byteswap(checksum_));
    if (gzip_) Store(end.data() + 6, size_);
    return Emit(end);
  }

  absl::Status Receive(Job& job) {
    if (!job.ok()) return absl::InternalError("ISA-L failed to compress");
    const auto combine = gzip_ ? crc32_combine : adler32_combine;
    checksum_ =
        static_cast<uint32_t>(combine(checksum_, job.checksum(), static_cast<z_off_t>(job.size())));
    size_ += static_cast<uint32_t>(job.size());
    return Emit(job.output());
  }

 private:
  absl::Status Emit(std::string_view bytes) {
    if (!std::exchange(begun_, true)) {
      // Both say "fastest"; gzip's has no time or name, so that equal records give an equal file.
      TENWIRE_RETURN_IF_ERROR(
          sink_.Write(gzip_ ? "\x1f\x8b\x08\0\0\0\0\0\x04\x03"sv : "\x78\x01"sv));
    }
    return sink_.Write(bytes);
  }

  ParallelEngine& engine_;
  Sink& sink_;
  bool gzip_;
  bool begun_ = false;
  uint32_t checksum_;
  uint32_t size_ = 0;  // Modulo 2^32, as gzip stores it.
};

absl::StatusOr<std::unique_ptr<Deflater>> ParallelEngine::Start(Sink& sink) {
  return std::make_unique<ParallelDeflater>(*this, format_ == Compression::kGzip, sink);
}

absl::Status ParallelEngine::Deliver(bool all) {
  while (const std::optional<size_t> slot = work_.Take(/*wait=*/all || work_.full())) {
    TENWIRE_RETURN_IF_ERROR(jobs_[*slot].owner().Receive(jobs_[*slot]));
  }
  return absl::OkStatus();
}

}  // namespace

std::unique_ptr<DeflateEngine> DeflateEngine::Parallel(Compression format, int threads) {
  const size_t count = threads > 0 ? static_cast<size_t>(threads)
                                   : std::max(std::thread::hardware_concurrency(), 1U);
  return std::make_unique<ParallelEngine>(format, count);
}

}  // namespace tenwire::internal
