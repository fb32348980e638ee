#ifndef TENWIRE_TOOLS_FORMATS_RECORD_JSON_H_
#define TENWIRE_TOOLS_FORMATS_RECORD_JSON_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "formats/json_text.h"
#include "formats/message_json.h"
#include "tenwire/sequence_example_view.h"

namespace tenwire::tool {

// Writes records as the JSON Lines that json_lines.h reads back. A value is plain wherever
// inference would give it its kind again, and tagged otherwise.
class RecordPrinter {
 public:
  // With `keys`, prints only those features. With `type`, takes every record for that message.
  RecordPrinter(const std::vector<std::string>& keys, std::unique_ptr<MessageType> type,
                JsonText& json);

  absl::Status Print(std::string_view record);

  // A key that was asked for and that no record had, or null.
  const std::string* FindUnseenKey() const;

 private:
  // The kind that the plain values of a key have.
  using PlainKinds = std::map<std::string, FeatureKind, std::less<>>;

  absl::Status AddOther(std::string_view record, bool tensor);
  absl::Status AddExample(bool sequence);
  absl::Status AddFeature(const FeatureView& feature, FeatureKind& plain_kind);
  template <typename T, typename IsPlain, typename Add>
  absl::Status AddValues(const FeatureView& feature, FeatureKind& plain_kind,
                         std::vector<T>& values, IsPlain is_plain, Add add);
  bool IsWanted(std::string_view key);

  std::map<std::string, bool, std::less<>> wanted_;  // Whether it was seen.
  std::unique_ptr<MessageType> type_;
  JsonText& json_;
  SequenceExampleView view_;
  PlainKinds feature_kinds_;
  PlainKinds list_kinds_;
  std::vector<int64_t> ints_;
  std::vector<float> floats_;
  std::vector<std::string_view> strings_;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_RECORD_JSON_H_
