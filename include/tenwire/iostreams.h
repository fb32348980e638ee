// The standard streams as a Sink and a Source. Open them in binary mode. A stream that is set to
// throw does so through Tenwire, unchanged; the failure of any other becomes a status.

#ifndef TENWIRE_IOSTREAMS_H_
#define TENWIRE_IOSTREAMS_H_

#include <cstddef>
#include <iosfwd>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/stream.h"

namespace tenwire {

class OstreamSink final : public Sink {
 public:
  // Borrows `stream`.
  explicit OstreamSink(std::ostream& stream) : stream_(stream) {}

  absl::Status Write(std::string_view bytes) override;
  absl::Status Flush() override;

 private:
  std::ostream& stream_;
};

class IstreamSource final : public Source {
 public:
  // Borrows `stream`. Reaching its end does not set its failbit.
  explicit IstreamSource(std::istream& stream) : stream_(stream) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override;

 private:
  std::istream& stream_;
};

}  // namespace tenwire

#endif  // TENWIRE_IOSTREAMS_H_
