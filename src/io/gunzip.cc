#include <algorithm>
#include <utility>

#include "base/input.h"
#include "base/text.h"
#include "io/inflater.h"
#include "tenwire/compression.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace {

class PlainSource final : public Source {
 public:
  explicit PlainSource(internal::Input in) : in_(std::move(in)) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    TENWIRE_RETURN_IF_ERROR(in_.Fill(1).status());
    const size_t count = in_.window().copy(out.data(), out.size());
    in_.Consume(count);
    return count;
  }

 private:
  internal::Input in_;
};

class GzipSource final : public Source {
 public:
  GzipSource(internal::Input in, std::string name)
      : inflater_(std::move(in), Compression::kGzip), name_(std::move(name)) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    TENWIRE_ASSIGN_OR_RETURN(const size_t count, inflater_.Read(out));
    if (inflater_.damage().empty()) return count;
    return absl::DataLossError(internal::Cat(name_, ": ", inflater_.damage()));
  }

 private:
  internal::Inflater inflater_;
  std::string name_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> Gunzip(std::unique_ptr<Source> source, std::string name) {
  internal::Input in(std::move(source));
  TENWIRE_RETURN_IF_ERROR(in.Fill(2).status());
  if (internal::CompressionByMagic(in.window()) != Compression::kGzip)
    return std::make_unique<PlainSource>(std::move(in));
  return std::make_unique<GzipSource>(std::move(in), std::move(name));
}

}  // namespace tenwire
