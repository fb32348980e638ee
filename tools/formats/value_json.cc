#include "formats/value_json.h"

#include <cstring>
#include <vector>

#include "formats/json_value.h"
#include "formats/numbers.h"
#include "shell/text.h"
#include "tenwire/record_type.h"
#include "tenwire/summary.h"
#include "tenwire/tensor_proto.h"
#include "tenwire/value_mapping.h"

namespace tenwire::tool {
namespace {

constexpr size_t kLongestShown = 100;

// Above this, text would be large and slow, and nobody reads it.
constexpr uint64_t kMostSpelledOut = uint64_t{1} << 16;

template <typename T>
void AddElements(std::string_view bytes, JsonText& json) {
  AddList(bytes.size() / sizeof(T), json, [&](size_t i) {
    T value;
    std::memcpy(&value, bytes.data() + (i * sizeof(T)), sizeof(T));
    if constexpr (std::is_floating_point_v<T>) {
      json.Real(value);
    } else {
      json.Integer(value);
    }
  });
}

// Requires HoldsNumbers(dtype).
void AddNumbers(DType dtype, std::string_view bytes, JsonText& json) {
  if (dtype == DType::kBool)
    return AddList(bytes.size(), json, [&](size_t i) { json.Bool(bytes[i] != 0); });
  const auto add_if = [&]<typename... T>(T... /*types*/) {
    ((dtype == DTypeOf<T>() ? AddElements<T>(bytes, json) : void()), ...);
  };
  add_if(float{}, double{}, int8_t{}, int16_t{}, int32_t{}, int64_t{}, uint8_t{}, uint16_t{},
         uint32_t{}, uint64_t{});
}

void AddString(std::string_view bytes, JsonText& json) {
  const bool text = IsPlainText(bytes);
  if (!json.pretty()) {
    text ? json.Text(bytes) : json.Base64(bytes);
  } else if (!text) {
    const std::string_view format = ImageFormatOf(bytes);
    json.Remark(Join("<", format, format.empty() ? "" : ", ", HumanBytes(bytes.size()), ">"));
  } else {
    const std::string_view start = Shortened(bytes, kLongestShown);
    json.Text(start.size() == bytes.size() ? std::string(bytes)
                                           : Join(start, "... (", HumanBytes(bytes.size()), ")"));
  }
}

void AddTensorMember(const TensorView& tensor, JsonText& json) {
  json.Key("$tensor").Open('{').Key("dtype").Text(DTypeName(tensor.dtype())).Key("shape").Open('[');
  for (const int64_t size : tensor.shape()) json.Integer(size);
  json.Close(']');
  const StringList& strings = tensor.strings();
  if (tensor.dtype() == DType::kString) {
    AddList(strings.size(), json.Key("values"),
            [&](size_t i) { AddString(strings[i].view(), json); });
  } else if (HoldsNumbers(tensor.dtype()) &&
             (json.pretty() || tensor.num_elements() <= kMostSpelledOut)) {
    AddNumbers(tensor.dtype(), *tensor.bytes(), json.Key("values"));
  } else if (!json.pretty()) {
    json.Key("base64").RawBase64(*tensor.bytes());
  } else if (std::string wide; CheckFitsList(tensor.dtype(), DType::kFloat).ok()) {
    wide.resize(tensor.num_elements() * sizeof(float));
    ConvertForList(tensor, DType::kFloat, absl::MakeSpan(wide))
        .IgnoreError();  // Widening cannot fail.
    AddElements<float>(wide, json.Key("values"));
  }
  json.Close('}');
}

// Whether serializing `tensor`, which was parsed from `proto`, gives that again.
bool IsCanonical(const TensorView& tensor, std::string_view proto) {
  if (const absl::StatusOr<EncodedTensor> parts = EncodeTensor(tensor); parts.ok()) {
    return parts->header.size() + parts->payload.size() == proto.size() &&
           proto.starts_with({parts->header.data(), parts->header.size()});
  }
  return tensor.EncodedSize().value_or(0) == proto.size() &&
         SerializeToString(tensor).value_or("") == proto;
}

}  // namespace

bool IsPlainText(std::string_view bytes) {
  return !bytes.starts_with('\b') && !bytes.contains('\0') && IsUtf8(bytes);
}

void AddBytes(std::string_view bytes, JsonText& json) {
  if (!bytes.starts_with('\b')) return AddString(bytes, json);
  AddBytesMember(bytes, json.Open('{'));
  json.Close('}');
}

void AddBytesMember(std::string_view bytes, JsonText& json) {
  if (bytes.starts_with('\b') && DetectRecordType(bytes) == RecordType::kTensor) {
    Tensor storage;
    const absl::StatusOr<TensorView> tensor =
        ViewOrParseTensor(bytes, storage, {.max_fill_bytes = json.pretty() ? 1U << 20 : 0U});
    if (tensor.ok() && (json.pretty() || IsCanonical(*tensor, bytes)))
      return AddTensorMember(*tensor, json);
  }
  if (json.pretty() || IsPlainText(bytes)) return AddString(bytes, json.Key("$bytes"));
  json.Key("$base64").RawBase64(bytes);
}

}  // namespace tenwire::tool
