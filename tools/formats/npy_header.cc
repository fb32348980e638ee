#include "formats/npy_header.h"

#include <array>
#include <cstring>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "shell/input.h"
#include "shell/text.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr absl::string_view kMagic = "\x93NUMPY";

// A plain array's header has a few hundred bytes; only structured ones come near this.
constexpr uint32_t kLongestHeader = uint32_t{1} << 20;

struct NpyLetter {
  char letter;
  DType dtype;
};

// A quantized type is written as the integers it consists of, and so is never found when reading.
constexpr auto kKinds = std::to_array<NpyLetter>({
    {'b', DType::kBool},      {'i', DType::kInt8},       {'i', DType::kInt16},
    {'i', DType::kInt32},     {'i', DType::kInt64},      {'u', DType::kUInt8},
    {'u', DType::kUInt16},    {'u', DType::kUInt32},     {'u', DType::kUInt64},
    {'f', DType::kHalf},      {'f', DType::kFloat},      {'f', DType::kDouble},
    {'c', DType::kComplex64}, {'c', DType::kComplex128}, {'S', DType::kString},
    {'i', DType::kQInt8},     {'i', DType::kQInt16},     {'i', DType::kQInt32},
    {'u', DType::kQUInt8},    {'u', DType::kQUInt16},
});

absl::Status Unsupported(absl::string_view what, absl::string_view way_out) {
  return absl::InvalidArgumentError(absl::StrCat(what, " cannot be a tensor; ", way_out));
}

absl::Status ParseType(absl::string_view descr, NpyHeader& header) {
  absl::string_view rest = descr;
  if (absl::StartsWith(rest, ">")) header.order = std::endian::big;
  if (!rest.empty() && absl::StrContains("<>|=", rest[0])) rest.remove_prefix(1);
  header.kind = rest.empty() ? '\0' : rest[0];
  if (header.kind == 'O') {
    return Unsupported("an object array", "convert it with astype to numbers or strings");
  }
  if (header.kind == 'M' || header.kind == 'm') {
    return Unsupported("an array of dates or durations", "convert it with astype('int64')");
  }
  if (int32_t size = 0; !rest.empty() && absl::SimpleAtoi(rest.substr(1), &size) && size >= 0) {
    header.item_size = int64_t{size} * (header.kind == 'U' ? 4 : 1);
    if (header.kind == 'f' && size == 1) header.kind = 'V';  // As ml_dtypes saves float8_e5m2.
    if (header.kind == 'V' || NpyDType(header)) return absl::OkStatus();
  }
  return Unsupported(absl::StrCat("an array of type '", absl::CHexEscape(descr.substr(0, 40)), "'"),
                     "convert it with astype, for example to float64");
}

// Parses the little of Python's syntax that writers of .npy files use.
class DictParser {
 public:
  explicit DictParser(absl::string_view text) : size_(text.size()), rest_(text) {}

  absl::StatusOr<NpyHeader> Parse() {
    NpyHeader header;
    std::set<absl::string_view> keys;
    if (!Take("{")) return Expected("'{'");
    while (!Take("}")) {
      TENWIRE_ASSIGN_OR_RETURN(const absl::string_view key, TakeString());
      if (!Take(":")) return Expected("':'");
      if (!keys.insert(key).second) return Expected("each key once");
      TENWIRE_RETURN_IF_ERROR(TakeValue(key, header));
      if (!Take(",") && !Sees("}")) return Expected("',' or '}'");
    }
    if (keys.size() != 3) return Expected("the keys descr, fortran_order and shape");
    return header;
  }

 private:
  absl::Status TakeValue(absl::string_view key, NpyHeader& header) {
    if (key == "descr") {
      if (Sees("[") || Sees("{") || Sees("(")) {
        return Unsupported("a structured array", "save each field as an array of its own");
      }
      TENWIRE_ASSIGN_OR_RETURN(const absl::string_view descr, TakeString());
      return ParseType(descr, header);
    }
    if (key == "fortran_order") {
      header.fortran_order = Take("True");
      return header.fortran_order || Take("False") ? absl::OkStatus() : Expected("True or False");
    }
    return key == "shape" ? TakeShape(header.shape) : Expected("descr, fortran_order or shape");
  }

