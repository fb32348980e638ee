#include "tape.h"

#include <algorithm>
#include <bit>

#include "jvm.h"
#include "tenwire/status_macros.h"

namespace tenwire::jni {
namespace {

// These match the constants of Tape.java.
enum Record : uint8_t { kRaw, kTensor, kExample, kSequence, kRequest };
enum Place : uint8_t { kInline, kDirect, kHeap };
enum Value : uint8_t { kUnset, kInt64, kInt64s, kFloat, kFloats, kStrings, kTensors };

constexpr size_t kLargestKept = size_t{1} << 20;

}  // namespace

absl::Status Tape::HeapBytes::Read(uint64_t offset, absl::Span<char> out) const {
  TENWIRE_RETURN_IF_ERROR(CheckJava(env_));  // The stream may have thrown while room was made.
  const LocalRef chunks(env_, env_->GetObjectArrayElement(references_, index_));
  return ReadChunk(env_, chunks.get(), offset, out);
}

absl::Status Tape::Load(JNIEnv* env, jbyteArray words, jint size, jobjectArray references) {
  const auto needed = static_cast<size_t>(size);
  if (words_.size() < needed || words_.size() > std::max(2 * needed, kLargestKept)) {
    TENWIRE_ASSIGN_OR_RETURN(words_, Buffer::Allocate(needed));
  }
  if (size > 0) env->GetByteArrayRegion(words, 0, size, reinterpret_cast<jbyte*>(words_.data()));
  env_ = env;
  references_ = references;
  next_ = reinterpret_cast<const int64_t*>(words_.data());
  end_ = next_ + (needed / sizeof(int64_t));
  providers_.clear();
  return absl::OkStatus();
}

absl::Status Tape::NextRecord() {
  const int64_t record = NextWord();
  if (record == kRaw) {
    message_ = nullptr;
    TENWIRE_ASSIGN_OR_RETURN(raw_, NextBytes());
  } else if (record == kTensor) {
    message_ = &tensor_;
    TENWIRE_ASSIGN_OR_RETURN(tensor_, NextTensor());
  } else if (record == kExample) {
    message_ = &example_;
    example_.Clear();
    return NextFeatures(example_);
  } else {
    return record == kSequence ? NextSequence() : NextRequest();
  }
  return absl::OkStatus();
}

absl::Status Tape::NextSequence() {
  SequenceExampleBuilder& sequence = sequence_ ? *sequence_ : sequence_.emplace();
  message_ = &sequence;
  sequence.Clear();
  TENWIRE_RETURN_IF_ERROR(NextFeatures(sequence.context()));
  for (int64_t left = NextWord(); left > 0; --left) {
    TENWIRE_RETURN_IF_ERROR(NextFeatures(sequence.AddList(NextText()).steps()));
  }
  return absl::OkStatus();
}

absl::Status Tape::NextRequest() {
  ModelSpec model = {std::string(NextText()), std::string(NextText())};
  const bool has_version = NextFlag();
  if (const int64_t version = NextWord(); has_version) model.version = version;
  const bool has_label = NextFlag();
  if (const std::string_view label = NextText(); has_label) model.version_label = label;
  message_ = &request_.emplace(std::move(model));
  for (int64_t left = NextWord(); left > 0; --left) {
    const std::string_view name = NextText();
    TENWIRE_ASSIGN_OR_RETURN(const TensorView input, NextTensor());
    request_->SetInput(name, input);
  }
  for (int64_t left = NextWord(); left > 0; --left) request_->AddOutputFilter(NextText());
  return absl::OkStatus();
}

absl::StatusOr<Schema> Tape::NextSchema(DecodeOptions& options) {
  if (const int64_t limit = NextWord(); limit >= 0)
    options.max_fill_bytes = static_cast<uint64_t>(limit);
  options.check_record_type = NextFlag();
  options.check_schema_match = NextFlag();
  options.spec_syntax = SpecSyntax::kJava;
  const SchemaOptions kind = {static_cast<RecordType>(NextWord()), NextFlag(), NextFlag()};
  std::vector<FeatureSpec> features(static_cast<size_t>(NextWord()));
  for (FeatureSpec& spec : features) {
    spec = {std::string(NextText()), static_cast<FeatureSpec::Form>(NextWord()),
            static_cast<DType>(NextWord())};
    const bool has_shape = NextFlag();
    if (const Shape shape = NextLongs(); has_shape) spec.shape.emplace(shape.begin(), shape.end());
    spec.optional = NextFlag();
    spec.in_steps = NextFlag();
    if (!NextFlag()) continue;
    TENWIRE_ASSIGN_OR_RETURN(spec.default_value, NextTensor());
  }
  return Schema::Create(std::move(features), kind);
}

absl::StatusOr<std::vector<Column>> Tape::NextColumns() {
  std::vector<Column> columns(static_cast<size_t>(NextWord()));
  for (Column& column : columns) {
    column.key = NextText();
    TENWIRE_ASSIGN_OR_RETURN(column.values, NextTensor());
    column.offsets = NextLongs();
    column.step_offsets = NextLongs();
    column.shapes = NextLongs();
    column.shape_offsets = NextLongs();
    const std::string_view validity = NextText();
    column.validity = {reinterpret_cast<const uint8_t*>(validity.data()), validity.size()};
    column.storage = static_cast<Column::Storage>(NextWord());
  }
  return columns;
}

std::string_view Tape::NextRaw(int64_t size) {
  return {reinterpret_cast<const char*>(NextWords((size + 7) / 8).data()),
          static_cast<size_t>(size)};
}

absl::Span<const int64_t> Tape::NextWords(int64_t count) {
  next_ += count;
  return {next_ - count, static_cast<size_t>(count)};
}

absl::StatusOr<Bytes> Tape::NextBytes() {
  const int64_t word = NextWord();
  const auto size = static_cast<uint64_t>(word >> 2);
  const int64_t place = word & 3;
  if (place == kInline) return NextRaw(word >> 2);
  const auto index = static_cast<jsize>(NextWord());
  if (place == kHeap) return Bytes(providers_.emplace_front(env_, references_, index), size);
  const LocalRef buffer(env_, env_->GetObjectArrayElement(references_, index));
  TENWIRE_ASSIGN_OR_RETURN(const char* address, AddressOf(env_, buffer.get()));
  return Bytes(address, size);
}

absl::StatusOr<StringList> Tape::NextStrings() {
  const absl::Span<const int64_t> offsets = NextWords(NextWord() + 1);
  TENWIRE_ASSIGN_OR_RETURN(const Bytes bodies, NextBytes());
  return StringList::Packed(offsets, bodies);
}

absl::StatusOr<TensorView> Tape::NextTensor() {
  const auto dtype = static_cast<DType>(NextWord());
  const Shape shape = NextLongs();
  if (dtype == DType::kString) {
    TENWIRE_ASSIGN_OR_RETURN(const StringList strings, NextStrings());
    return TensorView::OfStrings(strings, shape);
  }
  TENWIRE_ASSIGN_OR_RETURN(const Bytes elements, NextBytes());
  return TensorView::OfBytes(dtype, elements, shape);
}

absl::Status Tape::NextFeatures(ExampleBuilder& example) {
  for (int64_t left = NextWord(); left > 0; --left) TENWIRE_RETURN_IF_ERROR(NextFeature(example));
  return absl::OkStatus();
}

inline absl::Status Tape::NextFeature(ExampleBuilder& example) {
  const int64_t word = NextWord();
  const std::string_view key = NextRaw(word >> 3);
  const int64_t value = word & 7;
  if (value == kUnset) {
    example.AddUnset(key);
  } else if (value == kInt64) {
    example.AddInt64(key, NextWord());
  } else if (value == kFloat) {
    example.AddFloat(key, std::bit_cast<float>(static_cast<uint32_t>(NextWord())));
  } else if (value == kInt64s || value == kFloats) {
    TENWIRE_ASSIGN_OR_RETURN(const Bytes values, NextBytes());
    value == kInt64s ? example.AddRawInt64s(key, values) : example.AddRawFloats(key, values);
  } else if (value == kStrings) {
    TENWIRE_ASSIGN_OR_RETURN(const StringList values, NextStrings());
    example.AddBytesList(key, values);
  } else {
    feature_tensors_.resize(static_cast<size_t>(NextWord()));
    for (TensorView& tensor : feature_tensors_) {
      TENWIRE_ASSIGN_OR_RETURN(tensor, NextTensor());
    }
    example.AddTensors(key, feature_tensors_);
  }
  return absl::OkStatus();
}

}  // namespace tenwire::jni
