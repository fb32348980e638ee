// The native methods that check tensors and serialize messages.

#include <array>
#include <cstring>
#include <tuple>
#include <vector>

#include "jvm.h"
#include "natives.h"
#include "tape.h"
#include "tenwire/status_macros.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::jni {
namespace {

// Stands in for elements of which only the size matters.
class AbsentBytes final : public ByteProvider {
  absl::Status Read(uint64_t /*offset*/, absl::Span<char> /*out*/) const override {
    return absl::InternalError("the elements were not to be read");
  }
};

jint ElementSizeOf(JNIEnv* /*env*/, jclass /*type*/, jint dtype) {
  return static_cast<jint>(ElementSize(static_cast<DType>(dtype)));
}

jint ComponentSizeOf(JNIEnv* /*env*/, jclass /*type*/, jint dtype) {
  return static_cast<jint>(ComponentSize(static_cast<DType>(dtype)));
}

jlong StringPrefix(JNIEnv* /*env*/, jclass /*type*/, jint size) {
  const auto prefix = EncodeStringPrefix(static_cast<uint32_t>(size));
  jlong word = std::ssize(prefix) << 56;
  std::memcpy(&word, prefix.data(), prefix.size());
  return word;
}

// Reading an array costs a call into the JVM, so the first dimensions also come as arguments.
jint TensorHeader(JNIEnv* env, jclass /*type*/, jint dtype, jlong size, jint rank, jlong first,
                  jlong second, jlong third, jlong fourth, jlongArray dims, jbyteArray header) {
  return Call(env, Blame::kArgument, [&]() -> absl::StatusOr<jint> {
    std::array<int64_t, kMaxRank + 1> sizes;  // One too many is enough to refuse it.
    std::tie(sizes[0], sizes[1], sizes[2], sizes[3]) = std::tie(first, second, third, fourth);
    const Shape shape = Shape(sizes).subspan(0, static_cast<size_t>(rank));
    if (rank > 4) {
      env->GetLongArrayRegion(dims, 0, static_cast<jsize>(shape.size()),
                              reinterpret_cast<jlong*>(sizes.data()));
    }
    const auto count = static_cast<uint64_t>(size);
    if (static_cast<DType>(dtype) == DType::kString) {
      // Only the count is looked at, so the list needs no strings.
      const absl::Span<const std::string_view> absent(nullptr, count);
      const absl::StatusOr<TensorView> view = TensorView::OfStrings(absent, shape);
      if (!view.ok()) return view.status();
      return FillStart(env, *EncodeStringsHeader(*view), header);
    }
    const AbsentBytes absent;
    const absl::StatusOr<TensorView> view =
        TensorView::OfBytes(static_cast<DType>(dtype), Bytes(absent, count), shape);
    if (!view.ok()) return view.status();
    const auto encoded = EncodeTensorHeader(*view);
    if (!encoded.ok() || encoded->size() + count > kMaxArrayLength) return 0;
    return FillStart(env, *encoded, header);
  });
}

// Calls `use` with the message on a tape and its size.
template <typename Use>
auto WithMessage(JNIEnv* env, jbyteArray words, jint size, jobjectArray references, Use use) {
  return Call(env, Blame::kArgument, [&]() -> decltype(use(TensorView(), 0)) {
    Tape tape;
    TENWIRE_RETURN_IF_ERROR(tape.Load(env, words, size, references));
    TENWIRE_RETURN_IF_ERROR(tape.NextRecord());
    TENWIRE_ASSIGN_OR_RETURN(const uint64_t encoded_size, tape.message()->EncodedSize());
    return use(*tape.message(), encoded_size);
  });
}

absl::Status SerializeInto(JNIEnv* env, const Encodable& message, uint64_t length, jbyteArray array,
                           jint offset) {
  ArraySink sink(env, array, offset);
  if (length > kSmallBytes) return SerializeTo(message, sink);
  std::array<char, kSmallBytes> bytes;
  TENWIRE_RETURN_IF_ERROR(SerializeTo(message, absl::MakeSpan(bytes)).status());
  return sink.Write({bytes.data(), length});
}

jint Measure(JNIEnv* env, jclass /*type*/, jbyteArray words, jint size, jobjectArray references) {
  return WithMessage(env, words, size, references,
                     [](const Encodable& /*message*/, uint64_t length) -> absl::StatusOr<jint> {
                       return static_cast<jint>(length);
                     });
}

jbyteArray SerializeToArray(JNIEnv* env, jclass /*type*/, jbyteArray words, jint size,
                            jobjectArray references) {
  const auto serialize = [&](const Encodable& message,
                             uint64_t length) -> absl::StatusOr<jbyteArray> {
    TENWIRE_ASSIGN_OR_RETURN(jbyteArray array, NewBytes(env, length, "the serialized message"));
    TENWIRE_RETURN_IF_ERROR(SerializeInto(env, message, length, array, 0));
    return array;
  };
  return WithMessage(env, words, size, references, serialize);
}

jint SerializeToBuffer(JNIEnv* env, jclass /*type*/, jbyteArray words, jint size,
                       jobjectArray references, jbyteArray array, jobject direct, jint offset,
                       jint room) {
  const auto serialize = [&](const Encodable& message, uint64_t length) -> absl::StatusOr<jint> {
    if (length > static_cast<uint64_t>(room)) return -1;
    if (array == nullptr) {
      TENWIRE_ASSIGN_OR_RETURN(char* address, AddressOf(env, direct));
      TENWIRE_RETURN_IF_ERROR(SerializeTo(message, {address + offset, length}).status());
    } else {
      TENWIRE_RETURN_IF_ERROR(SerializeInto(env, message, length, array, offset));
    }
    return static_cast<jint>(length);
  };
  return WithMessage(env, words, size, references, serialize);
}

}  // namespace

std::vector<JNINativeMethod> SerializerMethods() {
  return {
      Method("elementSize", "(I)I", ElementSizeOf),
      Method("componentSize", "(I)I", ComponentSizeOf),
      Method("tensorHeader", "(IJIJJJJ[J[B)I", TensorHeader),
      Method("stringPrefix", "(I)J", StringPrefix),
      Method("measure", "([BI[Ljava/lang/Object;)I", Measure),
      Method("serialize", "([BI[Ljava/lang/Object;)[B", SerializeToArray),
      Method("serializeTo", "([BI[Ljava/lang/Object;[BLjava/nio/ByteBuffer;II)I",
             SerializeToBuffer),
  };
}

}  // namespace tenwire::jni
