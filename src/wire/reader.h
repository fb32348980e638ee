// Reading fields by the rules of C++ Protocol Buffers.

#ifndef TENWIRE_SRC_WIRE_READER_H_
#define TENWIRE_SRC_WIRE_READER_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "wire/format.h"
#include "wire/varints.h"

namespace tenwire::internal {

// The first thing found wrong with a message. Its readers at all depths share one.
class Fault {
 public:
  void Note(const char* at, const char* cause) {
    if (found()) return;
    at_ = at;
    cause_ = cause;
  }
  bool found() const { return cause_ != nullptr; }

  // The error for a `message` that should have been of type `type`.
  absl::Status ToStatus(std::string_view type, std::string_view message) const;

 private:
  const char* at_ = nullptr;
  const char* cause_ = nullptr;
};

// Walks the fields of one message. Callers switch on tag(), so a known field of the wrong wire type
// is skipped like an unknown one. A malformed field ends the walk and is noted in the Fault.
class FieldReader {
 public:
  FieldReader(std::string_view message, Fault& fault) : FieldReader(message, fault, 0) {
    if (message.size() > kMaxSize) [[unlikely]]
      Fail("a message must be smaller than 2 GiB");
  }

  // For a message that lies `depth` levels inside one that was checked for its size.
  FieldReader(std::string_view message, Fault& fault, int depth)
      : at_(message.data()),
        end_(at_ + message.size()),
        field_(at_),
        fault_(&fault),
        depth_(depth) {}

  // Moves to the next field, and returns false at the end.
  [[gnu::always_inline]] bool Next() {
    if (at_ == end_) return false;
    if (!ReadTag()) return false;
    if (type() == WireType::kStartGroup) [[unlikely]] {
      at_ = SkipGroup(*this);
      return true;
    }
    return ReadValue();
  }

  uint32_t tag() const { return tag_; }
  uint32_t number() const { return tag_ >> 3; }
  WireType type() const { return static_cast<WireType>(tag_ & 7); }

  // The value of a varint field.
  uint64_t varint() const { return varint_; }

  // The bytes of the value, without tag or length. For a single number they are a packed run of
  // one, so both forms of a repeated field decode alike.
  std::string_view bytes() const { return {value_, static_cast<size_t>(at_ - value_)}; }

  // A reader of the message in this field.
  FieldReader Nested() const {
    FieldReader nested(bytes(), *fault_, depth_ + 1);
    if (nested.depth_ > kMaxDepth) [[unlikely]]
      nested.Fail(kTooDeep);
    return nested;
  }

  // Whether this field holds values of a repeated field of `element` type, packed or not.
  bool Holds(WireType element) const { return type() == element || type() == WireType::kBytes; }

  // Checks and counts the values in a field that Holds(element).
  [[gnu::always_inline]] size_t CountValues(WireType element) const {
    if (type() == element) return 1;
    const std::string_view run = bytes();
    if (element == WireType::kVarint) {
      // Most runs are one short number, which needs no call to count.
      uint64_t value = 0;
      if (ReadVarint(run.data(), at_, 4, value) == at_) return 1;
    } else if (const size_t size = element == WireType::kFixed32 ? 4 : 8; run.size() % size == 0) {
      return run.size() / size;
    }
    return CountRun(run, element, *fault_);
  }

  // Checks the value of a string field.
  void CheckUtf8() const { CheckUtf8(bytes(), *fault_); }

 private:
  static constexpr size_t kMaxSize = (size_t{1} << 31) - 1;
  static constexpr int kMaxDepth = 100;
  static constexpr size_t kMaxTagBytes = 5;  // Lengths too.
  static constexpr const char* kTooDeep = "messages and groups nest more than 100 deep";

  [[gnu::always_inline]] bool Fail(const char* cause) {
    fault_->Note(field_, cause);
    at_ = end_;
    return false;
  }

  [[gnu::always_inline]] bool ReadTag() {
    field_ = at_;
    uint64_t tag = 0;
    at_ = ReadVarint(at_, end_, kMaxTagBytes, tag);
    if (at_ == nullptr) [[unlikely]]
      return Fail("a tag is cut short or too long");
    tag_ = static_cast<uint32_t>(tag);
    value_ = at_;
    return number() != 0 || Fail("a field has the number 0");
  }

  [[gnu::always_inline]] bool ReadValue() {
    uint64_t size = 0;
    if (type() == WireType::kBytes) {
      value_ = ReadVarint(at_, end_, kMaxTagBytes, size);
      if (value_ == nullptr) [[unlikely]]
        return Fail("a length is cut short or too long");
    } else if (type() == WireType::kVarint) {
      at_ = ReadVarint(at_, end_, kMaxVarintBytes, varint_);
      return at_ != nullptr || Fail("a varint is cut short or too long");
    } else if (type() == WireType::kFixed32 || type() == WireType::kFixed64) {
      size = type() == WireType::kFixed32 ? 4 : 8;
    } else {
      return Fail(type() == WireType::kEndGroup ? "a group ends that never began"
                                                : "a field has an unknown wire type");
    }
    if (size > static_cast<size_t>(end_ - value_)) [[unlikely]] {
      return Fail("a field runs past the end of its message");
    }
    at_ = value_ + size;
    return true;
  }

  // These take values, not `this`, so that a reader can live in registers.
  static const char* SkipGroup(FieldReader group);
  static size_t CountRun(std::string_view run, WireType element, Fault& fault);
  static void CheckUtf8(std::string_view text, Fault& fault);

  const char* at_;
  const char* end_;
  const char* field_;
  const char* value_ = nullptr;
  Fault* fault_;
  uint64_t varint_ = 0;
  uint32_t tag_ = 0;
  int depth_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_WIRE_READER_H_
