// Borrowed input for the encoders: a run of bytes, and a list of byte strings.

#ifndef TENWIRE_BYTES_H_
#define TENWIRE_BYTES_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace tenwire {

// Produces bytes that are not in memory to borrow, such as a range of a file or a Java array.
// Encoders ask for one chunk at a time, in ascending order and in whole elements. They read
// everything once, except int64 lists, which are measured first, and columns, which are checked.
class ByteProvider {
 public:
  virtual ~ByteProvider() = default;

  // Fills all of `out` with the bytes that start at `offset`.
  virtual absl::Status Read(uint64_t offset, absl::Span<char> out) const = 0;
};

// Borrowed bytes, in memory or behind a ByteProvider.
class Bytes {
 public:
  Bytes() = default;

  template <std::convertible_to<std::string_view> Text>
  Bytes(const Text& text)  // NOLINT(google-explicit-constructor): stands in for string_view.
      : Bytes(std::string_view(text).data(), std::string_view(text).size()) {}

  Bytes(const void* data, size_t size) : data_(static_cast<const char*>(data)), size_(size) {}
  Bytes(const ByteProvider& provider, uint64_t size) : provider_(&provider), size_(size) {}

  uint64_t size() const { return size_; }
  bool in_memory() const { return provider_ == nullptr; }

  // Requires in_memory().
  std::string_view view() const { return {data_ + offset_, static_cast<size_t>(size_)}; }

  // The `size` bytes at `offset`, which must lie within these.
  Bytes Slice(uint64_t offset, uint64_t size) const {
    Bytes part = *this;
    part.offset_ += offset;
    part.size_ = size;
    return part;
  }

  // Copies size() bytes to `out`.
  absl::Status CopyTo(char* out) const;

 private:
  const char* data_ = nullptr;
  const ByteProvider* provider_ = nullptr;
  uint64_t offset_ = 0;
  uint64_t size_ = 0;
};

// A borrowed list of byte strings.
class StringList {
 public:
  StringList() = default;

  template <std::convertible_to<absl::Span<const std::string_view>> Views>
  StringList(const Views& views)  // NOLINT(google-explicit-constructor): stands in for Span.
      : StringList(Form::kViews, absl::Span<const std::string_view>(views)) {}

  template <std::convertible_to<absl::Span<const std::string>> Strings>
  StringList(const Strings& strings)  // NOLINT(google-explicit-constructor): stands in for Span.
      : StringList(Form::kStrings, absl::Span<const std::string>(strings)) {}

  template <typename Item>
  StringList(std::vector<Item>&& temporary) = delete;  // NOLINT(google-explicit-constructor)

  // Arrow's layout: string i is `bodies` from offsets[i] up to offsets[i + 1].
  static absl::StatusOr<StringList> Packed(absl::Span<const int64_t> offsets, Bytes bodies);

  size_t size() const { return size_; }
  bool in_memory() const { return bodies_.in_memory(); }

  Bytes operator[](size_t index) const {
    if (form_ == Form::kViews) return static_cast<const std::string_view*>(items_)[index];
    if (form_ == Form::kStrings) return static_cast<const std::string*>(items_)[index];
    const int64_t* bounds = static_cast<const int64_t*>(items_) + index;
    return bodies_.Slice(static_cast<uint64_t>(bounds[0]),
                         static_cast<uint64_t>(bounds[1] - bounds[0]));
  }

  // The `count` strings from `first` on, which must lie within the list.
  StringList Slice(size_t first, size_t count) const;

  // For a list made by Packed, where each string starts and the last one ends; otherwise empty.
  absl::Span<const int64_t> offsets() const {
    if (form_ != Form::kOffsets) return {};
    return {static_cast<const int64_t*>(items_), size_ + 1};
  }

  // All strings back to back, from offsets()[0] on. Requires a list made by Packed.
  Bytes bodies() const;

 private:
  enum class Form : uint8_t { kViews, kStrings, kOffsets };

  template <typename Item>
  StringList(Form form, absl::Span<const Item> items)
      : items_(items.data()), size_(items.size()), form_(form) {}

  const void* items_ = nullptr;
  size_t size_ = 0;
  Bytes bodies_;
  Form form_ = Form::kViews;
};

}  // namespace tenwire

#endif  // TENWIRE_BYTES_H_
