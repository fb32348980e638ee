#ifndef TENWIRE_SRC_IO_INFLATER_H_
#define TENWIRE_SRC_IO_INFLATER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/input.h"
#include "tenwire/compression.h"
#include "tenwire/stream.h"

struct inflate_state;  // NOLINT(readability-identifier-naming): ISA-L's.

namespace tenwire::internal {

// The format whose magic number `start` has; kNone if there is none.
Compression CompressionByMagic(std::string_view start);

// Decompresses all gzip members or zlib streams of its input.
//
// It gives every byte that it can, and ends at the first damage as if the data ended there. So the
// caller must look at damage() at the end.
class Inflater final : public Source {
 public:
  Inflater(Input input, Compression format);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() override;

  absl::StatusOr<size_t> Read(absl::Span<char> out) override;

  // Empty if there was none so far.
  const std::string& damage() const { return damage_; }

  // Whether data has come after a point at which TensorFlow may stop without an error.
  bool tensorflow_may_lose_data() const { return tensorflow_may_lose_data_; }

 private:
  enum class Part : uint8_t { kHeader, kBody, kTrailer, kEnd };

  absl::Status ReadHeader();
  absl::Status SkipGzipFields(uint8_t flags, uint32_t crc);
  absl::StatusOr<size_t> ReadBody(absl::Span<char> out);
  absl::Status ReadTrailer();

  // Returns the next `size` bytes. If there are fewer, notes the damage and pads them with zeros.
  absl::StatusOr<std::string> Take(size_t size, const char* part);
  void Stop(std::string_view problem);

  Input in_;
  Compression format_;
  std::unique_ptr<inflate_state> state_;
  std::string spare_;  // Bytes that ISA-L took from the input past the end of a stream.
  Part part_ = Part::kHeader;
  uint32_t checksum_ = 0;
  uint64_t size_ = 0;  // Of the current stream's data.
  bool starved_ = true;
  bool draining_ = false;  // The input has ended inside a stream, and ISA-L may have bytes left.
  bool past_risky_boundary_ = false;
  bool tensorflow_may_lose_data_ = false;
  std::string damage_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_INFLATER_H_
