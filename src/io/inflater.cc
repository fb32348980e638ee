// ISA-L inflates the raw deflate data. The wrappers are read here, because its own reading of them
// depends on how the input is cut, and does not say where a stream ended.

#include "io/inflater.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "base/memory.h"
#include "base/text.h"
#include "io/checksums.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

// The flags of a gzip header.
constexpr uint8_t kHasCrc = 2;
constexpr uint8_t kHasExtra = 4;
constexpr uint8_t kHasName = 8;
constexpr uint8_t kHasComment = 16;
constexpr uint8_t kReserved = 0xE0;

constexpr size_t kLargestInflate = size_t{1} << 30;

}  // namespace

Compression CompressionByMagic(std::string_view start) {
  if (start.size() < 2) return Compression::kNone;
  if (start.starts_with("\x1f\x8b")) return Compression::kGzip;
  const auto method = static_cast<uint8_t>(start[0]);
  const auto flags = static_cast<uint8_t>(start[1]);
  // Deflate with a window of up to 32 KiB, no preset dictionary, and the check bits.
  const bool zlib = (method & 0x8F) == 8 && (flags & 0x20) == 0 && (method << 8 | flags) % 31 == 0;
  return zlib ? Compression::kZlib : Compression::kNone;
}

Inflater::Inflater(Input input, Compression format)
    : in_(std::move(input)), format_(format), state_(std::make_unique<inflate_state>()) {}

Inflater::~Inflater() = default;

absl::StatusOr<size_t> Inflater::Read(absl::Span<char> out) {
  while (damage_.empty() ? part_ != Part::kEnd : draining_) {
    if (part_ == Part::kBody) {
      TENWIRE_ASSIGN_OR_RETURN(const size_t count, ReadBody(out.subspan(0, kLargestInflate)));
      if (count != 0) return count;
    } else {
      TENWIRE_RETURN_IF_ERROR(part_ == Part::kHeader ? ReadHeader() : ReadTrailer());
    }
  }
  return 0;
}

absl::Status Inflater::ReadHeader() {
  TENWIRE_RETURN_IF_ERROR(in_.Fill(2).status());
  const std::string start = (spare_ + std::string(in_.window().substr(0, 2))).substr(0, 2);
  if (start.empty()) {
    part_ = Part::kEnd;
    return absl::OkStatus();
  }
  if (CompressionByMagic(start) != format_) {
    Stop("is followed by other bytes");
    return absl::OkStatus();
  }
  const bool gzip = format_ == Compression::kGzip;
  TENWIRE_ASSIGN_OR_RETURN(const std::string header, Take(gzip ? 10 : 2, "header"));
  if (gzip) {
    const auto flags = static_cast<uint8_t>(header[3]);
    if (header[2] != 8 || (flags & kReserved) != 0) Stop("has an invalid header");
    if (damage_.empty()) TENWIRE_RETURN_IF_ERROR(SkipGzipFields(flags, GzipCrc(0, header)));
  }
  isal_inflate_init(state_.get());
  checksum_ = gzip ? 0 : 1;
  size_ = 0;
  starved_ = true;
  part_ = Part::kBody;
  return absl::OkStatus();
}

