#ifndef TENWIRE_BUFFER_H_
#define TENWIRE_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace tenwire {

// Asks for huge pages under a large allocation that has not been touched yet, since page faults
// cost more than the copy that fills it.
void PreferHugePages(absl::Span<char> fresh);

// Owned bytes, aligned for every element type. Move-only; a move leaves the bytes where they are.
class Buffer {
 public:
  // Returns `size` uninitialized bytes, or kResourceExhausted. Large buffers prefer huge pages.
  static absl::StatusOr<Buffer> Allocate(uint64_t size) {
    if (size > 0 && size < kLarge) [[likely]] {
      if (void* data = std::malloc(size)) return Buffer(data, size);
    }
    return AllocateAnySize(size);
  }

  Buffer() = default;
  Buffer(Buffer&& other) noexcept
      : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  char* data() { return data_.get(); }
  const char* data() const { return data_.get(); }
  size_t size() const { return size_; }
  absl::Span<char> span() { return {data(), size_}; }
  std::string_view view() const { return {data(), size_}; }

 private:
  struct Free {
    void operator()(char* data) const { std::free(data); }
  };

  static constexpr size_t kLarge = size_t{4} << 20;

  static absl::StatusOr<Buffer> AllocateAnySize(uint64_t size);

  Buffer(void* data, size_t size) : data_(static_cast<char*>(data)), size_(size) {}

  std::unique_ptr<char, Free> data_;
  size_t size_ = 0;
};

}  // namespace tenwire

#endif  // TENWIRE_BUFFER_H_
