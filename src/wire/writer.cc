#include "wire/writer.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

// Gives the bytes of a Bytes in order and in memory, asking a provider for large pieces only.
class PieceReader {
 public:
  explicit PieceReader(const Bytes& bytes) : rest_(bytes) {}

  bool done() const { return piece_.empty() && rest_.size() == 0; }

  // Returns the next 1 to `most` bytes. Requires !done().
  absl::StatusOr<std::string_view> Next(size_t most) {
    if (piece_.empty()) TENWIRE_RETURN_IF_ERROR(Refill());
    const std::string_view next = piece_.substr(0, most);
    piece_.remove_prefix(next.size());
    return next;
  }

 private:
  absl::Status Refill() {
    if (rest_.in_memory()) {
      piece_ = rest_.view();
    } else {
      piece_ = {copy_.data(), std::min<size_t>(rest_.size(), copy_.size())};
      TENWIRE_RETURN_IF_ERROR(rest_.Slice(0, piece_.size()).CopyTo(copy_.data()));
    }
    rest_ = rest_.Slice(piece_.size(), rest_.size() - piece_.size());
    return absl::OkStatus();
  }

  Bytes rest_;
  std::string_view piece_;
  std::array<char, size_t{16} << 10> copy_;
};

void WriteProvidedStrings(Output& out, uint32_t number, const StringList& values) {
  PieceReader bodies(values.bodies());
  for (size_t i = 0; i < values.size() && out.ok(); ++i) {
    uint64_t left = values[i].size();
    out.Advance(PutFieldStart(out.Reserve(), number, left));
    while (left > 0) {
      const absl::StatusOr<std::string_view> piece = bodies.Next(left);
      if (!piece.ok()) return out.Update(piece.status());
      out.Append(*piece);
      left -= piece->size();
    }
  }
}

absl::Status ChangedError() {
  return absl::FailedPreconditionError("an int64 list changed while it was being written");
}

}  // namespace

uint64_t MeasureStrings(const StringList& values) {
  uint64_t size = 0;
  for (size_t i = 0; i < values.size() && size <= kMaxMessageBytes; ++i) {
    size += FieldSize(values[i].size());
  }
  return size;
}

void WriteStrings(Output& out, uint32_t number, const StringList& values) {
  if (!values.in_memory()) return WriteProvidedStrings(out, number, values);
  const StringList list =
      values;  // A local copy cannot alias the output, so it stays in registers.
  for (size_t i = 0; i < list.size(); ++i) {
    const std::string_view value = list[i].view();
    out.Advance(PutFieldStart(out.Reserve(), number, value.size()));
    out.Append(value);
  }
}

absl::StatusOr<uint64_t> MeasureVarints(const Bytes& values) {
  uint64_t size = 0;
  for (PieceReader reader(values); !reader.done() && size <= kMaxMessageBytes;) {
    TENWIRE_ASSIGN_OR_RETURN(const std::string_view piece, reader.Next(Output::kChunk));
    size += PackedSize(piece);
  }
  return size;
}

void WriteVarints(Output& out, const Bytes& values, uint64_t size) {
  constexpr size_t kAtOnce = 256;
  std::array<char, kAtOnce * kMaxVarintBytes> encoded;
  PieceReader reader(values);
  while (!reader.done() && out.ok()) {
    const absl::StatusOr<std::string_view> piece = reader.Next(kAtOnce * 8);
    if (!piece.ok()) return out.Update(piece.status());
    const std::string_view block(encoded.data(), PutPacked(encoded.data(), *piece));
    if (block.size() > size) return out.Update(ChangedError());
    out.Append(block);
    size -= block.size();
  }
  if (size != 0) out.Update(ChangedError());
}

}  // namespace tenwire::internal
