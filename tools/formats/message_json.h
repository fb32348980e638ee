// Messages that Tenwire does not know, read by libprotobuf.

#ifndef TENWIRE_TOOLS_FORMATS_MESSAGE_JSON_H_
#define TENWIRE_TOOLS_FORMATS_MESSAGE_JSON_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/json_text.h"

namespace tenwire::tool {

// Adds the member "$fields", with the fields by number. Returns false if the bytes are no message.
bool AddRawFields(std::string_view bytes, JsonText& json);

// One type of message out of a FileDescriptorSet.
class MessageType {
 public:
  static absl::StatusOr<std::unique_ptr<MessageType>> Load(const std::string& descriptor_set,
                                                           const std::string& name);

  virtual ~MessageType() = default;

  // Adds the member "$message", with the fields by name.
  virtual absl::Status Add(std::string_view bytes, JsonText& json) const = 0;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_MESSAGE_JSON_H_
