#include "port.h"

#include "jvm.h"
#include "tenwire/status_macros.h"

namespace tenwire::jni {
namespace {

jmethodID write_method = nullptr;
jmethodID flush_method = nullptr;
jmethodID read_method = nullptr;
jmethodID seek_method = nullptr;
jmethodID skipped_method = nullptr;

}  // namespace

bool Port::FindMethods(JNIEnv* env) {
  jclass port = env->FindClass("io/tenwire/Port");
  const auto find = [&](jmethodID& method, const char* name, const char* signature) {
    method = env->GetMethodID(port, name, signature);
    return method != nullptr;
  };
  return port != nullptr && find(write_method, "write", "(Ljava/nio/ByteBuffer;)V") &&
         find(flush_method, "flush", "()V") &&
         find(read_method, "read", "(Ljava/nio/ByteBuffer;)I") &&
         find(seek_method, "seek", "(J)V") && find(skipped_method, "skipped", "([BJJ[B)V");
}

absl::Status Port::Write(std::string_view bytes) {
  // Java only reads from it.
  const LocalRef buffer(
      env_, env_->NewDirectByteBuffer(const_cast<char*>(bytes.data()), std::ssize(bytes)));
  if (buffer.get() == nullptr) return JavaException();
  env_->CallVoidMethod(port_, write_method, buffer.get());
  return CheckJava(env_);
}

absl::Status Port::Flush() {
  env_->CallVoidMethod(port_, flush_method);
  return CheckJava(env_);
}

absl::StatusOr<size_t> Port::Read(absl::Span<char> out) {
  const LocalRef buffer(env_, env_->NewDirectByteBuffer(out.data(), std::ssize(out)));
  if (buffer.get() == nullptr) return JavaException();
  const jint count = env_->CallIntMethod(port_, read_method, buffer.get());
  TENWIRE_RETURN_IF_ERROR(CheckJava(env_));
  return static_cast<size_t>(count);
}

absl::StatusOr<size_t> Port::ReadAt(uint64_t offset, absl::Span<char> out) {
  env_->CallVoidMethod(port_, seek_method, static_cast<jlong>(offset));
  TENWIRE_RETURN_IF_ERROR(CheckJava(env_));
  return ReadFully(out);
}

SkipHandler Port::Handler(jboolean wanted) {
  if (wanted == JNI_FALSE) return nullptr;
  return [this](const SkippedRange& range) { return Report(range); };
}

absl::Status Port::Report(const SkippedRange& range) {
  const LocalRef file(env_, ToBytes(env_, range.file).value_or(nullptr));
  if (file.get() == nullptr) return JavaException();
  const LocalRef cause(env_, ToBytes(env_, range.cause).value_or(nullptr));
  if (cause.get() == nullptr) return JavaException();
  env_->CallVoidMethod(port_, skipped_method, file.get(), static_cast<jlong>(range.offset),
                       static_cast<jlong>(range.size), cause.get());
  return CheckJava(env_);
}

}  // namespace tenwire::jni