absl::Status Inflater::SkipGzipFields(uint8_t flags, uint32_t crc) {
  const auto take = [&](size_t size) -> absl::StatusOr<std::string> {
    TENWIRE_ASSIGN_OR_RETURN(std::string bytes, Take(size, "header"));
    crc = GzipCrc(crc, bytes);
    return bytes;
  };
  if ((flags & kHasExtra) != 0) {
    TENWIRE_ASSIGN_OR_RETURN(const std::string size, take(2));
    TENWIRE_RETURN_IF_ERROR(take(Load<uint16_t>(size.data())).status());
  }
  for (const uint8_t text : {kHasName, kHasComment}) {
    for (bool more = (flags & text) != 0; more;) {
      TENWIRE_ASSIGN_OR_RETURN(const std::string letter, take(1));
      more = letter[0] != 0;
    }
  }
  if ((flags & kHasCrc) != 0) {
    TENWIRE_ASSIGN_OR_RETURN(const std::string stored, Take(2, "header"));
    if (Load<uint16_t>(stored.data()) != (crc & 0xFFFF)) Stop("has a wrong header checksum");
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> Inflater::ReadBody(absl::Span<char> out) {
  if (starved_ && spare_.empty()) {
    TENWIRE_ASSIGN_OR_RETURN(const bool more, in_.Fill(1));
    if (!more) {
      // ISA-L decodes several symbols at once, and holds the last ones back until more bits come.
      // What the padding itself decodes to is caught by the checksums of the records.
      Stop("is cut short");
      draining_ = true;
      spare_.assign(2, '\0');
    }
  }
  const std::string_view input = spare_.empty() ? in_.window() : spare_;
  // ISA-L only reads the input, though its type lacks the const.
  state_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
  state_->avail_in = static_cast<uint32_t>(input.size());
  state_->next_out = reinterpret_cast<uint8_t*>(out.data());
  state_->avail_out = static_cast<uint32_t>(out.size());
  const int result = isal_inflate(state_.get());
  // After an error in a block's header, ISA-L may count more than it was given.
  const size_t used = input.size() - std::min<size_t>(state_->avail_in, input.size());
  const size_t count = out.size() - state_->avail_out;
  spare_.empty() ? in_.Consume(used) : static_cast<void>(spare_.erase(0, used));
  starved_ = state_->avail_out != 0;

  if (result != ISAL_DECOMP_OK) {
    Stop("is corrupt");
  } else if (state_->block_state == ISAL_BLOCK_FINISH) {
    const uint64_t bytes = state_->read_in >> (state_->read_in_length % 8);
    spare_.insert(0, reinterpret_cast<const char*>(&bytes),
                  static_cast<size_t>(state_->read_in_length / 8));
    part_ = Part::kTrailer;
  }
  draining_ = draining_ && !starved_ && result == ISAL_DECOMP_OK && part_ == Part::kBody;
  checksum_ = format_ == Compression::kGzip ? GzipCrc(checksum_, {out.data(), count})
                                            : Adler32(checksum_, {out.data(), count});
  size_ += count;
  tensorflow_may_lose_data_ |= past_risky_boundary_ && count != 0;
  return count;
}

absl::Status Inflater::ReadTrailer() {
  constexpr uint64_t kTensorFlowsBuffer = uint64_t{256} << 10;
  const bool gzip = format_ == Compression::kGzip;
  TENWIRE_ASSIGN_OR_RETURN(const std::string trailer, Take(gzip ? 8 : 4, "trailer"));
  if (Load<uint32_t>(trailer.data()) != (gzip ? checksum_ : std::byteswap(checksum_))) {
    Stop("has a wrong checksum");
  } else if (gzip && Load<uint32_t>(trailer.data() + 4) != static_cast<uint32_t>(size_)) {
    Stop("has a wrong size in its trailer");
  }
  // TensorFlow reads only one zlib stream. Between gzip members it can take a step that gives no
  // data for the end: an empty member, or a trailer that straddles two of its reads.
  const uint64_t past_read = (in_.position() - spare_.size()) % kTensorFlowsBuffer;
  past_risky_boundary_ |= !gzip || size_ == 0 || (past_read >= 1 && past_read <= 8);
  part_ = Part::kHeader;
  return absl::OkStatus();
}

absl::StatusOr<std::string> Inflater::Take(size_t size, const char* part) {
  std::string bytes = spare_.substr(0, size);
  spare_.erase(0, size);
  TENWIRE_ASSIGN_OR_RETURN(const bool whole, in_.Fill(size - bytes.size()));
  const std::string_view rest = in_.window().substr(0, size - bytes.size());
  bytes.append(rest).resize(size);
  in_.Consume(rest.size());
  if (!whole) Stop(Cat("is cut short in its ", part));
  return bytes;
}

void Inflater::Stop(std::string_view problem) {
  if (!damage_.empty()) return;
  damage_ = Cat("the ", CompressionName(format_), " stream ", problem, ", near byte ",
                in_.position() - spare_.size(), " of the compressed file");
}

}  // namespace tenwire::internal
