#ifndef TENWIRE_JNI_PORT_H_
#define TENWIRE_JNI_PORT_H_

#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/skipped_range.h"
#include "tenwire/stream.h"

namespace tenwire::jni {

// The caller's stream and handler, behind an io.tenwire.Port. An exception that they throw stays
// pending while the library returns, and so reaches the caller as it is.
class Port final : public Sink, public Source {
 public:
  // Returns false with an exception pending.
  static bool FindMethods(JNIEnv* env);

  // Each native call that may use the port must begin with this.
  void Bind(JNIEnv* env, jobject port) {
    env_ = env;
    port_ = port;
  }

  absl::Status Write(std::string_view bytes) override;
  absl::Status Flush() override;
  absl::StatusOr<size_t> Read(absl::Span<char> out) override;

  absl::StatusOr<size_t> ReadAt(uint64_t offset, absl::Span<char> out);

  // A handler that reports here, or none if it is not `wanted`.
  SkipHandler Handler(jboolean wanted);

 private:
  absl::Status Report(const SkippedRange& range);

  JNIEnv* env_ = nullptr;
  jobject port_ = nullptr;
};

}  // namespace tenwire::jni

#endif  // TENWIRE_JNI_PORT_H_
