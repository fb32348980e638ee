#ifndef TENWIRE_TESTS_SUPPORT_RANDOM_H_
#define TENWIRE_TESTS_SUPPORT_RANDOM_H_

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>

namespace google::protobuf {
class Descriptor;
class FieldDescriptor;
class MessageLite;
}  // namespace google::protobuf

namespace tenwire::test {

// Seeded, so that a failure repeats.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // From 0 to `limit` - 1.
  size_t Below(size_t limit) { return engine_() % limit; }
  bool OneIn(size_t times) { return Below(times) == 0; }

  // A number whose count of bits is itself random.
  uint64_t AnyWidth() { return engine_() >> Below(64); }

  std::string Bytes(size_t size);

  // A message of this type as no ordinary writer would encode it: fields in any order, repeated,
  // packed or not, padded, unknown, or of the wrong wire type.
  std::string OddMessage(const google::protobuf::Descriptor& type, int depth = 0);

  // Changes, adds or removes a byte, or cuts the end off.
  void Damage(std::string& bytes);

 private:
  std::string Varint(uint64_t value);
  std::string Field(int number, int wire_type, const std::string& value);
  std::string KnownField(const google::protobuf::FieldDescriptor& field, int depth);
  std::string AnyField();

  std::mt19937_64 engine_;
};

// Serializes with map keys in ascending order.
std::string Deterministic(const google::protobuf::MessageLite& message);

// Parses without libprotobuf's complaints on standard error.
bool ParseQuietly(const std::string& bytes, google::protobuf::MessageLite& message);

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_SUPPORT_RANDOM_H_
