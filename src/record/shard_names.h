#ifndef TENWIRE_SRC_RECORD_SHARD_NAMES_H_
#define TENWIRE_SRC_RECORD_SHARD_NAMES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenwire::internal {

inline constexpr std::string_view kIndexSuffix = ".idx";

// A file name of the form that Apache Beam writes: `<prefix>-00003-of-00008<suffix>`.
struct ShardName {
  // Takes the last such part of `name`.
  static std::optional<ShardName> Parse(std::string_view name);

  std::string Format() const;

  std::string prefix;
  uint64_t index = 0;
  uint64_t count = 0;
  std::string suffix;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_SHARD_NAMES_H_
