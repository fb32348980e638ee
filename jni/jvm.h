// Scoped JNI resources, and the way errors reach Java.

#ifndef TENWIRE_JNI_JVM_H_
#define TENWIRE_JNI_JVM_H_

#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/stream.h"

namespace tenwire::jni {

// Looks up the Java methods that native code calls. Returns false with an exception pending.
bool FindCallbacks(JNIEnv* env, jclass native_class);

// What a function returns when a Java exception is pending; that exception is the one thrown.
inline absl::Status JavaException() {
  return absl::AbortedError("an earlier call ended with an exception");
}

inline absl::Status CheckJava(JNIEnv* env) {
  return env->ExceptionCheck() == JNI_TRUE ? JavaException() : absl::OkStatus();
}

// The family of exceptions that an error belongs to.
enum class Blame : uint8_t { kArgument, kFile };

void Throw(JNIEnv* env, const absl::Status& status, Blame blame);
void ThrowError(JNIEnv* env, const char* class_name, const char* message);

// Runs the body of a native method, which returns a StatusOr, and turns its error or its C++
// exception into a Java exception.
template <typename Body>
auto Call(JNIEnv* env, Blame blame, Body body) noexcept -> decltype(body())::value_type {
  try {
    const auto result = body();
    if (result.ok()) return *result;
    Throw(env, result.status(), blame);
  } catch (const std::bad_alloc&) {
    ThrowError(env, "java/lang/OutOfMemoryError", "Tenwire is out of native memory");
  } catch (const std::exception& error) {
    ThrowError(env, "java/lang/InternalError", error.what());
  }
  return {};
}

// The same for a body that returns a Status.
template <typename Body>
void Run(JNIEnv* env, Blame blame, Body body) noexcept {
  Call(env, blame, [&]() -> absl::StatusOr<bool> {
    if (absl::Status status = body(); !status.ok()) return status;
    return true;
  });
}

class LocalRef {
 public:
  LocalRef(JNIEnv* env, jobject object) : env_(env), object_(object) {}
  LocalRef(const LocalRef&) = delete;
  LocalRef& operator=(const LocalRef&) = delete;
  ~LocalRef() { env_->DeleteLocalRef(object_); }

  jobject get() const { return object_; }

 private:
  JNIEnv* env_;
  jobject object_;
};

// Holds a byte[] in place. That stalls the collector, so while it lives there must be no I/O, no
// waiting and no other JNI call.
class PinnedArray {
 public:
  enum class Access : uint8_t { kRead, kWrite };

  PinnedArray(JNIEnv* env, jbyteArray array, Access access)
      : env_(env),
        array_(array),
        mode_(access == Access::kRead ? JNI_ABORT : 0),
        data_(static_cast<char*>(env->GetPrimitiveArrayCritical(array, nullptr))) {
    if (data_ == nullptr) throw std::bad_alloc();
  }
  PinnedArray(const PinnedArray&) = delete;
  PinnedArray& operator=(const PinnedArray&) = delete;
  ~PinnedArray() { env_->ReleasePrimitiveArrayCritical(array_, data_, mode_); }

  char* data() const { return data_; }

 private:
  JNIEnv* env_;
  jbyteArray array_;
  jint mode_;
  char* data_;
};

// Fills a byte[] from `offset` on, without pinning it.
class ArraySink final : public Sink {
 public:
  ArraySink(JNIEnv* env, jbyteArray array, jint offset = 0)
      : env_(env), array_(array), offset_(offset) {}

  absl::Status Write(std::string_view bytes) override;

 private:
  JNIEnv* env_;
  jbyteArray array_;
  jint offset_;
};

// The address of a direct buffer's first element.
absl::StatusOr<char*> AddressOf(JNIEnv* env, jobject direct_buffer);

// Has an io.tenwire.Chunks fill `out` with its bytes from `offset` on.
absl::Status ReadChunk(JNIEnv* env, jobject chunks, uint64_t offset, absl::Span<char> out);

std::string ToString(JNIEnv* env, jbyteArray bytes);
std::string ToUtf8(const std::filesystem::path& path);
std::filesystem::path ToPath(JNIEnv* env, jbyteArray utf8);
std::vector<std::filesystem::path> ToPaths(JNIEnv* env, jobjectArray paths);

// Fails if `what` needs an array that is too long for Java.
absl::Status CheckLength(uint64_t size, const char* what);

// An array of zeros. `what` names it in the error if it is too long for Java.
absl::StatusOr<jbyteArray> NewBytes(JNIEnv* env, uint64_t size, const char* what);
absl::StatusOr<jbyteArray> ToBytes(JNIEnv* env, std::string_view bytes);
absl::StatusOr<jlongArray> ToLongs(JNIEnv* env, absl::Span<const int64_t> values);

// Copies a few bytes to the start of an array that has room, and returns their count.
inline jint FillStart(JNIEnv* env, absl::Span<const char> bytes, jbyteArray array) {
  const auto length = static_cast<jsize>(bytes.size());
  env->SetByteArrayRegion(array, 0, length, reinterpret_cast<const jbyte*>(bytes.data()));
  return length;
}

// Up to this size, bytes go through the stack, which takes the fewest calls into the JVM.
inline constexpr size_t kSmallBytes = 2048;

// The longest array that every JVM can make.
inline constexpr uint64_t kMaxArrayLength = (uint64_t{1} << 31) - 9;

// Java owns the object from here on, and frees it with Free.
template <typename T>
jlong ToHandle(std::unique_ptr<T> object) {
  return reinterpret_cast<jlong>(object.release());
}

template <typename T>
T& FromHandle(jlong handle) {
  return *reinterpret_cast<T*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

template <typename T>
void Free(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  const std::unique_ptr<T> owned(&FromHandle<T>(handle));
}

template <typename Function>
JNINativeMethod Method(const char* name, const char* signature, Function* function) {
  // JNI only reads the two strings.
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(function)};
}

}  // namespace tenwire::jni

#endif  // TENWIRE_JNI_JVM_H_
