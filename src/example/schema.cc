#include "tenwire/schema.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/memory.h"
#include "example/fields.h"
#include "example/specs.h"
#include "tensor/access.h"
#include "tenwire/value_mapping.h"

namespace tenwire {
namespace {

using Form = FeatureSpec::Form;
using internal::Cat;

absl::Status Invalid(const char* cause) { return absl::InvalidArgumentError(cause); }

absl::Status CheckSpec(const FeatureSpec& spec) {
  if (!internal::IsUtf8(spec.key)) return Invalid("the key is not UTF-8");
  TENWIRE_RETURN_IF_ERROR(DTypeFromNumber(static_cast<int>(spec.dtype)).status());
  if (spec.form != Form::kTensor && ListTypeFor(spec.dtype, 1) != spec.dtype) {
    return absl::InvalidArgumentError(Cat("a list holds int64, float32 or string, not ",
                                          DTypeName(spec.dtype), "; a tensor holds any dtype"));
  }
  if (spec.form == Form::kVariable && spec.shape) return Invalid("a variable list has no shape");
  if (spec.default_value && (spec.in_steps || spec.form == Form::kVariable)) {
    return Invalid("a variable list and a feature list cannot have a default");
  }
  std::vector<int64_t> smallest = spec.shape.value_or(std::vector<int64_t>());
  if (spec.form == Form::kTensor) std::ranges::replace(smallest, -1, 0);
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t elements, CountElements(smallest));
  if (elements > kMaxMessageBytes || smallest.size() >= kMaxRank) {
    return Invalid("the shape is too large for a record");
  }
  return absl::OkStatus();
}

// Gives the default of a fixed feature its dtype and its shape.
absl::StatusOr<Tensor> ExpandDefault(const FeatureSpec& spec) {
  const TensorView& value = *spec.default_value;
  const uint64_t elements = internal::ElementsOf(spec);
  const uint64_t given = value.num_elements();
  TENWIRE_RETURN_IF_ERROR(CheckFitsList(value.dtype(), spec.dtype));
  if (given != 1 && given != elements) return internal::Mismatch(spec.Describe(), value.Describe());
  if (spec.dtype == DType::kString) {
    TENWIRE_ASSIGN_OR_RETURN(const Tensor copy, Tensor::CopyOf(value));
    std::vector<std::string_view> strings(copy.strings().begin(), copy.strings().end());
    if (given == 1) strings.assign(elements, copy.strings()[0]);
    TENWIRE_ASSIGN_OR_RETURN(const TensorView view, TensorView::OfStrings(strings, *spec.shape));
    return Tensor::CopyOf(view);
  }
  TENWIRE_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(spec.dtype, *spec.shape));
  if (elements == 0) return tensor;
  const absl::Span<char> bytes = tensor.mutable_bytes();
  const size_t size = given * ElementSize(spec.dtype);
  TENWIRE_RETURN_IF_ERROR(ConvertForList(value, spec.dtype, bytes.first(size)));
  for (size_t at = size; at < bytes.size(); at += size) {
    internal::Copy(&bytes[at], bytes.data(), size);
  }
  return tensor;
}

absl::StatusOr<Tensor> OwnDefault(const FeatureSpec& spec) {
  if (spec.form == Form::kFixed) return ExpandDefault(spec);
  TENWIRE_RETURN_IF_ERROR(internal::CheckTensorFits(spec, *spec.default_value));
  return Tensor::CopyOf(*spec.default_value);
}

absl::Status CheckWholeRecord(absl::Span<const FeatureSpec> features, RecordType type) {
  const bool tensor = type == RecordType::kTensor;
  if (features.size() == 1 && !features[0].in_steps &&
      (tensor ? features[0].form == Form::kTensor
              : features[0].form == Form::kFixed && features[0].dtype == DType::kString &&
                    features[0].shape->empty())) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      Cat("the schema of records that are not Examples is one ", tensor ? "tensor" : "string"));
}

}  // namespace

FeatureSpec FeatureSpec::Fixed(std::string key, DType dtype, std::vector<int64_t> shape) {
  return {.key = std::move(key), .form = Form::kFixed, .dtype = dtype, .shape = std::move(shape)};
}

FeatureSpec FeatureSpec::Variable(std::string key, DType dtype) {
  return {.key = std::move(key), .form = Form::kVariable, .dtype = dtype, .optional = true};
}

FeatureSpec FeatureSpec::Tensor(std::string key, DType dtype) {
  return {.key = std::move(key), .form = Form::kTensor, .dtype = dtype};
}

