// The native methods that parse messages.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "jvm.h"
#include "natives.h"
#include "reply.h"
#include "tenwire/record_type.h"
#include "tenwire/sequence_example_view.h"
#include "tenwire/serving.h"
#include "tenwire/status_macros.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::jni {
namespace {

// What a parser returns to Java.
using Table = absl::InlinedVector<int64_t, 128>;

// As in Native.java. Java makes a small array far faster than JNI does.
constexpr size_t kSmallReply = 160;

// Calls `use` with a range of either `array`, which is pinned meanwhile, or the buffer `direct`.
template <typename Use>
absl::Status WithBytes(JNIEnv* env, jbyteArray array, jobject direct, jint offset, jint length,
                       Use use) {
  const auto size = static_cast<size_t>(length);
  if (array == nullptr) {
    TENWIRE_ASSIGN_OR_RETURN(const char* address, AddressOf(env, direct));
    return use(std::string_view(address + offset, size));
  }
  if (std::array<jbyte, kSmallBytes> copy; size <= copy.size()) {
    env->GetByteArrayRegion(array, offset, length, copy.data());
    return use(std::string_view(reinterpret_cast<const char*>(copy.data()), size));
  }
  const PinnedArray pinned(env, array, PinnedArray::Access::kRead);
  return use(std::string_view(pinned.data() + offset, size));
}

// A part of the input as one word: the offset above, the size below.
int64_t Slice(ptrdiff_t offset, size_t size) { return offset << 32 | static_cast<int64_t>(size); }

int64_t SliceOf(std::string_view input, std::string_view part) {
  return part.empty() ? 0 : Slice(part.data() - input.data(), part.size());
}

// Numbers that were `decoded` are to follow the table.
void AddTensor(std::string_view proto, const TensorView& tensor, std::string_view decoded,
               Table& table) {
  table.push_back(static_cast<int64_t>(tensor.dtype()));
  table.push_back(decoded.empty() ? 0 : 1);
  table.push_back(std::ssize(tensor.shape()));
  for (const int64_t size : tensor.shape()) table.push_back(size);
  const StringList& strings = tensor.strings();
  table.push_back(tensor.dtype() == DType::kString ? std::ssize(strings) : 1);
  table.reserve(table.size() + strings.size());
  for (size_t i = 0; i < strings.size(); ++i) table.push_back(SliceOf(proto, strings[i].view()));
  if (!decoded.empty()) {
    table.push_back(Slice(8 * (std::ssize(table) + 1), decoded.size()));
  } else if (const auto elements = tensor.bytes()) {
    table.push_back(SliceOf(proto, *elements));
  }
}

// Returns the table and then `tail`, in `small` if they fit.
absl::StatusOr<jbyteArray> ToReply(JNIEnv* env, const Table& table, std::string_view tail,
                                   jbyteArray small) {
  const std::string_view words(reinterpret_cast<const char*>(table.data()), 8 * table.size());
  const size_t size = words.size() + tail.size();
  if (std::array<char, kSmallReply> joined; size <= joined.size()) {
    std::ranges::copy(tail, std::ranges::copy(words, joined.data()).out);
    FillStart(env, {joined.data(), size}, small);
    return small;
  }
  TENWIRE_ASSIGN_OR_RETURN(jbyteArray array, NewBytes(env, size, "the decoded tensor"));
  ArraySink sink(env, array);
  TENWIRE_RETURN_IF_ERROR(sink.Write(words));
  if (!tail.empty()) TENWIRE_RETURN_IF_ERROR(sink.Write(tail));
  return array;
}

jbyteArray ParseTensorProto(JNIEnv* env, jclass /*type*/, jbyteArray array, jobject direct,
                            jint offset, jint length, jint dtype, jlong max_fill_bytes,
                            jbyteArray small) {
  return Call(env, Blame::kArgument, [&]() -> absl::StatusOr<jbyteArray> {
    ParseOptions options = {.max_fill_bytes = static_cast<uint64_t>(max_fill_bytes)};
    if (max_fill_bytes < 0) options = {};
    if (dtype != 0) options.dtype = static_cast<DType>(dtype);
    Table table;
    Tensor storage;
    std::string_view decoded;
    const auto parse = [&](std::string_view proto) -> absl::Status {
      const absl::StatusOr<TensorView> view = ViewOrParseTensor(proto, storage, options);
      if (!view.ok()) return view.status();
      if (storage.num_elements() != 0) decoded = view->bytes().value_or("");
      AddTensor(proto, *view, decoded, table);
      return absl::OkStatus();
    };
    TENWIRE_RETURN_IF_ERROR(WithBytes(env, array, direct, offset, length, parse));
    return ToReply(env, table, decoded, small);
  });
}

absl::Status AddFeature(std::string_view input, const FeatureView& feature, Table& table) {
  const size_t size = feature.size();
  const std::optional<std::string_view> floats = size > 1 ? feature.float_bytes() : std::nullopt;
  table.push_back(static_cast<int64_t>(size << 3) | (floats ? 4 : 0) |
                  static_cast<int64_t>(feature.kind()));
  if (size == 1 && feature.kind() == FeatureKind::kInt64) {
    return feature.CopyTo(absl::MakeSpan(&table.emplace_back(), 1));
  }
  if (floats) {
    table.push_back(SliceOf(input, *floats));
  } else if (feature.kind() == FeatureKind::kInt64) {
    table.resize(table.size() + size);
    return feature.CopyTo(absl::MakeSpan(table).last(size));
  } else if (feature.kind() == FeatureKind::kFloat) {
    absl::InlinedVector<float, 4> values(size);
    TENWIRE_RETURN_IF_ERROR(feature.CopyTo(absl::MakeSpan(values)));
    for (const float value : values) table.push_back(std::bit_cast<uint32_t>(value));
  } else if (feature.kind() == FeatureKind::kBytes) {
    absl::InlinedVector<std::string_view, 4> values(size);
    TENWIRE_RETURN_IF_ERROR(feature.CopyTo(absl::MakeSpan(values)));
    for (const std::string_view value : values) table.push_back(SliceOf(input, value));
  }
  return absl::OkStatus();
}

absl::Status AddFeatures(std::string_view input, const ExampleView& example, Table& table) {
  table.reserve(1 + (3 * example.features().size()));
  table.push_back(std::ssize(example.features()));
  for (const FeatureView& feature : example.features()) {
    table.push_back(SliceOf(input, feature.key()));
    TENWIRE_RETURN_IF_ERROR(AddFeature(input, feature, table));
  }
  return absl::OkStatus();
}

absl::Status AddSequence(std::string_view input, Table& table) {
  TENWIRE_ASSIGN_OR_RETURN(const SequenceExampleView example, SequenceExampleView::Parse(input));
  TENWIRE_RETURN_IF_ERROR(AddFeatures(input, example.context(), table));
  for (const FeatureListView& list : example.lists()) {
    table.insert(table.end(), {SliceOf(input, list.key()), std::ssize(list.steps())});
    for (const FeatureView& step : list.steps())
      TENWIRE_RETURN_IF_ERROR(AddFeature(input, step, table));
  }
  return absl::OkStatus();
}

jlongArray ParseExample(JNIEnv* env, jclass /*type*/, jbyteArray array, jobject direct, jint offset,
                        jint length, jboolean with_lists) {
  return Call(env, Blame::kArgument, [&]() -> absl::StatusOr<jlongArray> {
    Table table;
    const auto parse = [&](std::string_view input) -> absl::Status {
      if (with_lists == JNI_TRUE) return AddSequence(input, table);
      TENWIRE_ASSIGN_OR_RETURN(const ExampleView example, ExampleView::Parse(input));
      return AddFeatures(input, example, table);
    };
    TENWIRE_RETURN_IF_ERROR(WithBytes(env, array, direct, offset, length, parse));
    return ToLongs(env, table);
  });
}

jint TypeOf(JNIEnv* env, jclass /*type*/, jbyteArray array, jobject direct, jint offset,
            jint length) {
  return Call(env, Blame::kArgument, [&]() -> absl::StatusOr<jint> {
    RecordType type = RecordType::kOther;
    TENWIRE_RETURN_IF_ERROR(
        WithBytes(env, array, direct, offset, length, [&](std::string_view record) {
          type = DetectRecordType(record);
          return absl::OkStatus();
        }));
    return static_cast<jint>(type);
  });
}

absl::Status AddResponse(std::string_view input, Reply& reply) {
  TENWIRE_ASSIGN_OR_RETURN(const PredictResponse response, PredictResponse::Parse(input));
  const ModelSpec& model = response.model();
  reply.Text(model.name).Text(model.signature).Word(model.version.has_value());
  if (model.version) reply.Word(*model.version);
  (model.version_label ? reply.Text(*model.version_label) : reply.Absent())
      .Word(response.outputs().size());
  for (const PredictResponse::Output& output : response.outputs()) {
    const bool in_place = std::less_equal()(input.data(), output.proto.data()) &&
                          std::less()(output.proto.data(), input.data() + input.size());
    reply.Text(output.name).Word(in_place);
    in_place ? reply.Word(SliceOf(input, output.proto)) : reply.Text(output.proto);
  }
  return absl::OkStatus();
}

jbyteArray ParseResponse(JNIEnv* env, jclass /*type*/, jbyteArray array, jobject direct,
                         jint offset, jint length) {
  return Call(env, Blame::kArgument, [&]() -> absl::StatusOr<jbyteArray> {
    Reply reply;
    TENWIRE_RETURN_IF_ERROR(
        WithBytes(env, array, direct, offset, length,
                  [&](std::string_view input) { return AddResponse(input, reply); }));
    return reply.ToJava(env);
  });
}

}  // namespace

std::vector<JNINativeMethod> ParserMethods() {
  return {
      Method("parseTensor", "([BLjava/nio/ByteBuffer;IIIJ[B)[B", ParseTensorProto),
      Method("parseExample", "([BLjava/nio/ByteBuffer;IIZ)[J", ParseExample),
      Method("recordType", "([BLjava/nio/ByteBuffer;II)I", TypeOf),
      Method("parseResponse", "([BLjava/nio/ByteBuffer;II)[B", ParseResponse),
  };
}

}  // namespace tenwire::jni
