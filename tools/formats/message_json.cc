#include "formats/message_json.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <map>
#include <vector>

#include "formats/value_json.h"
#include "shell/input.h"
#include "shell/text.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

namespace pb = google::protobuf;

constexpr int kDeepestMessage = 32;
constexpr int kDeepestOnLines = 3;

bool IsPrintable(std::string_view bytes) {
  return !bytes.starts_with('\n') && IsPlainText(bytes) &&
         std::ranges::none_of(bytes, [](char letter) {
           return static_cast<uint8_t>(letter) < 0x20 && letter != '\n' && letter != '\t' &&
                  letter != '\r';
         });
}

bool ParseUnknown(std::string_view bytes, pb::UnknownFieldSet& fields) {
  return !IsPrintable(bytes) && fields.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

// NOLINTBEGIN(misc-no-recursion): kDeepestMessage and libprotobuf bound it.
void AddUnknown(const pb::UnknownFieldSet& fields, int depth, JsonText& json);

void AddUnknownObject(const pb::UnknownFieldSet& fields, int depth, JsonText& json) {
  AddUnknown(fields, depth, json.Open('{', depth < kDeepestOnLines));
  json.Close('}');
}

void AddUnknownValue(const pb::UnknownField& field, int depth, JsonText& json) {
  pb::UnknownFieldSet nested;
  switch (field.type()) {
    case pb::UnknownField::TYPE_VARINT:
      json.Integer(field.varint());
      break;
    case pb::UnknownField::TYPE_FIXED32:
      json.Text(Join("0x", absl::Hex(field.fixed32(), absl::kZeroPad8)));
      break;
    case pb::UnknownField::TYPE_FIXED64:
      json.Text(Join("0x", absl::Hex(field.fixed64(), absl::kZeroPad16)));
      break;
    case pb::UnknownField::TYPE_GROUP:
      return AddUnknownObject(field.group(), depth + 1, json);
    case pb::UnknownField::TYPE_LENGTH_DELIMITED:
      if (depth < kDeepestMessage && ParseUnknown(field.length_delimited(), nested))
        return AddUnknownObject(nested, depth + 1, json);
      AddBytes(field.length_delimited(), json);
  }
}

void AddUnknown(const pb::UnknownFieldSet& fields, int depth, JsonText& json) {
  std::map<int, std::vector<const pb::UnknownField*>> by_number;
  for (int i = 0; i < fields.field_count(); ++i)
    by_number[fields.field(i).number()].push_back(&fields.field(i));
  for (const auto& field : by_number) {
    const std::vector<const pb::UnknownField*>& values = field.second;
    const auto add = [&](size_t i) { AddUnknownValue(*values[i], depth, json); };
    json.Key(std::to_string(field.first));
    values.size() == 1 ? add(0) : AddList(values.size(), json, add);
  }
}

void AddMessage(const pb::Message& message, int depth, JsonText& json);

// A negative `index` is the value of a field that is not repeated.
void AddValue(const pb::Message& message, const pb::FieldDescriptor* field, int index, int depth,
              JsonText& json) {
  using Field = pb::FieldDescriptor;
  using Reflection = pb::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const auto get = [&](auto single, auto repeated) {
    return index < 0 ? (reflection.*single)(message, field)
                     : (reflection.*repeated)(message, field, index);
  };
  switch (field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      json.Integer(get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32));
      break;
    case Field::CPPTYPE_INT64:
      json.Integer(get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64));
      break;
    case Field::CPPTYPE_UINT32:
      json.Integer(get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32));
      break;
    case Field::CPPTYPE_UINT64:
      json.Integer(get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64));
      break;
    case Field::CPPTYPE_FLOAT:
      json.Real(get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat));
      break;
    case Field::CPPTYPE_DOUBLE:
      json.Real(get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble));
      break;
    case Field::CPPTYPE_BOOL:
      json.Bool(get(&Reflection::GetBool, &Reflection::GetRepeatedBool));
      break;
    case Field::CPPTYPE_ENUM:
      json.Text(get(&Reflection::GetEnum, &Reflection::GetRepeatedEnum)->name());
      break;
    case Field::CPPTYPE_STRING:
      return AddBytes(get(&Reflection::GetString, &Reflection::GetRepeatedString), json);
    case Field::CPPTYPE_MESSAGE:
      AddMessage(index < 0 ? reflection.GetMessage(message, field)
                           : reflection.GetRepeatedMessage(message, field, index),
                 depth + 1, json);
  }
}

