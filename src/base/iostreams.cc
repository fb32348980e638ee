#include "tenwire/iostreams.h"

#include <algorithm>
#include <exception>
#include <istream>
#include <ostream>

namespace tenwire {
namespace {

absl::Status Check(const std::ios& stream, const char* problem) {
  return stream.fail() ? absl::UnavailableError(problem) : absl::OkStatus();
}

constexpr const char* kWriteFailed = "the output stream failed";
constexpr const char* kReadFailed = "the input stream failed";

}  // namespace

absl::Status OstreamSink::Write(std::string_view bytes) {
  return Check(stream_.write(bytes.data(), std::ssize(bytes)), kWriteFailed);
}

absl::Status OstreamSink::Flush() { return Check(stream_.flush(), kWriteFailed); }

absl::StatusOr<size_t> IstreamSource::Read(absl::Span<char> out) {
  if (stream_.fail()) return Check(stream_, kReadFailed);  // Such as a file that did not open.
  // istream::read would call the end a failure, and might throw for it.
  try {
    // Take what has arrived rather than wait for more, if the stream can tell how much that is.
    std::streambuf& buffer = *stream_.rdbuf();
    std::streamsize ready = buffer.in_avail();
    if (ready <= 0 && buffer.sgetc() == std::streambuf::traits_type::eof()) return 0;
    if (ready <= 0) ready = buffer.in_avail();
    return static_cast<size_t>(
        buffer.sgetn(out.data(), ready > 0 ? std::min(ready, std::ssize(out)) : std::ssize(out)));
  } catch (const std::exception&) {
    if ((stream_.exceptions() & std::ios::badbit) != 0) throw;
    stream_.setstate(std::ios::badbit);
    return Check(stream_, kReadFailed);
  }
}

}  // namespace tenwire
