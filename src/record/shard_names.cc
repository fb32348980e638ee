#include "record/shard_names.h"

#include <algorithm>
#include <format>

#include "absl/strings/numbers.h"
#include "base/text.h"

namespace tenwire::internal {

std::optional<ShardName> ShardName::Parse(std::string_view name) {
  constexpr std::string_view kOf = "-of-";
  constexpr std::string_view kDigits = "0123456789";
  constexpr size_t kNone = std::string_view::npos;
  for (size_t of = name.rfind(kOf); of != kNone && of > 0; of = name.rfind(kOf, of - 1)) {
    const size_t dash = name.find_last_not_of(kDigits, of - 1);
    const size_t count_at = of + kOf.size();
    const size_t end = std::min(name.find_first_not_of(kDigits, count_at), name.size());
    if (dash == kNone) break;
    ShardName shard{std::string(name.substr(0, dash)), 0, 0, std::string(name.substr(end))};
    if (absl::SimpleAtoi(ToAbsl(name.substr(dash + 1, of - dash - 1)), &shard.index) &&
        absl::SimpleAtoi(ToAbsl(name.substr(count_at, end - count_at)), &shard.count) &&
        shard.index < shard.count && shard.Format() == name) {
      return shard;
    }
  }
  return std::nullopt;
}

std::string ShardName::Format() const {
  return std::format("{}-{:05}-of-{:05}{}", prefix, index, count, suffix);
}

}  // namespace tenwire::internal
