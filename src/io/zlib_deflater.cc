#include <zlib.h>

#include <array>
#include <string_view>

#include "base/text.h"
#include "io/deflater.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

class ZlibDeflater final : public Deflater {
 public:
  explicit ZlibDeflater(Sink& sink) : sink_(sink) {}
  ZlibDeflater(const ZlibDeflater&) = delete;
  ZlibDeflater& operator=(const ZlibDeflater&) = delete;
  ~ZlibDeflater() override { deflateEnd(&stream_); }

  absl::Status Init(Compression format, int level) {
    constexpr int kMemoryLevel = 9;  // TensorFlow's; zlib's usual 8 gives other bytes.
    const int window_bits = format == Compression::kGzip ? 16 + MAX_WBITS : MAX_WBITS;
    const int result =
        deflateInit2(&stream_, level, Z_DEFLATED, window_bits, kMemoryLevel, Z_DEFAULT_STRATEGY);
    if (result == Z_OK && format == Compression::kGzip) {
      header_.os = 3;  // Unix. zlib would name this system, and the same input give another file.
      deflateSetHeader(&stream_, &header_);
    }
    if (result == Z_OK) return absl::OkStatus();
    return absl::ResourceExhaustedError(Cat("zlib cannot start: ", zError(result)));
  }

  absl::Status Write(std::string_view bytes) override { return Run(bytes, Z_NO_FLUSH); }
  absl::Status Flush() override { return Run({}, Z_PARTIAL_FLUSH); }
  absl::Status Finish() override { return Run({}, Z_FINISH); }

 private:
  // Writes come a chunk at a time, so their size fits zlib's 32 bits.
  absl::Status Run(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(out_.data());
      stream_.avail_out = static_cast<uInt>(out_.size());
      if (deflate(&stream_, flush) == Z_STREAM_ERROR) return absl::InternalError("zlib failed");
      const size_t size = out_.size() - stream_.avail_out;
      if (size != 0) TENWIRE_RETURN_IF_ERROR(sink_.Write({out_.data(), size}));
    } while (stream_.avail_out == 0);
    return absl::OkStatus();
  }

  Sink& sink_;
  z_stream stream_{};
  gz_header header_{};
  std::array<char, size_t{32} << 10> out_;
};

class ZlibEngine final : public DeflateEngine {
 public:
  ZlibEngine(Compression format, int level) : format_(format), level_(level) {}

  absl::StatusOr<std::unique_ptr<Deflater>> Start(Sink& sink) override {
    auto deflater = std::make_unique<ZlibDeflater>(sink);
    TENWIRE_RETURN_IF_ERROR(deflater->Init(format_, level_));
    return deflater;
  }

 private:
  Compression format_;
  int level_;
};

}  // namespace

std::unique_ptr<DeflateEngine> DeflateEngine::Zlib(Compression format, int level) {
  return std::make_unique<ZlibEngine>(format, level);
}

}  // namespace tenwire::internal
