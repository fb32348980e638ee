#include "formats/json_tags.h"

#include <algorithm>
#include <array>

#include "absl/strings/escaping.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

using Type = JsonValue::Type;

const JsonValue& OnlyMember(const JsonValue& object) { return *object.children(); }

absl::Status CheckIsList(const JsonValue& member) {
  return member.type == Type::kArray ? absl::OkStatus()
                                     : Bad(Quoted(member.key), " must be a list");
}

absl::StatusOr<std::string_view> ReadBase64(const JsonValue& value, Row& row) {
  std::string& bytes = row.NewBytes();
  if (value.type == Type::kString && absl::Base64Unescape(ToAbsl(value.text), &bytes)) return bytes;
  return Bad(Quoted(value.text), " is not base64");
}

// A NaN other than the usual one is a string of its bytes, such as "0x7fc00001".
absl::Status AppendElement(const JsonValue& item, DType dtype, std::string& out) {
  const std::string_view hex = item.text.substr(std::min<size_t>(2, item.text.size()));
  if (item.text.starts_with("0x") && hex.size() == 2 * ElementSize(dtype) &&
      hex.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos) {
    const std::string bytes = absl::HexStringToBytes(ToAbsl(hex));
    out.append(bytes.rbegin(), bytes.rend());
    return absl::OkStatus();
  }
  return AppendNumber(ReadNumber(item.text), dtype, out);
}

absl::StatusOr<std::string_view> ReadNumbers(const JsonValue& list, DType dtype, Row& row) {
  TENWIRE_RETURN_IF_ERROR(CheckIsList(list));
  std::string& numbers = row.NewBytes();
  for (const JsonValue& item : list.children())
    TENWIRE_RETURN_IF_ERROR(AppendElement(item, dtype, numbers));
  return numbers;
}

// NOLINTBEGIN(misc-no-recursion): the parser bounds the depth.
absl::StatusOr<StringList> ReadStrings(const JsonValue& list, Row& row) {
  TENWIRE_RETURN_IF_ERROR(CheckIsList(list));
  std::vector<std::string_view>& strings = row.NewStrings();
  for (const JsonValue& item : list.children()) {
    TENWIRE_ASSIGN_OR_RETURN(strings.emplace_back(), ReadBytes(item, row));
  }
  return StringList(strings);
}

absl::StatusOr<TensorView> ReadTensor(const JsonValue& tensor, Row& row) {
  const JsonValue* name = tensor.Find("dtype");
  const JsonValue* values = tensor.Find("values");
  const JsonValue* raw = tensor.Find("base64");
  if (name == nullptr || (values == nullptr) == (raw == nullptr)) {
    return Bad("a $tensor has a dtype, a shape, and either values or base64");
  }
  TENWIRE_ASSIGN_OR_RETURN(const DType dtype, DTypeFromName(name->text));
  TENWIRE_ASSIGN_OR_RETURN(const std::vector<int64_t> shape, ReadSizes(tensor, "shape"));
  if (dtype == DType::kString && values != nullptr) {
    TENWIRE_ASSIGN_OR_RETURN(const StringList strings, ReadStrings(*values, row));
    return TensorView::OfStrings(strings, shape);
  }
  TENWIRE_ASSIGN_OR_RETURN(const std::string_view elements, raw != nullptr
                                                                ? ReadBase64(*raw, row)
                                                                : ReadNumbers(*values, dtype, row));
  return TensorView::OfBytes(dtype, elements, shape);
}

}  // namespace

absl::StatusOr<std::string_view> ReadTaggedBytes(const JsonValue& member, Row& row) {
  if (member.key == "$base64") return ReadBase64(member, row);
  if (member.key == "$bytes" && member.type == Type::kString) return member.text;
  if (member.key != "$tensor") return Bad("expected a string, $base64 or $tensor");
  TENWIRE_ASSIGN_OR_RETURN(const TensorView tensor, ReadTensor(member, row));
  std::string& bytes = row.NewBytes();
  TENWIRE_ASSIGN_OR_RETURN(bytes, SerializeToString(tensor));
  return bytes;
}

absl::StatusOr<std::string_view> ReadBytes(const JsonValue& value, Row& row) {
  if (value.type == Type::kString) return value.text;
  return ReadTaggedBytes(IsTagged(value) ? OnlyMember(value) : value, row);
}
// NOLINTEND(misc-no-recursion)

bool IsTagged(const JsonValue& value) {
  constexpr std::array<std::string_view, 6> kTags = {"$int64",  "$float",  "$bytes",
                                                     "$base64", "$tensor", "$unset"};
  return value.type == Type::kObject && value.size == 1 &&
         std::ranges::find(kTags, OnlyMember(value).key) != kTags.end();
}

bool TagFits(const JsonValue& value, DType dtype) {
  const std::string_view tag = OnlyMember(value).key;
  return tag == "$unset" || ((tag == "$int64") == (dtype == DType::kInt64) &&
                             (tag == "$float") == (dtype == DType::kFloat));
}

absl::Status AddTagged(std::string_view key, const JsonValue& value, Row& row, ExampleBuilder& to) {
  const JsonValue& member = OnlyMember(value);
  if (member.key == "$unset") {
    to.AddUnset(key);
  } else if (member.key == "$int64" || member.key == "$float") {
    const DType dtype = member.key == "$float" ? DType::kFloat : DType::kInt64;
    TENWIRE_ASSIGN_OR_RETURN(const std::string_view numbers, ReadNumbers(member, dtype, row));
    dtype == DType::kFloat ? to.AddRawFloats(key, numbers) : to.AddRawInt64s(key, numbers);
  } else if (member.key == "$bytes" && member.type == Type::kArray) {
    TENWIRE_ASSIGN_OR_RETURN(const StringList strings, ReadStrings(member, row));
    to.AddBytesList(key, strings);
  } else {
    TENWIRE_ASSIGN_OR_RETURN(const std::string_view bytes, ReadTaggedBytes(member, row));
    to.AddBytes(key, bytes);
  }
  return absl::OkStatus();
}

}  // namespace tenwire::tool
