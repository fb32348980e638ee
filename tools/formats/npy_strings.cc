#include "formats/npy_strings.h"

#include <bit>
#include <cstring>
#include <format>
#include <utility>

#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

// In a TensorProto a string takes its own size and at least this much more.
constexpr uint64_t kLeastOverhead = 2;

}  // namespace

NpyStrings::NpyStrings(const NpyHeader& header, std::string name)
    : item_size_(static_cast<size_t>(header.item_size)),
      unicode_(header.kind == 'U'),
      swapped_(header.order != std::endian::little),
      name_(std::move(name)) {}

absl::StatusOr<TensorView> NpyStrings::Convert(const TensorView& items) {
  const Shape shape = items.shape().first(items.shape().size() - 1);
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t count, CountElements(shape));
  if (count > kMaxMessageBytes / kLeastOverhead) {
    return TooLarge();
  }
  offsets_.assign(item_size_ == 0 ? count + 1 : 1, 0);
  bodies_.clear();
  TENWIRE_RETURN_IF_ERROR(items.CopyBytesTo(*this));
  TENWIRE_ASSIGN_OR_RETURN(const StringList strings, StringList::Packed(offsets_, bodies_));
  return TensorView::OfStrings(strings, shape);
}

absl::Status NpyStrings::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    std::string_view item = bytes.substr(0, item_size_ - partial_.size());
    bytes.remove_prefix(item.size());
    if (item.size() < item_size_) item = partial_.append(item);
    if (item.size() < item_size_) break;
    TENWIRE_RETURN_IF_ERROR(AddItem(item));
    partial_.clear();
  }
  const bool fits = bodies_.size() + (kLeastOverhead * offsets_.size()) <= kMaxMessageBytes;
  return fits ? absl::OkStatus() : TooLarge();
}

absl::Status NpyStrings::AddItem(std::string_view item) {
  const size_t used = item.find_last_not_of('\0') + 1;  // 0 if there is none.
  if (unicode_) {
    for (size_t at = 0; at < used; at += 4) {
      uint32_t code = 0;
      std::memcpy(&code, item.data() + at, sizeof(code));
      TENWIRE_RETURN_IF_ERROR(AddCodePoint(swapped_ ? std::byteswap(code) : code));
    }
  } else {
    bodies_.append(item.substr(0, used));
  }
  offsets_.push_back(std::ssize(bodies_));
  ++converted_;
  return absl::OkStatus();
}

inline absl::Status NpyStrings::AddCodePoint(uint32_t code) {
  if (code < 0x80) {
    bodies_ += static_cast<char>(code);
    return absl::OkStatus();
  }
  if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) {
    return absl::InvalidArgumentError(std::format(
        "{}: string {} has U+{:04X}, which UTF-8 cannot hold", name_, converted_, code));
  }
  int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  bodies_ += static_cast<char>((0xFF80U >> following) | (code >> (6 * following)));
  while (following-- > 0) bodies_ += static_cast<char>(0x80 | ((code >> (6 * following)) & 0x3F));
  return absl::OkStatus();
}

absl::Status NpyStrings::TooLarge() const {
  return At(name_, absl::OutOfRangeError("the strings are too many or too long for one tensor; "
                                         "split the array along the first axis"));
}

}  // namespace tenwire::tool