FeatureSpec FeatureSpec::Tensor(std::string key, DType dtype, std::vector<int64_t> shape) {
  return {.key = std::move(key), .form = Form::kTensor, .dtype = dtype, .shape = std::move(shape)};
}

FeatureSpec FeatureSpec::Optional() const {
  FeatureSpec spec = *this;
  spec.optional = true;
  return spec;
}

FeatureSpec FeatureSpec::WithDefault(const TensorView& value) const {
  FeatureSpec spec = *this;
  spec.default_value = value;
  return spec;
}

FeatureSpec FeatureSpec::InSteps() const {
  FeatureSpec spec = *this;
  spec.in_steps = true;
  return spec;
}

bool FeatureSpec::stacks() const {
  return form == Form::kFixed || (shape && std::ranges::find(*shape, -1) == shape->end());
}

std::string FeatureSpec::Describe() const {
  const auto append = [](std::string* out, int64_t size) { *out += size < 0 ? "?" : Cat(size); };
  const char* wrapper = form == Form::kTensor ? "tensor of " : "list of ";
  return Cat(form == Form::kFixed ? "" : wrapper, DTypeName(dtype),
             shape ? Cat(" [", absl::StrJoin(*shape, ", ", append), "]") : "");
}

struct Schema::Contents {
  std::vector<FeatureSpec> features;
  std::vector<const FeatureSpec*> by_key;
  std::deque<Tensor> defaults;
  SchemaOptions options;

  absl::Status Adopt(FeatureSpec& spec) {
    if (spec.form == Form::kFixed && !spec.shape) spec.shape.emplace();
    if (spec.form == Form::kVariable) spec.optional = true;
    TENWIRE_RETURN_IF_ERROR(CheckSpec(spec));
    if (spec.default_value) {
      absl::StatusOr<Tensor> owned = OwnDefault(spec);
      if (!owned.ok()) return internal::At("the default", owned.status());
      spec.default_value = defaults.emplace_back(*std::move(owned)).view();
    }
    if (spec.in_steps && options.record_type == RecordType::kExample) {
      options.record_type = RecordType::kSequenceExample;
    }
    by_key.push_back(&spec);
    return absl::OkStatus();
  }
};

Schema::Schema() : contents_(std::make_shared<Contents>()) {}

absl::StatusOr<Schema> Schema::Create(std::vector<FeatureSpec> features,
                                      const SchemaOptions& options) {
  auto contents = std::make_shared<Contents>();
  contents->features = std::move(features);
  contents->options = options;
  for (FeatureSpec& spec : contents->features) {
    const absl::Status status = contents->Adopt(spec);
    if (!status.ok()) return internal::AtFeature(spec.key, status, spec.in_steps);
  }
  std::ranges::sort(contents->by_key, {}, &FeatureSpec::key);
  if (const auto twice = std::ranges::adjacent_find(contents->by_key, {}, &FeatureSpec::key);
      twice != contents->by_key.end()) {
    return internal::AtFeature((*twice)->key, Invalid("a schema can have only one with this key"));
  }
  if (options.record_type == RecordType::kTensor || options.record_type == RecordType::kOther) {
    TENWIRE_RETURN_IF_ERROR(CheckWholeRecord(contents->features, options.record_type));
  }
  Schema schema;
  schema.contents_ = std::move(contents);
  return schema;
}

Schema Schema::Raw() {
  return *Create({FeatureSpec::Fixed(std::string(kRecordKey), DType::kString)},
                 {.record_type = RecordType::kOther});
}

absl::Span<const FeatureSpec> Schema::features() const { return contents_->features; }
RecordType Schema::record_type() const { return contents_->options.record_type; }
bool Schema::complete() const { return contents_->options.complete; }
bool Schema::inferred() const { return contents_->options.inferred; }

const FeatureSpec* Schema::Find(std::string_view key) const {
  const auto found = std::ranges::lower_bound(contents_->by_key, key, {}, &FeatureSpec::key);
  return found != contents_->by_key.end() && (*found)->key == key ? *found : nullptr;
}

absl::StatusOr<Schema> Schema::Select(absl::Span<const std::string> keys) const {
  std::vector<FeatureSpec> selected;
  for (const std::string& key : keys) {
    const FeatureSpec* spec = Find(key);
    if (spec == nullptr) {
      return absl::NotFoundError(Cat("the schema has no ", internal::NameFeature(key)));
    }
    selected.push_back(*spec);
  }
  return Create(std::move(selected), {.record_type = record_type(), .inferred = inferred()});
}

}  // namespace tenwire
