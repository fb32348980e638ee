// The tagged JSON values that say exactly what a feature or a record is. docs/cli.md defines them;
// record_json.cc writes them.

#ifndef TENWIRE_TOOLS_FORMATS_JSON_TAGS_H_
#define TENWIRE_TOOLS_FORMATS_JSON_TAGS_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/json_value.h"
#include "formats/row.h"

namespace tenwire::tool {

// Whether `value` is an object whose only key is one of the tags of a feature.
bool IsTagged(const JsonValue& value);

// These require IsTagged(value). The first tells whether it can be a feature of this dtype.
bool TagFits(const JsonValue& value, DType dtype);
absl::Status AddTagged(std::string_view key, const JsonValue& value, Row& row, ExampleBuilder& to);

// The bytes that a string stands for, or a value tagged $bytes, $base64 or $tensor.
absl::StatusOr<std::string_view> ReadBytes(const JsonValue& value, Row& row);

// The same for the member with one of these tags.
absl::StatusOr<std::string_view> ReadTaggedBytes(const JsonValue& member, Row& row);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_JSON_TAGS_H_
