#include "tenwire/record_type.h"

#include "example/feature_reader.h"
#include "example/fields.h"
#include "tensor/scan.h"
#include "wire/map_entry.h"
#include "wire/reader.h"

namespace tenwire {
namespace internal {
namespace {

bool IsFeature(FieldReader feature) {
  while (feature.Next()) {
    if (feature.type() != WireType::kBytes ||
        feature.number() > static_cast<uint32_t>(FeatureKind::kInt64)) {
      return false;
    }
    const WireType element = ElementType(static_cast<FeatureKind>(feature.number()));
    for (FieldReader list = feature.Nested(); list.Next();) {
      if (list.number() != kValuesField || !list.Holds(element)) return false;
      list.CountValues(element);
    }
  }
  return true;
}

bool IsFeatureList(FieldReader list) {
  while (list.Next()) {
    if (list.tag() != BytesTag(kStepField) || !IsFeature(list.Nested())) return false;
  }
  return true;
}

bool IsEntry(FieldReader entry, bool (*is_value)(FieldReader)) {
  std::string_view key;
  int keys = 0;
  int values = 0;
  while (entry.Next()) {
    if (entry.tag() == BytesTag(kKeyField)) {
      entry.CheckUtf8();
      key = entry.bytes();
      ++keys;
    } else if (entry.tag() == BytesTag(kValueField) && is_value(entry.Nested())) {
      ++values;
    } else {
      return false;
    }
  }
  // In a message that holds Examples, the entry of one stands where a key would.
  const bool nested = values == 0 && key.starts_with(static_cast<char>(BytesTag(kKeyField)));
  return keys <= 1 && values <= 1 && !nested;
}

RecordType DetectExample(std::string_view record) {
  Fault fault;
  RecordType type = RecordType::kExample;
  for (FieldReader example(record, fault); example.Next();) {
    const bool lists = example.tag() == BytesTag(kListsField);
    if (!lists && example.tag() != BytesTag(kFeaturesField)) return RecordType::kOther;
    if (lists) type = RecordType::kSequenceExample;
    for (FieldReader map = example.Nested(); map.Next();) {
      if (map.tag() != BytesTag(kEntryField) ||
          !IsEntry(map.Nested(), lists ? IsFeatureList : IsFeature)) {
        return RecordType::kOther;
      }
    }
  }
  return fault.found() ? RecordType::kOther : type;
}

}  // namespace
}  // namespace internal

std::string_view RecordTypeName(RecordType type) {
  if (type == RecordType::kExample) return "Example";
  if (type == RecordType::kSequenceExample) return "SequenceExample";
  return type == RecordType::kTensor ? "TensorProto" : "other";
}

RecordType DetectRecordType(std::string_view record) {
  TensorView header;
  if (internal::LooksLikeTensor(record, header)) return RecordType::kTensor;
  return internal::DetectExample(record);
}

}  // namespace tenwire
