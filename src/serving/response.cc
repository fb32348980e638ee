#include <algorithm>
#include <new>

#include "base/text.h"
#include "serving/fields.h"
#include "tensor/scan.h"
#include "tenwire/serving.h"
#include "wire/map_entry.h"

namespace tenwire {
namespace internal {
namespace {

std::string TextOf(const FieldReader& field) {
  field.CheckUtf8();
  return std::string(field.bytes());
}

// The version and its label are a oneof.
void MergeModel(FieldReader fields, ModelSpec& model) {
  while (fields.Next()) {
    if (fields.tag() == BytesTag(kModelName)) {
      model.name = TextOf(fields);
    } else if (fields.tag() == BytesTag(kModelSignature)) {
      model.signature = TextOf(fields);
    } else if (fields.tag() == BytesTag(kModelLabel)) {
      model.version.reset();
      model.version_label = TextOf(fields);
    } else if (fields.tag() == BytesTag(kModelVersion)) {
      model.version_label.reset();
      model.version = model.version.value_or(0);
      for (FieldReader wrapper = fields.Nested(); wrapper.Next();) {
        if (wrapper.tag() != VarintTag(kWrappedField)) continue;
        model.version = static_cast<int64_t>(wrapper.varint());
      }
    }
  }
}

// Messages merge by being joined.
PredictResponse::Output ReadOutput(FieldReader entry, std::forward_list<std::string>& joined) {
  PredictResponse::Output output;
  int pieces = 0;
  output.name = ReadEntry(entry, [&](const FieldReader& value) {
    CheckTensorFields(value.Nested());
    if (++pieces == 2) joined.emplace_front(output.proto);
    output.proto = pieces == 1 ? value.bytes() : joined.front().append(value.bytes());
  });
  return output;
}

}  // namespace
}  // namespace internal

absl::StatusOr<PredictResponse> PredictResponse::Parse(std::string_view response) try {
  using internal::BytesTag;
  PredictResponse parsed;
  internal::Fault fault;
  for (internal::FieldReader fields(response, fault); fields.Next();) {
    if (fields.tag() == BytesTag(internal::kResponseModel)) {
      internal::MergeModel(fields.Nested(), parsed.model_);
    } else if (fields.tag() == BytesTag(internal::kResponseOutputs)) {
      parsed.outputs_.push_back(internal::ReadOutput(fields.Nested(), parsed.joined_));
      parsed.outputs_.back().position = parsed.outputs_.size();
    }
  }
  if (fault.found()) return fault.ToStatus("PredictResponse", response);
  internal::KeepLastOfEachKey(parsed.outputs_, &Output::name, &Output::position);
  return parsed;
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("out of memory for the outputs of a PredictResponse");
}

absl::StatusOr<Tensor> PredictResponse::ParseTensor(std::string_view name,
                                                    const ParseOptions& options) const {
  const std::string what = internal::Cat("output ", internal::Quote(name));
  const auto found = std::ranges::lower_bound(outputs_, name, {}, &Output::name);
  if (found == outputs_.end() || found->name != name) {
    return absl::NotFoundError("the response has no " + what);
  }
  absl::StatusOr<Tensor> tensor = tenwire::ParseTensor(found->proto, options);
  if (!tensor.ok()) tensor = internal::At(what, tensor.status());
  return tensor;
}

}  // namespace tenwire
