#include <algorithm>

#include "base/text.h"
#include "serving/fields.h"
#include "tenwire/serving.h"
#include "wire/map_entry.h"

namespace tenwire {
namespace {

using internal::Cat;
using internal::FieldSize;
using internal::Output;
using internal::PutFieldStart;

// Proto3 leaves out a field that has its default value, unless it is in a oneof.
uint64_t TextSize(const std::string& text) { return text.empty() ? 0 : FieldSize(text.size()); }

uint64_t VersionSize(int64_t version) {
  return version == 0 ? 0 : 1 + internal::VarintSize(static_cast<uint64_t>(version));
}

void WriteText(Output& out, uint32_t number, std::string_view text) {
  out.Advance(PutFieldStart(out.Reserve(), number, text.size()));
  out.Append(text);
}

absl::Status CheckText(std::string_view text) {
  if (internal::IsUtf8(text)) return absl::OkStatus();
  return absl::InvalidArgumentError(Cat("the name ", internal::Quote(text), " is not UTF-8"));
}

}  // namespace

PredictRequest& PredictRequest::SetInput(std::string_view name, const TensorView& value) {
  inputs_.insert_or_assign(std::string(name), value);
  return *this;
}

PredictRequest& PredictRequest::AddOutputFilter(std::string_view name) {
  output_filter_.emplace_back(name);
  return *this;
}

uint64_t PredictRequest::ModelSize() const {
  return TextSize(model_.name) + TextSize(model_.signature) +
         (model_.version ? FieldSize(VersionSize(*model_.version)) : 0) +
         (model_.version_label ? FieldSize(model_.version_label->size()) : 0);
}

absl::StatusOr<uint64_t> PredictRequest::EncodedSize() const {
  if (model_.version && model_.version_label) {
    return absl::InvalidArgumentError("a model is chosen by its version or by a label, not both");
  }
  TENWIRE_RETURN_IF_ERROR(CheckText(model_.name));
  TENWIRE_RETURN_IF_ERROR(CheckText(model_.signature));
  TENWIRE_RETURN_IF_ERROR(CheckText(model_.version_label.value_or("")));
  uint64_t size = FieldSize(ModelSize()) + internal::MeasureStrings(output_filter_);
  for (const std::string& name : output_filter_) TENWIRE_RETURN_IF_ERROR(CheckText(name));
  for (const auto& [name, value] : inputs_) {
    TENWIRE_RETURN_IF_ERROR(CheckText(name));
    const absl::StatusOr<uint64_t> tensor = value.EncodedSize();
    if (!tensor.ok()) return internal::At(Cat("input ", internal::Quote(name)), tensor.status());
    size += internal::EntrySize(name.size(), *tensor);
  }
  if (size > kMaxMessageBytes) return internal::TooLargeError("the PredictRequest");
  return size;
}

void PredictRequest::EncodeTo(Output& out) const {
  out.Advance(PutFieldStart(out.Reserve(), internal::kRequestModel, ModelSize()));
  if (!model_.name.empty()) WriteText(out, internal::kModelName, model_.name);
  if (const std::optional<int64_t> version = model_.version) {
    char* at = PutFieldStart(out.Reserve(), internal::kModelVersion, VersionSize(*version));
    if (*version != 0) {
      at = internal::PutVarintField(at, internal::kWrappedField, static_cast<uint64_t>(*version));
    }
    out.Advance(at);
  }
  if (!model_.signature.empty()) WriteText(out, internal::kModelSignature, model_.signature);
  if (model_.version_label) WriteText(out, internal::kModelLabel, *model_.version_label);
  for (const auto& [name, value] : inputs_) {
    WriteEntryStart(out, internal::kRequestInputs, name, *value.EncodedSize());
    out.Append(value);
  }
  WriteStrings(out, internal::kRequestFilter, output_filter_);
}

}  // namespace tenwire
