// Bytes and tensors as JSON: exactly, or shortened if the JsonText is pretty.

#ifndef TENWIRE_TOOLS_FORMATS_VALUE_JSON_H_
#define TENWIRE_TOOLS_FORMATS_VALUE_JSON_H_

#include <cstddef>
#include <string_view>

#include "formats/json_text.h"
#include "tenwire/tensor.h"

namespace tenwire::tool {

// UTF-8 with no zero byte, that does not start as a tensor does.
bool IsPlainText(std::string_view bytes);

// A string, or an object tagged $tensor or $base64.
void AddBytes(std::string_view bytes, JsonText& json);

// The same as the member of an object that is open: a string is tagged $bytes.
void AddBytesMember(std::string_view bytes, JsonText& json);

// A list of `count` items, each from `add(index)`. A pretty one has only the first few.
template <typename Add>
// NOLINTNEXTLINE(misc-no-recursion): those who nest lists limit the depth.
void AddList(size_t count, JsonText& json, Add add, bool lines = false) {
  constexpr size_t kShown = 8;
  const size_t shown = json.pretty() && count > kShown + 1 ? kShown : count;
  json.Open('[', lines);
  for (size_t i = 0; i < shown; ++i) add(i);
  if (shown < count) json.Remark("... " + std::to_string(count) + " in all");
  json.Close(']');
}

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_VALUE_JSON_H_
