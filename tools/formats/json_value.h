// JSON as a tree, read by simdjson. Numbers stay text, so that they are read as those of CSV are.

#ifndef TENWIRE_TOOLS_FORMATS_JSON_VALUE_H_
#define TENWIRE_TOOLS_FORMATS_JSON_VALUE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tenwire::tool {

// The values of a document lie in one array, each before its children.
struct JsonValue {
  enum class Type : uint8_t { kNull, kWord, kString, kArray, kObject };

  class Children {
   public:
    explicit Children(const JsonValue* at, const JsonValue* end) : at_(at), end_(end) {}

    Children begin() const { return *this; }
    std::default_sentinel_t end() const { return {}; }
    const JsonValue& operator*() const { return *at_; }
    void operator++() { at_ += at_->span; }
    bool operator==(std::default_sentinel_t /*end*/) const { return at_ == end_; }

   private:
    const JsonValue* at_;
    const JsonValue* end_;
  };

  Children children() const { return Children(this + 1, this + span); }

  // The member of an object with this key, or null.
  const JsonValue* Find(std::string_view name) const;

  std::string_view key;   // In an object.
  std::string_view text;  // A string, or an unchecked word: a number, true, false, NaN and so on.
  uint32_t span = 1;      // This and all under it.
  uint32_t size = 0;      // Its children.
  Type type = Type::kNull;
};

class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // The result is valid until the next call.
  absl::StatusOr<const JsonValue*> ParseObject(std::string_view text);

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

// Makes [{"a": 1}, {"a": 2}] into {"a": [1, 2]}, which is the first of the result. That is empty
// unless all items are objects with the same keys.
std::vector<JsonValue> Transpose(const JsonValue& list);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_JSON_VALUE_H_
