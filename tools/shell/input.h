#ifndef TENWIRE_TOOLS_SHELL_INPUT_H_
#define TENWIRE_TOOLS_SHELL_INPUT_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenwire/buffer.h"
#include "tenwire/file.h"
#include "tenwire/stream.h"

namespace tenwire::tool {

// A file, a pipe, or - for standard input. What is read counts as Progress.
class Input {
 public:
  explicit Input(std::string path);

  const std::string& path() const { return path_; }
  std::string name() const { return path_ == "-" ? "standard input" : path_; }

  // 0 if it is not known.
  uint64_t size() const { return copy_ != nullptr ? copy_->size() : size_; }

  // The first bytes, which Read still gives.
  absl::StatusOr<std::string_view> Peek();

  // Starts reading. A pipe can be read only once, unless it was kept.
  absl::StatusOr<std::unique_ptr<Source>> Read();

  // Copies a pipe to a temporary file.
  absl::Status Keep();

  // Keeps it, and opens it to be read at any offset.
  absl::StatusOr<std::shared_ptr<RandomAccessFile>> OpenRandom();

 private:
  std::string path_;
  bool regular_ = false;
  uint64_t size_ = 0;
  std::string start_;
  std::unique_ptr<Source> peeked_;  // A pipe, after start_.
  std::shared_ptr<RandomAccessFile> copy_;
};

// The files that match `argument`, if it is a pattern, and otherwise itself. Windows' shells leave
// patterns to the program.
absl::StatusOr<std::vector<std::string>> ExpandPattern(const std::string& argument);

// The `size` bytes of `file` from `offset` on, as far as it has them.
std::unique_ptr<Source> ReadRange(std::shared_ptr<RandomAccessFile> file, uint64_t offset,
                                  uint64_t size);

// `start`, and then `rest`.
std::unique_ptr<Source> Prepend(std::string start, std::unique_ptr<Source> rest);

// Reads `most` bytes, or fewer if the source ends. For a few; it allocates them all.
absl::StatusOr<std::string> ReadText(Source& source, size_t most);

struct LoadedBytes {
  std::string_view view() const { return buffer.view().substr(0, size); }

  Buffer buffer;
  size_t size = 0;
};

// The same for many. Allocates only for bytes that are there.
absl::StatusOr<LoadedBytes> ReadUpTo(Source& source, uint64_t most);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_SHELL_INPUT_H_
