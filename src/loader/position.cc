#include "loader/position.h"

#include <array>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "loader/permutation.h"

namespace tenwire::internal {
namespace {

// Each format ends with a checksum, so that truncated or edited text is not another position.
using Format1Fields = std::array<uint64_t, 4>;
using Format2Fields = std::array<uint64_t, 9>;

std::string JoinFields(const Format1Fields& fields) {
  const auto [epoch, group, record, fingerprint] = fields;
  const uint64_t checksum = Derive(Derive(Derive(fingerprint, epoch), group), record);
  return Cat("tenwire-position-1:", absl::StrJoin(fields, ":"), ":", checksum >> 32);
}

std::string JoinFields(const Format2Fields& fields) {
  uint64_t checksum = 0;
  for (const uint64_t field : fields) checksum = Derive(checksum, field);
  return Cat("tenwire-position-2:", absl::StrJoin(fields, ":"), ":", checksum >> 32);
}

template <typename Fields>
std::optional<Fields> SplitFields(absl::string_view line) {
  const std::vector<absl::string_view> parts = absl::StrSplit(line, ':');
  Fields fields;
  if (parts.size() != fields.size() + 2) return std::nullopt;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!absl::SimpleAtoi(parts[i + 1], &fields[i])) return std::nullopt;
  }
  return line == JoinFields(fields) ? std::optional(fields) : std::nullopt;
}

absl::Status PositionMismatchError(std::string_view cause) {
  return absl::InvalidArgumentError(
      Cat("position is from a loader with ", cause, ", so it would skip or repeat records"));
}

}  // namespace

std::string FormatPosition(const Position& position, const Fingerprint& fingerprint) {
  const Cursor& cursor = position.cursor;
  return JoinFields(Format2Fields{cursor.epoch, cursor.group, cursor.record, position.first_epoch,
                                  position.batch_index, position.epoch_records,
                                  position.equal_shards ? 1U : 0U, fingerprint.options,
                                  fingerprint.files});
}

absl::StatusOr<Position> ParsePosition(std::string_view text, const Fingerprint& fingerprint) {
  constexpr std::string_view kOptions =
      "another seed or other options (shuffle_seed, shard, shards, shuffle_bytes, salvage)";
  const absl::string_view line = absl::StripAsciiWhitespace(ToAbsl(text));
  if (const auto fields = SplitFields<Format2Fields>(line)) {
    const auto [epoch, group, record, first_epoch, batch_index, epoch_records, equal_shards,
                options, files] = *fields;
    if (files != fingerprint.files) {
      return PositionMismatchError("other files (their order, sizes or content differ)");
    }
    if (options != fingerprint.options) return PositionMismatchError(kOptions);
    return Position{
        {epoch, group, record}, first_epoch, batch_index, epoch_records, equal_shards != 0};
  }
  if (const auto fields = SplitFields<Format1Fields>(line)) {
    const auto [epoch, group, record, saved] = *fields;
    if (saved != fingerprint.format_1) return PositionMismatchError(Cat("other files, ", kOptions));
    return Position{.cursor = {epoch, group, record}, .equal_shards = false};
  }
  return absl::InvalidArgumentError(Cat(Quote(text), " is not a loader's position"));
}

}  // namespace tenwire::internal
