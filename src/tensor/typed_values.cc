#include "tensor/typed_values.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/memory.h"
#include "base/text.h"
#include "tensor/access.h"
#include "tensor/dtype_table.h"
#include "wire/reader.h"

namespace tenwire::internal {
namespace {

// Calls `take` with each run of values in `field`, until it returns false.
template <typename Take>
void ForEachRun(std::string_view proto, const TensorParts& parts, TensorField field, Take take) {
  if (field == kFloat8Values) {  // Not repeated: the last one wins.
    take(parts.float8_values);
    return;
  }
  Fault checked_already;
  const WireType type = ValueWireType(field);
  for (FieldReader reader(proto, checked_already); reader.Next();) {
    if (reader.number() == field && reader.Holds(type) && !take(reader.bytes())) return;
  }
}

// The number of elements that the proto spells out.
uint64_t CountGiven(const TensorParts& parts, const TensorView& view) {
  const DTypeInfo& info = InfoOf(view.dtype());
  return std::min<uint64_t>(view.num_elements(), parts.num_values[info.values] / info.components);
}

absl::Status CheckFill(const TensorView& view, uint64_t given, uint64_t bytes_each,
                       uint64_t max_fill_bytes) {
  if (view.num_elements() - given <= max_fill_bytes / bytes_each) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      Cat(view.Describe(), " has ", view.num_elements(), " elements, but the proto holds only ",
          given, "; filling in the rest would pass the limit of ", max_fill_bytes,
          " bytes; if the proto is trusted, raise the fill limit"));
}

template <typename T>
size_t DecodeAs(std::string_view run, absl::Span<char> out) {
  return sizeof(T) * DecodePacked(run, reinterpret_cast<T*>(out.data()), out.size() / sizeof(T));
}

// Decodes as much of `run` as fits and returns the bytes written. Integers are cut to size.
size_t DecodeRun(std::string_view run, DType dtype, absl::Span<char> out) {
  const DTypeInfo& info = InfoOf(dtype);
  if (ValueWireType(info.values) != WireType::kVarint) {
    const size_t size = std::min(run.size(), out.size());
    Copy(out.data(), run.data(), size);
    return size;
  }
  if (dtype == DType::kBool) return DecodeAs<bool>(run, out);
  if (info.size == 1) return DecodeAs<uint8_t>(run, out);
  if (info.size == 2) return DecodeAs<uint16_t>(run, out);
  return info.size == 4 ? DecodeAs<uint32_t>(run, out) : DecodeAs<uint64_t>(run, out);
}

// Repeats the `size` bytes that end at `at`, up to `end`.
void RepeatLast(char* at, const char* end, size_t size) {
  constexpr size_t kCachedBlock = size_t{16} << 10;
  const char* pattern = at - size;
  while (at != end) {
    const size_t block =
        std::min({static_cast<size_t>(at - pattern), kCachedBlock, static_cast<size_t>(end - at)});
    Copy(at, pattern, block);
    at += block;
  }
}

absl::Status DecodeNumbers(std::string_view proto, const TensorParts& parts,
                           uint64_t max_fill_bytes, Tensor& tensor) {
  const DTypeInfo& info = InfoOf(tensor.dtype());
  const uint64_t given = CountGiven(parts, tensor);
  TENWIRE_RETURN_IF_ERROR(CheckFill(tensor, given, info.size, max_fill_bytes));
  TENWIRE_ASSIGN_OR_RETURN(const absl::Span<char> elements,
                           TensorAccess::AllocateStorage(tensor, 0));
  if (given == 0) {
    std::ranges::fill(elements, 0);
    return absl::OkStatus();
  }
  absl::Span<char> room = elements.first(given * info.size);
  ForEachRun(proto, parts, info.values, [&](std::string_view run) {
    room.remove_prefix(DecodeRun(run, tensor.dtype(), room));
    return !room.empty();
  });
  RepeatLast(room.data(), elements.end(), info.size);
  return absl::OkStatus();
}

// Gives a string tensor room for its views, and returns the first. Unless the `bodies` are
// borrowed, also copies `bytes`, and points them at the copy.
absl::StatusOr<std::string_view*> AllocateStrings(Tensor& tensor, StringBodies bodies,
                                                  std::string_view& bytes) {
  const size_t copied = bodies == StringBodies::kCopied ? bytes.size() : 0;
  TENWIRE_ASSIGN_OR_RETURN(const absl::Span<char> storage,
                           TensorAccess::AllocateStorage(tensor, copied));
  if (bodies == StringBodies::kCopied) {
    Copy(storage.end() - copied, bytes.data(), copied);
    bytes = {storage.end() - copied, copied};
  }
  return reinterpret_cast<std::string_view*>(storage.data());
}

absl::Status DecodeStrings(std::string_view proto, const TensorParts& parts,
                           uint64_t max_fill_bytes, StringBodies bodies, Tensor& tensor) {
  const uint64_t given = CountGiven(parts, tensor);
  std::string_view last;
  if (given < tensor.num_elements()) {
    ForEachRun(proto, parts, kStringValues, [&](std::string_view value) {
      last = value;
      return true;
    });
    // The repeats share one body here, but whoever converts or writes them pays for each.
    TENWIRE_RETURN_IF_ERROR(
        CheckFill(tensor, given, sizeof(std::string_view) + last.size(), max_fill_bytes));
  }
  // One copy of the whole proto is faster than one of each string, and hardly larger.
  std::string_view kept = proto;
  TENWIRE_ASSIGN_OR_RETURN(std::string_view * next, AllocateStrings(tensor, bodies, kept));
  auto* end = next + tensor.num_elements();
  ForEachRun(proto, parts, kStringValues, [&](std::string_view value) {
    last = {kept.data() + (value.data() - proto.data()), value.size()};
    std::construct_at(next++, last);
    return next != end;
  });
  std::uninitialized_fill(next, end, last);
  return absl::OkStatus();
}

// Strings in tensor_content are a varint length for each, and then all the bodies.
uint32_t ReadLength(const char*& at, const char* end) {
  constexpr size_t kMaxLengthBytes = 5;
  uint64_t length = 0;
  at = ReadVarint(at, end, kMaxLengthBytes, length);
  return static_cast<uint32_t>(length);
}

absl::StatusOr<uint64_t> MeasureStringContent(std::string_view content, const TensorView& view) {
  const uint64_t count = view.num_elements();
  const char* at = content.data();
  uint64_t body_bytes = 0;
  for (uint64_t i = 0; i < count && at != nullptr; ++i) body_bytes += ReadLength(at, content.end());
  if (at != nullptr && body_bytes == static_cast<uint64_t>(content.end() - at)) return body_bytes;
  return absl::InvalidArgumentError(
      Cat("the tensor_content of ", view.Describe(), " is not a list of ", count, " strings"));
}

absl::Status DecodeStringContent(std::string_view content, StringBodies bodies, Tensor& tensor) {
  const uint64_t count = tensor.num_elements();
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t body_bytes, MeasureStringContent(content, tensor));
  std::string_view kept = content.substr(content.size() - body_bytes);
  TENWIRE_ASSIGN_OR_RETURN(std::string_view * elements, AllocateStrings(tensor, bodies, kept));
  const char* body = kept.data();
  const char* lengths = content.data();
  for (uint64_t i = 0; i < count && lengths != nullptr; ++i) {
    body += std::construct_at(elements + i, body, ReadLength(lengths, content.end()))->size();
  }
  return absl::OkStatus();
}

}  // namespace

