#ifndef TENWIRE_JNI_REPLY_H_
#define TENWIRE_JNI_REPLY_H_

#include <jni.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "jvm.h"

namespace tenwire::jni {

// Builds what Reply.java reads.
class Reply {
 public:
  template <typename Number>
  Reply& Word(Number value) {
    const auto word = static_cast<int64_t>(value);
    bytes_.append(reinterpret_cast<const char*>(&word), sizeof(word));
    return *this;
  }

  Reply& Absent() { return Word(-1); }

  Reply& Longs(absl::Span<const int64_t> values) {
    Word(values.size());
    for (const int64_t value : values) Word(value);
    return *this;
  }

  Reply& Text(std::string_view text) {
    Word(text.size()).bytes_.append(text);
    return *this;
  }

  // The message of an error; absent if there is none.
  Reply& Refusal(const absl::Status& status) {
    return status.ok() ? Absent() : Text(std::string(status.message()));
  }

  // Room for an array of bytes, valid until the next call.
  absl::Span<char> Room(size_t size) {
    Word(size).bytes_.resize(bytes_.size() + size);
    return absl::MakeSpan(bytes_).last(size);
  }

  absl::StatusOr<jbyteArray> ToJava(JNIEnv* env) const { return ToBytes(env, bytes_); }

 private:
  std::string bytes_;
};

}  // namespace tenwire::jni

#endif  // TENWIRE_JNI_REPLY_H_
