// Telling what a record holds, which a TFRecord file does not say.

#ifndef TENWIRE_RECORD_TYPE_H_
#define TENWIRE_RECORD_TYPE_H_

#include <cstdint>
#include <string_view>

namespace tenwire {

enum class RecordType : uint8_t { kExample, kSequenceExample, kTensor, kOther };

// "Example", "SequenceExample", "TensorProto" or "other".
std::string_view RecordTypeName(RecordType type);

// Judges any bytes by their form. This is stricter than parsing, which skips unknown fields and so
// takes almost any message for an empty Example. Here a field that the type does not have rules it
// out, so a record with feature lists is never kExample. An empty record is.
RecordType DetectRecordType(std::string_view record);

}  // namespace tenwire

#endif  // TENWIRE_RECORD_TYPE_H_