  absl::Status TakeShape(std::vector<int64_t>& shape) {
    if (!Take("(")) return Expected("'('");
    while (!Take(")")) {
      const absl::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      if (!absl::SimpleAtoi(digits, &shape.emplace_back())) {
        return Expected("a dimension from 0 to 2^63 - 1");
      }
      rest_.remove_prefix(digits.size());
      Take("L");  // From Python 2.
      if (!Take(",") && !Sees(")")) return Expected("',' or ')'");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<absl::string_view> TakeString() {
    Take("u");  // From Python 2.
    const size_t end = Sees("'") || Sees("\"") ? rest_.find(rest_[0], 1) : absl::string_view::npos;
    if (end == absl::string_view::npos) return Expected("a string");
    const absl::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool Sees(absl::string_view token) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return absl::StartsWith(rest_, token);
  }

  bool Take(absl::string_view token) { return Sees(token) && absl::ConsumePrefix(&rest_, token); }

  absl::Status Expected(absl::string_view what) const {
    return absl::InvalidArgumentError(absl::StrCat("the .npy header is malformed: expected ", what,
                                                   " at character ", size_ - rest_.size()));
  }

  size_t size_;
  absl::string_view rest_;
};

}  // namespace

absl::StatusOr<std::optional<NpyHeader>> ReadNpyHeader(Source& source, const std::string& name) {
  const auto refuse = [&](absl::string_view cause) {
    return At(name, absl::InvalidArgumentError(cause));
  };
  constexpr absl::string_view kCut = "the file ends inside the .npy header";
  std::array<char, kMagic.size() + 2> start{};
  TENWIRE_ASSIGN_OR_RETURN(const size_t present, source.ReadFully(absl::MakeSpan(start)));
  if (present == 0) return std::nullopt;
  const absl::string_view magic(start.data(), kMagic.size());
  if (absl::StartsWith(magic, "PK"))
    return refuse("is a zip or .npz archive, which `tenwire write` takes under that ending");
  if (magic != kMagic) return refuse("not a .npy array: it does not start as one");
  if (present < start.size()) return refuse(kCut);
  const int version = static_cast<uint8_t>(start[kMagic.size()]);
  if (version < 1 || version > 3) {
    return refuse(absl::StrCat(".npy version ", version, " is not one of 1, 2 and 3"));
  }
  const size_t length_size = version == 1 ? 2 : 4;
  TENWIRE_ASSIGN_OR_RETURN(const std::string length_bytes, ReadText(source, length_size));
  if (length_bytes.size() < length_size) return refuse(kCut);
  uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_size);
  if (length > kLongestHeader) {
    return refuse(
        absl::StrCat("the .npy header has ", length, " bytes, too many for a plain array"));
  }
  TENWIRE_ASSIGN_OR_RETURN(const std::string text, ReadText(source, length));
  if (text.size() < length) return refuse(kCut);
  absl::StatusOr<NpyHeader> header = DictParser(text).Parse();
  if (!header.ok()) return At(name, header.status());
  return *std::move(header);
}

std::string FormatNpyHeader(const NpyHeader& header) {
  constexpr size_t kPrefix = kMagic.size() + 4;
  constexpr size_t kAlignment = 64;
  const bool ordered = header.item_size > 1 && header.kind != 'S' && header.kind != 'V';
  std::string dict =
      absl::StrCat("{'descr': '", ordered ? "<" : "|", std::string(1, header.kind),
                   header.item_size, "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(header.shape, ", "), header.shape.size() == 1 ? ",), }" : "), }");
  dict.append(kAlignment - 1 - ((kPrefix + dict.size()) % kAlignment), ' ').append("\n");
  const std::string version_and_length = {1, 0, static_cast<char>(dict.size() & 0xFF),
                                          static_cast<char>(dict.size() >> 8)};
  return absl::StrCat(kMagic, version_and_length, dict);
}

std::optional<DType> NpyDType(const NpyHeader& header) {
  if (header.kind == 'S' || header.kind == 'U') return DType::kString;
  for (const auto [letter, dtype] : kKinds) {
    if (letter == header.kind && std::cmp_equal(ElementSize(dtype), header.item_size)) return dtype;
  }
  return std::nullopt;
}

char NpyKind(DType dtype) {
  for (const NpyLetter kind : kKinds) {
    if (kind.dtype == dtype) return kind.letter;
  }
  return 'V';
}

}  // namespace tenwire::tool
