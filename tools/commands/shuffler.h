#ifndef TENWIRE_TOOLS_COMMANDS_SHUFFLER_H_
#define TENWIRE_TOOLS_COMMANDS_SHUFFLER_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tenwire/buffer.h"
#include "tenwire/file.h"
#include "tenwire/record_writer.h"

namespace tenwire::tool {

// Sorts records by random keys, which shuffles them exactly, and the same way in any amount of
// memory. What does not fit is dealt out by the top bits of its keys to temporary files, each
// sorted in turn.
class Shuffler {
 public:
  using Consumer = absl::FunctionRef<absl::Status(std::string_view)>;

  // `depth` is how often the records have been dealt out before.
  Shuffler(uint64_t memory, std::filesystem::path folder, int depth = 0);

  absl::Status Add(uint64_t key, std::string_view record);
  absl::Status Finish(Consumer consume);

 private:
  struct Held {
    uint64_t key;
    std::string_view record;
  };

  struct Pile {
    std::shared_ptr<RandomAccessFile> file;
    RecordWriter writer;
  };

  absl::Status Hold(uint64_t key, std::string_view record);
  absl::Status StartPiles();
  absl::Status Deal(uint64_t key, std::string_view record);

  uint64_t memory_;
  std::filesystem::path folder_;
  int depth_;

  std::vector<Buffer> blocks_;
  absl::Span<char> room_;  // In the last block.
  uint64_t used_ = 0;
  std::vector<Held> held_;

  std::vector<Pile> piles_;
  std::string keyed_;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_COMMANDS_SHUFFLER_H_
