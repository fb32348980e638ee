#include "jvm.h"

#include "absl/strings/str_cat.h"
#include "tenwire/status_macros.h"

namespace tenwire::jni {
namespace {

// Method ids stay valid while their class is loaded, and so for the life of this library. There is
// no global reference, which would keep the class loader from being collected.
jmethodID make_error = nullptr;
jmethodID read_chunk = nullptr;

#if defined(_WIN32)
// Java takes paths of any length, but Windows needs a prefix from 260 characters on. Staging and
// the names of shards make a path up to 60 longer.
constexpr size_t kShortPath = 190;
constexpr std::u8string_view kLongPath = u8R"(\\?\)";
constexpr std::u8string_view kLongShare = u8R"(\\?\UNC\)";
#endif

}  // namespace

absl::Status CheckLength(uint64_t size, const char* what) {
  if (size <= kMaxArrayLength) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat(what, " needs an array of ", size, " elements, more than Java allows"));
}

bool FindCallbacks(JNIEnv* env, jclass native_class) {
  make_error = env->GetStaticMethodID(native_class, "error", "(I[BZ)Ljava/lang/Exception;");
  if (make_error == nullptr) return false;
  jclass chunks = env->FindClass("io/tenwire/Chunks");
  if (chunks == nullptr) return false;
  read_chunk = env->GetMethodID(chunks, "copyTo", "(JLjava/nio/ByteBuffer;)V");
  return read_chunk != nullptr;
}

void Throw(JNIEnv* env, const absl::Status& status, Blame blame) {
  if (env->ExceptionCheck() == JNI_TRUE) return;
  // The message goes as bytes, since JNI's strings are not real UTF-8.
  const absl::StatusOr<jbyteArray> message =
      ToBytes(env, {status.message().data(), status.message().size()});
  if (!message.ok()) return;
  jclass native_class = env->FindClass("io/tenwire/Native");
  if (native_class == nullptr) return;
  jobject error =
      env->CallStaticObjectMethod(native_class, make_error, static_cast<jint>(status.code()),
                                  *message, static_cast<jboolean>(blame == Blame::kFile));
  if (env->ExceptionCheck() == JNI_FALSE) env->Throw(static_cast<jthrowable>(error));
}

void ThrowError(JNIEnv* env, const char* class_name, const char* message) {
  if (env->ExceptionCheck() == JNI_TRUE) return;
  if (jclass type = env->FindClass(class_name)) env->ThrowNew(type, message);
}

absl::Status ArraySink::Write(std::string_view bytes) {
  const auto size = static_cast<jint>(bytes.size());
  env_->SetByteArrayRegion(array_, offset_, size, reinterpret_cast<const jbyte*>(bytes.data()));
  offset_ += size;
  return CheckJava(env_);
}

absl::StatusOr<char*> AddressOf(JNIEnv* env, jobject direct_buffer) {
  auto* address = static_cast<char*>(env->GetDirectBufferAddress(direct_buffer));
  if (address == nullptr && env->GetDirectBufferCapacity(direct_buffer) != 0) {
    return absl::InvalidArgumentError("the JVM gives no address for this direct buffer");
  }
  return address;
}

absl::Status ReadChunk(JNIEnv* env, jobject chunks, uint64_t offset, absl::Span<char> out) {
  constexpr size_t kLargestBuffer = size_t{1} << 30;  // The JVM cuts a capacity to 32 bits.
  for (size_t done = 0; done < out.size(); done += kLargestBuffer) {
    const absl::Span<char> part = out.subspan(done, kLargestBuffer);
    const LocalRef target(env, env->NewDirectByteBuffer(part.data(), std::ssize(part)));
    if (target.get() == nullptr) return JavaException();
    env->CallVoidMethod(chunks, read_chunk, static_cast<jlong>(offset + done), target.get());
    TENWIRE_RETURN_IF_ERROR(CheckJava(env));
  }
  return absl::OkStatus();
}

std::string ToString(JNIEnv* env, jbyteArray bytes) {
  const jsize size = env->GetArrayLength(bytes);
  std::string text;
  text.resize_and_overwrite(static_cast<size_t>(size), [&](char* data, size_t /*capacity*/) {
    env->GetByteArrayRegion(bytes, 0, size, reinterpret_cast<jbyte*>(data));
    return size;
  });
  return text;
}

std::filesystem::path ToPath(JNIEnv* env, jbyteArray utf8) {
  const std::string text = ToString(env, utf8);
  std::filesystem::path path = std::u8string(text.begin(), text.end());
#if defined(_WIN32)
  if (path.empty() || path.u8string().starts_with(kLongPath)) return path;
  std::error_code ignored;  // Opening the file will say.
  const std::u8string whole =
      std::filesystem::absolute(path, ignored).lexically_normal().u8string();
  if (whole.size() > kShortPath) {
    path = whole.starts_with(u8R"(\\)") ? std::u8string(kLongShare) + whole.substr(2)
                                        : std::u8string(kLongPath) + whole;
  }
#endif
  return path;
}

std::string ToUtf8(const std::filesystem::path& path) {
  std::u8string text = path.u8string();
#if defined(_WIN32)
  if (text.starts_with(kLongShare)) text.replace(0, kLongShare.size(), u8R"(\\)");
  if (text.starts_with(kLongPath)) text.erase(0, kLongPath.size());
#endif
  return {text.begin(), text.end()};
}

std::vector<std::filesystem::path> ToPaths(JNIEnv* env, jobjectArray paths) {
  std::vector<std::filesystem::path> result;
  for (jsize i = 0, count = env->GetArrayLength(paths); i < count; ++i) {
    const LocalRef path(env, env->GetObjectArrayElement(paths, i));
    result.push_back(ToPath(env, static_cast<jbyteArray>(path.get())));
  }
  return result;
}

absl::StatusOr<jbyteArray> NewBytes(JNIEnv* env, uint64_t size, const char* what) {
  TENWIRE_RETURN_IF_ERROR(CheckLength(size, what));
  jbyteArray array = env->NewByteArray(static_cast<jsize>(size));
  if (array == nullptr) return JavaException();
  return array;
}

absl::StatusOr<jbyteArray> ToBytes(JNIEnv* env, std::string_view bytes) {
  TENWIRE_ASSIGN_OR_RETURN(jbyteArray array, NewBytes(env, bytes.size(), "the result"));
  env->SetByteArrayRegion(array, 0, static_cast<jsize>(bytes.size()),
                          reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

absl::StatusOr<jlongArray> ToLongs(JNIEnv* env, absl::Span<const int64_t> values) {
  TENWIRE_RETURN_IF_ERROR(CheckLength(values.size(), "the result"));
  const auto size = static_cast<jsize>(values.size());
  jlongArray array = env->NewLongArray(size);
  if (array == nullptr) return JavaException();
  env->SetLongArrayRegion(array, 0, size, reinterpret_cast<const jlong*>(values.data()));
  return array;
}

}  // namespace tenwire::jni