std::optional<std::string_view> FindRawValues(std::string_view proto, const TensorParts& parts,
                                              const TensorView& view) {
  const TensorField field = InfoOf(view.dtype()).values;
  std::optional<std::string_view> found;
  if (ValueWireType(field) == WireType::kVarint || field == kStringValues ||
      CountGiven(parts, view) < view.num_elements()) {
    return found;
  }
  ForEachRun(proto, parts, field, [&](std::string_view run) {
    if (run.size() >= view.byte_size()) found = run.substr(0, view.byte_size());
    return false;
  });
  return found;
}

absl::StatusOr<uint64_t> MeasureStringValues(std::string_view proto, const TensorParts& parts,
                                             const TensorView& view) {
  if (!parts.content.empty()) return MeasureStringContent(parts.content, view);
  uint64_t left = view.num_elements();
  uint64_t size = 0;
  uint64_t last = 0;
  ForEachRun(proto, parts, kStringValues, [&](std::string_view value) {
    last = value.size();
    size += last;
    return --left != 0;
  });
  return last != 0 && left > kHugeSize / last ? kHugeSize : size + (left * last);
}

absl::Status DecodeValues(std::string_view proto, const TensorParts& parts, uint64_t max_fill_bytes,
                          StringBodies bodies, Tensor& tensor) {
  if (tensor.dtype() != DType::kString) return DecodeNumbers(proto, parts, max_fill_bytes, tensor);
  if (!parts.content.empty()) return DecodeStringContent(parts.content, bodies, tensor);
  return DecodeStrings(proto, parts, max_fill_bytes, bodies, tensor);
}

}  // namespace tenwire::internal
