#include "tenwire/buffer.h"

#include "base/text.h"

namespace tenwire {

absl::StatusOr<Buffer> Buffer::AllocateAnySize(uint64_t size) {
  if (size == 0) return Buffer();
  Buffer buffer(std::malloc(size), size);
  if (buffer.data_ == nullptr) {
    return absl::ResourceExhaustedError(internal::Cat("out of memory for ", size, " bytes"));
  }
  PreferHugePages(buffer.span());
  return buffer;
}

}  // namespace tenwire
