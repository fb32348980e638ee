#include "columns.h"

#include <array>
#include <string_view>

#include "jvm.h"
#include "tenwire/status_macros.h"

namespace tenwire::jni {
namespace {

template <typename Array, typename Element>
absl::StatusOr<jobject> ToArray(JNIEnv* env, std::string_view bytes, Array (JNIEnv::*make)(jsize),
                                void (JNIEnv::*fill)(Array, jsize, jsize, const Element*)) {
  TENWIRE_RETURN_IF_ERROR(CheckLength(bytes.size() / sizeof(Element), "a column of this batch"));
  const auto count = static_cast<jsize>(bytes.size() / sizeof(Element));
  Array array = (env->*make)(count);
  if (array == nullptr) return JavaException();
  if (count != 0) (env->*fill)(array, 0, count, reinterpret_cast<const Element*>(bytes.data()));
  return array;
}

// The two types of lists get arrays of their own type, and all else is bytes.
absl::StatusOr<jobject> ToArray(JNIEnv* env, std::string_view bytes, DType dtype) {
  if (dtype == DType::kInt64)
    return ToArray(env, bytes, &JNIEnv::NewLongArray, &JNIEnv::SetLongArrayRegion);
  if (dtype == DType::kFloat)
    return ToArray(env, bytes, &JNIEnv::NewFloatArray, &JNIEnv::SetFloatArrayRegion);
  return ToArray(env, bytes, &JNIEnv::NewByteArray, &JNIEnv::SetByteArrayRegion);
}

struct Part {
  template <typename T>
  static Part Of(absl::Span<const T> values) {
    return {{reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)},
            DTypeOf<T>(),
            !values.empty()};
  }

  std::string_view bytes;
  DType dtype;
  bool present = true;
};

// Column.java takes them in this order.
std::array<Part, 7> PartsOf(const Column& column) {
  const TensorView& values = column.values;
  Part shapes = Part::Of(column.shapes);
  shapes.present = !column.shape_offsets.empty();
  return {
      Part{values.dtype() == DType::kString ? values.strings().bodies().view() : *values.bytes(),
           values.dtype()},
      Part::Of(values.strings().offsets()),
      Part::Of(column.offsets),
      Part::Of(column.step_offsets),
      shapes,
      Part::Of(column.shape_offsets),
      Part::Of(column.validity)};
}

}  // namespace

void AddSpec(const FeatureSpec& spec, Reply& reply) {
  reply.Text(spec.key).Word(spec.form).Word(spec.dtype);
  (spec.shape ? reply.Longs(*spec.shape) : reply.Absent()).Word(spec.optional).Word(spec.in_steps);
}

void AddSchema(const Schema& schema, Reply& reply) {
  reply.Word(schema.record_type()).Word(schema.features().size());
  for (const FeatureSpec& spec : schema.features()) AddSpec(spec, reply);
  reply.Word(schema.complete()).Word(schema.inferred());
}

absl::StatusOr<jobjectArray> ToParts(JNIEnv* env, const Batch& batch) {
  const LocalRef object_class(env, env->FindClass("java/lang/Object"));
  if (object_class.get() == nullptr) return JavaException();
  constexpr size_t kParts = std::tuple_size_v<decltype(PartsOf({}))>;
  jobjectArray parts =
      env->NewObjectArray(static_cast<jsize>((kParts * batch.columns().size()) + 1),
                          static_cast<jclass>(object_class.get()), nullptr);
  if (parts == nullptr) return JavaException();
  Reply shapes;
  shapes.Word(batch.rows());
  jsize index = 0;
  for (const Column& column : batch.columns()) {
    shapes.Longs(column.values.shape());
    for (const Part& part : PartsOf(column)) {
      if (part.present) {
        TENWIRE_ASSIGN_OR_RETURN(jobject array, ToArray(env, part.bytes, part.dtype));
        env->SetObjectArrayElement(parts, index, LocalRef(env, array).get());
      }
      ++index;
    }
  }
  TENWIRE_ASSIGN_OR_RETURN(jbyteArray reply, shapes.ToJava(env));
  env->SetObjectArrayElement(parts, index, reply);
  return parts;
}

}  // namespace tenwire::jni
