#include "formats/json_value.h"

#include <simdjson.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "shell/text.h"

namespace tenwire::tool {
namespace {

namespace json = simdjson::ondemand;
using simdjson::error_code;

constexpr int kDeepest = 300;  // Above TensorFlow's highest rank.

}  // namespace

class JsonParser::Impl {
 public:
  absl::StatusOr<const JsonValue*> ParseObject(std::string_view text) {
    padded_.resize(std::max(padded_.size(), text.size() + simdjson::SIMDJSON_PADDING));
    std::ranges::fill_n(std::ranges::copy(text, padded_.begin()).out, simdjson::SIMDJSON_PADDING,
                        ' ');
    values_.assign(1, {});
    json::document document;
    json::object object;
    error_code error = parser_.iterate(padded_.data(), text.size(), padded_.size()).get(document);
    if (error != simdjson::SUCCESS) return Bad("not valid JSON: ", simdjson::error_message(error));
    error = document.get_object().get(object);
    if (error == simdjson::INCORRECT_TYPE)
      return Bad("expected a JSON object, but found ", Quoted(text));
    if (error == simdjson::SUCCESS) error = AddMembers(object, 0);
    const char* at = nullptr;
    const bool inside = document.current_location().get(at) == simdjson::SUCCESS;
    if (error == simdjson::SUCCESS && !inside) return values_.data();
    return Bad(
        "not valid JSON", inside ? Join(" at column ", at - padded_.data() + 1) : "", ": ",
        error == simdjson::SUCCESS ? "more follows the object" : simdjson::error_message(error));
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): kDeepest bounds it.
  error_code AddMembers(json::object& object, int depth) {
    const size_t index = Open(JsonValue::Type::kObject);
    for (auto member : object) {
      std::string_view key;
      json::value value;
      SIMDJSON_TRY(member.unescaped_key().get(key));
      SIMDJSON_TRY(member.value().get(value));
      SIMDJSON_TRY(Add(index, key, value, depth));
    }
    return simdjson::SUCCESS;
  }

  error_code AddItems(json::array& array, int depth) {
    const size_t index = Open(JsonValue::Type::kArray);
    for (auto item : array) {
      json::value value;
      SIMDJSON_TRY(item.get(value));
      SIMDJSON_TRY(Add(index, {}, value, depth));
    }
    return simdjson::SUCCESS;
  }

  error_code Add(size_t parent, std::string_view key, json::value& value, int depth) {
    if (depth > kDeepest) return simdjson::DEPTH_ERROR;
    values_.emplace_back().key = key;
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) {
      json::object object;
      SIMDJSON_TRY(value.get_object().get(object));
      SIMDJSON_TRY(AddMembers(object, depth + 1));
    } else if (token.starts_with('[')) {
      json::array array;
      SIMDJSON_TRY(value.get_array().get(array));
      SIMDJSON_TRY(AddItems(array, depth + 1));
    } else if (token.starts_with('"')) {
      values_.back().type = JsonValue::Type::kString;
      SIMDJSON_TRY(value.get_string().get(values_.back().text));
    } else {
      if (token.empty() ||
          (!absl::ascii_isalnum(static_cast<uint8_t>(token[0])) && token[0] != '-')) {
        return simdjson::TAPE_ERROR;
      }
      values_.back().text = ToStd(absl::StripTrailingAsciiWhitespace(ToAbsl(token)));
      if (values_.back().text != "null") values_.back().type = JsonValue::Type::kWord;
    }
    ++values_[parent].size;
    values_[parent].span = static_cast<uint32_t>(values_.size() - parent);
    return simdjson::SUCCESS;
  }
  // NOLINTEND(misc-no-recursion)

  size_t Open(JsonValue::Type type) {
    values_.back().type = type;
    return values_.size() - 1;
  }

  json::parser parser_;
  std::vector<char> padded_;
  std::vector<JsonValue> values_;
};

const JsonValue* JsonValue::Find(std::string_view name) const {
  for (const JsonValue& child : children()) {
    if (type == Type::kObject && child.key == name) return &child;
  }
  return nullptr;
}

JsonParser::JsonParser() : impl_(std::make_unique<Impl>()) {}
JsonParser::~JsonParser() = default;

absl::StatusOr<const JsonValue*> JsonParser::ParseObject(std::string_view text) {
  return impl_->ParseObject(text);
}

std::vector<JsonValue> Transpose(const JsonValue& list) {
  std::map<std::string_view, std::vector<const JsonValue*>> by_key;
  size_t items = 0;
  for (const JsonValue& item : list.children()) {
    if (item.type != JsonValue::Type::kObject) return {};
    ++items;
    for (const JsonValue& member : item.children()) {
      std::vector<const JsonValue*>& values = by_key[member.key];
      values.push_back(&member);
      if (values.size() != items) return {};
    }
    if (item.size != by_key.size()) return {};
  }
  if (by_key.empty()) return {};
  std::vector<JsonValue> object = {
      {list.key, {}, 1, static_cast<uint32_t>(by_key.size()), JsonValue::Type::kObject}};
  for (const auto& [key, values] : by_key) {
    const size_t start = object.size();
    object.push_back({key, {}, 1, list.size, JsonValue::Type::kArray});
    for (const JsonValue* value : values) object.insert(object.end(), value, value + value->span);
    object[start].span = static_cast<uint32_t>(object.size() - start);
  }
  object[0].span = static_cast<uint32_t>(object.size());
  return object;
}

}  // namespace tenwire::tool