// Unlike libprotobuf's JSON, this shows the fields that the type lacks, and sees inside bytes.
void AddMessage(const pb::Message& message, int depth, JsonText& json) {
  const pb::Reflection& reflection = *message.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  json.Open('{', depth < kDeepestOnLines);
  for (const pb::FieldDescriptor* field : fields) {
    const auto add = [&](size_t i) { AddValue(message, field, static_cast<int>(i), depth, json); };
    json.Key(field->name());
    field->is_repeated()
        ? AddList(static_cast<size_t>(reflection.FieldSize(message, field)), json, add)
        : AddValue(message, field, -1, depth, json);
  }
  AddUnknown(reflection.GetUnknownFields(message), depth, json);
  json.Close('}');
}
// NOLINTEND(misc-no-recursion)

class DynamicType final : public MessageType {
 public:
  absl::Status Load(const pb::FileDescriptorSet& set, const std::string& name) {
    for (const pb::FileDescriptorProto& file : set.file()) files_.Add(file);
    std::vector<std::string> names;
    files_.FindAllMessageNames(&names);
    if (std::ranges::find(names, name) == names.end()) {
      const auto near = std::ranges::find_if(
          names, [&](const std::string& full) { return full.ends_with("." + name); });
      return Bad("it has no message ", Quoted(name),
                 near == names.end() ? "" : Join("; is ", Quoted(*near), " meant?"));
    }
    const pb::Descriptor* type = pool_.FindMessageTypeByName(name);
    if (type == nullptr)
      return Bad("it lacks files that ", Quoted(name),
                 " needs; make it with protoc --include_imports");
    prototype_ = factory_.GetPrototype(type);
    return absl::OkStatus();
  }

  absl::Status Add(std::string_view bytes, JsonText& json) const override {
    const std::unique_ptr<pb::Message> message(prototype_->New());
    if (!message->ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      return Bad("not a valid ", message->GetTypeName());
    }
    AddMessage(*message, 0, json.Key("$message"));
    return absl::OkStatus();
  }

 private:
  pb::LogSilencer silence_;
  pb::SimpleDescriptorDatabase files_;
  pb::DescriptorPool pool_{&files_};
  pb::DynamicMessageFactory factory_;
  const pb::Message* prototype_ = nullptr;
};

}  // namespace

bool AddRawFields(std::string_view bytes, JsonText& json) {
  pb::UnknownFieldSet fields;
  if (!ParseUnknown(bytes, fields)) return false;
  AddUnknownObject(fields, 0, json.Key("$fields"));
  return true;
}

absl::StatusOr<std::unique_ptr<MessageType>> MessageType::Load(const std::string& descriptor_set,
                                                               const std::string& name) {
  Input input(descriptor_set);
  TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<Source> source, input.Read());
  TENWIRE_ASSIGN_OR_RETURN(const LoadedBytes bytes, ReadUpTo(*source, INT32_MAX));
  auto type = std::make_unique<DynamicType>();
  pb::FileDescriptorSet set;
  if (!set.ParseFromArray(bytes.buffer.data(), static_cast<int>(bytes.size))) {
    return Bad(
        input.name(),
        ": not a descriptor set; make one with protoc --include_imports --descriptor_set_out");
  }
  TENWIRE_RETURN_IF_ERROR(At(input.name(), type->Load(set, name)));
  return type;
}

}  // namespace tenwire::tool
