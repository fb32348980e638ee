#include "formats/safetensors.h"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/json_value.h"
#include "formats/numbers.h"
#include "shell/terminal.h"
#include "tenwire/packed.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr uint64_t kLongestJson = 100'000'000;  // The format's own limit.

constexpr std::array<std::pair<std::string_view, DType>, 19> kDTypes = {{
    {"BOOL", DType::kBool},
    {"U8", DType::kUInt8},
    {"I8", DType::kInt8},
    {"U16", DType::kUInt16},
    {"I16", DType::kInt16},
    {"U32", DType::kUInt32},
    {"I32", DType::kInt32},
    {"U64", DType::kUInt64},
    {"I64", DType::kInt64},
    {"F16", DType::kHalf},
    {"BF16", DType::kBFloat16},
    {"F32", DType::kFloat},
    {"F64", DType::kDouble},
    {"C64", DType::kComplex64},
    {"F8_E5M2", DType::kFloat8E5M2},
    {"F8_E4M3", DType::kFloat8E4M3FN},
    {"F8_E5M2FNUZ", DType::kFloat8E5M2FNUZ},
    {"F8_E4M3FNUZ", DType::kFloat8E4M3FNUZ},
    {"F4", DType::kFloat4E2M1FN},  // Packed. The shape counts elements, not bytes.
}};

// Reads packed sub-byte elements from `packed`, and returns one element per byte.
class UnpackingSource final : public Source {
 public:
  UnpackingSource(std::unique_ptr<Source> packed, DType dtype)
      : packed_(std::move(packed)), dtype_(dtype), elements_per_byte_(8 / ElementBits(dtype)) {}

  absl::StatusOr<size_t> Read(absl::Span<char> output) override {
    if (pending_.empty() && output.size() >= elements_per_byte_) return UnpackInto(output);
    if (pending_.empty()) {
      TENWIRE_ASSIGN_OR_RETURN(const size_t count,
                               UnpackInto({split_byte_.data(), elements_per_byte_}));
      pending_ = {split_byte_.data(), count};
    }
    const size_t count = pending_.copy(output.data(), output.size());
    pending_.remove_prefix(count);
    return count;
  }

 private:
  // Unpacks whole bytes only. The buffer is on the stack because all tensors are open at once.
  absl::StatusOr<size_t> UnpackInto(absl::Span<char> output) {
    std::array<char, size_t{32} << 10> buffer;
    const size_t max_bytes = std::min(buffer.size(), output.size() / elements_per_byte_);
    TENWIRE_ASSIGN_OR_RETURN(const size_t byte_count, packed_->Read({buffer.data(), max_bytes}));
    output = output.first(byte_count * elements_per_byte_);
    TENWIRE_RETURN_IF_ERROR(UnpackElements(dtype_, {buffer.data(), byte_count}, output));
    return output.size();
  }

  std::unique_ptr<Source> packed_;
  DType dtype_;
  size_t elements_per_byte_;
  std::array<char, 4> split_byte_ = {};  // The elements of a byte that spans two reads.
  std::string_view pending_;             // The unread suffix of `split_byte_`.
};

struct Entry {
  std::string_view key;
  DType dtype;
  std::vector<int64_t> shape;
  uint64_t begin;
  uint64_t end;
};

absl::StatusOr<Entry> ReadEntry(const JsonValue& about) {
  const JsonValue* name = about.Find("dtype");
  TENWIRE_ASSIGN_OR_RETURN(std::vector<int64_t> shape, ReadSizes(about, "shape"));
  TENWIRE_ASSIGN_OR_RETURN(const std::vector<int64_t> range, ReadSizes(about, "data_offsets"));
  if (name == nullptr) return Bad("it has no dtype");
  const auto dtype =
      std::ranges::find(kDTypes, name->text, &std::pair<std::string_view, DType>::first);
  if (dtype == kDTypes.end()) return Bad("TensorFlow has no dtype like ", Quoted(name->text));
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t elements, CountElements(shape));
  const size_t bits = ElementBits(dtype->second);
  if (bits < 8 && elements % (8 / bits) != 0) {
    return Bad("its shape has ", elements, " elements of ", name->text,
               ", which do not fill a whole number of bytes");
  }
  if (range.size() != 2 || range[0] > range[1] || elements > UINT64_MAX / bits ||
      std::cmp_not_equal(range[1] - range[0], elements * bits / 8)) {
    return Bad("its data_offsets do not fit its shape and dtype");
  }
  return Entry{about.key, dtype->second, std::move(shape), static_cast<uint64_t>(range[0]),
               static_cast<uint64_t>(range[1])};
}

// The tensors must cover the data with no gap and no overlap.
absl::Status CheckCover(std::vector<Entry>& entries, uint64_t size) {
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(entry.begin, entry.end); });
  uint64_t end = 0;
  for (const Entry& entry : entries) {
    if (entry.begin != end)
      return Bad("tensor ", Quoted(entry.key), " does not start where the one before ends");
    end = entry.end;
  }
  if (end == size) return absl::OkStatus();
  return Bad(end > size ? "the file is cut short: " : "", "the header announces ", end,
             " bytes of data, but ", size, " follow");
}

}  // namespace

absl::StatusOr<std::vector<NamedArray>> OpenSafetensors(Input& input) {
  TENWIRE_ASSIGN_OR_RETURN(const std::shared_ptr<RandomAccessFile> file, input.OpenRandom());
  const std::unique_ptr<Source> source = ReadRange(file, 0, UINT64_MAX);
  uint64_t length = 0;
  TENWIRE_ASSIGN_OR_RETURN(const size_t present,
                           source->ReadFully({reinterpret_cast<char*>(&length), sizeof(length)}));
  if (present < sizeof(length) || length > std::min(kLongestJson, file->size() - sizeof(length))) {
    return Bad(input.name(), ": not a .safetensors file: it does not start with a header");
  }
  TENWIRE_ASSIGN_OR_RETURN(const std::string header, ReadText(*source, length));
  JsonParser parser;
  const absl::StatusOr<const JsonValue*> root = parser.ParseObject(header);
  TENWIRE_RETURN_IF_ERROR(At(input.name() + ": the header", root.status()));
  const auto name = [&](std::string_view key) {
    return Join(input.name(), ": tensor ", Quoted(key));
  };
  std::vector<Entry> entries;
  for (const JsonValue& about : (*root)->children()) {
    if (about.key == "__metadata__") {
      Tell(input.name() + ": leaving out __metadata__, which is not a tensor");
      continue;
    }
    absl::StatusOr<Entry> entry = ReadEntry(about);
    TENWIRE_RETURN_IF_ERROR(At(name(about.key), entry.status()));
    entries.push_back(*std::move(entry));
  }
  const uint64_t data = sizeof(length) + length;
  TENWIRE_RETURN_IF_ERROR(At(input.name(), CheckCover(entries, file->size() - data)));
  std::vector<NamedArray> arrays;
  for (const Entry& entry : entries) {
    std::unique_ptr<Source> elements = ReadRange(file, data + entry.begin, entry.end - entry.begin);
    if (ElementBits(entry.dtype) < 8) {
      elements = std::make_unique<UnpackingSource>(std::move(elements), entry.dtype);
    }
    auto reader = std::make_unique<NpyReader>(std::move(elements), name(entry.key), entry.dtype);
    TENWIRE_RETURN_IF_ERROR(reader->StartBareArray(entry.shape));
    arrays.push_back({std::string(entry.key), std::move(reader)});
  }
  return arrays;
}

}  // namespace tenwire::tool
