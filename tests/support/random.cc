#include "support/random.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message_lite.h>
#include <google/protobuf/stubs/logging.h>

namespace tenwire::test {

using google::protobuf::FieldDescriptor;

std::string Random::Bytes(size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(engine_());
  return bytes;
}

std::string Random::Varint(uint64_t value) {
  std::string bytes;
  for (size_t padding = OneIn(40) ? Below(6) : 0; value >= 0x80 || padding-- > 0; value >>= 7) {
    bytes += static_cast<char>(value | 0x80);
  }
  return bytes + static_cast<char>(value);
}

std::string Random::Field(int number, int wire_type, const std::string& value) {
  const std::string tag = Varint(static_cast<uint64_t>(number << 3 | wire_type));
  return tag + (wire_type == 2 ? Varint(value.size()) : "") + value;
}

std::string Random::AnyField() {
  const auto number = static_cast<int>(1 + Below(24));
  switch (Below(5)) {
    case 0:
      return Field(number, 0, Varint(AnyWidth()));
    case 1:
      return Field(number, 1, Bytes(8));
    case 2:
      return Field(number, 2, Bytes(Below(4)));
    case 3:
      return Field(number, 3, Field(1, 5, Bytes(4))) + Field(number, 4, "");
    default:
      return Field(number, 5, Bytes(4));
  }
}

// NOLINTBEGIN(misc-no-recursion): `depth` bounds it.
std::string Random::KnownField(const FieldDescriptor& field, int depth) {
  const FieldDescriptor::Type type = field.type();
  if (type == FieldDescriptor::TYPE_MESSAGE) {
    return Field(field.number(), 2, OddMessage(*field.message_type(), depth + 1));
  }
  if (type == FieldDescriptor::TYPE_STRING) {
    const std::string text(Below(3), static_cast<char>('a' + Below(3)));
    return Field(field.number(), 2, OneIn(30) ? Bytes(2) : text);
  }
  if (type == FieldDescriptor::TYPE_BYTES) return Field(field.number(), 2, Bytes(Below(9)));
  const int wire_type =
      type == FieldDescriptor::TYPE_FLOAT ? 5 : (type == FieldDescriptor::TYPE_DOUBLE ? 1 : 0);
  const auto value = [&] {
    if (wire_type != 0) return Bytes(wire_type == 5 ? 4 : 8);
    return Varint(field.is_repeated() || OneIn(20) ? AnyWidth() : Below(5));
  };
  if (!field.is_repeated() || OneIn(3)) return Field(field.number(), wire_type, value());
  std::string run;
  for (size_t left = Below(OneIn(20) ? 150 : 6); left > 0; --left) run += value();
  return Field(field.number(), 2, run);
}

std::string Random::OddMessage(const google::protobuf::Descriptor& type, int depth) {
  const auto fields = static_cast<size_t>(type.field_count());
  std::string message;
  for (size_t left = depth > 5 ? 0 : Below(fields > 10 ? 12 : 4); left > 0; --left) {
    message +=
        OneIn(12) ? AnyField() : KnownField(*type.field(static_cast<int>(Below(fields))), depth);
  }
  return message;
}
// NOLINTEND(misc-no-recursion)

void Random::Damage(std::string& bytes) {
  const size_t at = Below(bytes.size() + 1);
  const size_t removed = OneIn(8) ? std::string::npos : Below(2);
  bytes.replace(at, removed, OneIn(4) ? "" : OneIn(2) ? Bytes(1) : Varint(Below(40)));
}

std::string Deterministic(const google::protobuf::MessageLite& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&coded);
  }
  return bytes;
}

bool ParseQuietly(const std::string& bytes, google::protobuf::MessageLite& message) {
  const google::protobuf::LogSilencer silence;
  return message.ParseFromString(bytes);
}

}  // namespace tenwire::test
