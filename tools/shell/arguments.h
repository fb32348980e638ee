#ifndef TENWIRE_TOOLS_SHELL_ARGUMENTS_H_
#define TENWIRE_TOOLS_SHELL_ARGUMENTS_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenwire/dtype.h"
#include "tenwire/record_writer.h"
#include "tenwire/sample.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::tool {

enum class Format : uint8_t { kNpy, kNpz, kSafetensors, kCsv, kJsonLines };

// What --type says of a column.
struct NamedType {
  enum class Use : uint8_t { kValues, kBytes, kFile, kTensor, kSkip };

  Use use = Use::kValues;
  DType dtype = DType::kString;  // Of kValues.
};

struct CsvOptions {
  std::optional<char> delimiter;
  uint64_t header_line = 0;  // From 1; 0 to find it.
  std::vector<std::string> columns;
  std::optional<bool> quotes;
  bool decimal_comma = false;
};

// The command line. Each command reads the fields that its flags set.
struct Arguments {
  bool IsMissing(std::string_view value) const {
    return std::ranges::find(missing, value) != missing.end();
  }

  std::vector<std::string> inputs;
  bool allow_missing_shards = false;
  uint64_t skip = 0;
  uint64_t limit = UINT64_MAX;

  std::string output;
  WriteOptions writing;  // Its overwrite and sync hold for every output.

  std::optional<Format> format;
  bool split = false;
  bool whole = false;
  std::optional<DType> dtype;
  std::map<std::string, NamedType> types;
  std::vector<std::string> missing;
  CsvOptions csv;
  uint64_t max_fill_bytes = ParseOptions().max_fill_bytes;

  std::vector<std::string> features;
  std::optional<std::string> name_feature;
  std::optional<bool> pretty;
  bool json = false;
  bool python = false;
  std::string descriptor_set;
  std::string message;
  SampleOptions sample;

  std::optional<uint64_t> seed;
  uint64_t memory = uint64_t{256} << 20;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_SHELL_ARGUMENTS_H_
