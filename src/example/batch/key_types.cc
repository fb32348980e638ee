#include "example/batch/key_types.h"

#include <algorithm>

#include "example/fields.h"
#include "tenwire/value_mapping.h"

namespace tenwire::internal {

absl::Status KeyTypes::Key::CheckSame(const StoredType& given) const {
  const std::optional<StoredType>& expected = type || given.tensors ? type : empty_list_type;
  if (!expected || *expected == given) return absl::OkStatus();
  return Mismatch(expected->Describe() + " as before",
                  given.Describe() + "; convert the values, or name the type in a schema");
}

std::optional<std::vector<int64_t>> KeyTypes::Key::GetEmptyShape() const {
  if (spec != nullptr ? spec->form != FeatureSpec::Form::kTensor : !type || !type->tensors) {
    return std::nullopt;
  }
  std::vector<int64_t> shape = spec != nullptr && spec->shape ? *spec->shape : first_shape;
  if (shape.empty()) shape.push_back(0);
  shape[0] = 0;
  std::ranges::replace(shape, -1, 0);
  return shape;
}

std::optional<std::vector<int64_t>> KeyTypes::Key::GetRequiredEmptyShape(
    DType dtype, Column::Storage storage) const {
  const bool is_required = spec != nullptr ? spec->shape && spec->shape->size() > 1
                                           : type && type->dtype == dtype &&
                                                 storage == Column::Storage::kByValue &&
                                                 ListTypeFor(dtype, 1) && first_shape.size() > 1;
  return is_required ? GetEmptyShape() : std::nullopt;
}

void KeyTypes::SetSchema(const Schema& schema) {
  schema_ = schema;
  sequences_ = sequences_ || schema.record_type() == RecordType::kSequenceExample;
  for (auto& keys : keys_) {
    for (auto& [name, key] : keys) key.spec = schema_.Find(name);
  }
}

KeyTypes::Key& KeyTypes::Find(std::string_view name, bool in_steps) {
  auto& keys = keys_[in_steps ? 1 : 0];
  auto found = keys.find(name);
  if (found == keys.end()) {
    found = keys.emplace(name, Key()).first;
    found->second = {.name = found->first, .spec = schema_.Find(name)};
  }
  return found->second;
}

std::optional<DType> KeyTypes::DTypeOf(std::string_view name, bool in_steps) const {
  if (const FeatureSpec* spec = schema_.Find(name)) return spec->dtype;
  const auto& keys = keys_[in_steps ? 1 : 0];
  const auto found = keys.find(name);
  if (found == keys.end()) return std::nullopt;
  const Key& key = found->second;
  return (key.type ? key.type : key.empty_list_type).transform([](const StoredType& type) {
    return type.dtype;
  });
}

std::optional<std::vector<int64_t>> KeyTypes::GetEmptyShape(std::string_view name,
                                                            bool in_steps) const {
  const auto& keys = keys_[in_steps ? 1 : 0];
  const auto found = keys.find(name);
  if (found != keys.end()) return found->second.GetEmptyShape();
  return Key{.name = name, .spec = schema_.Find(name)}.GetEmptyShape();
}

absl::Status KeyTypes::CheckRecordType() const {
  const RecordType type = schema_.record_type();
  if (type != RecordType::kTensor && type != RecordType::kOther) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "features are encoded to Examples, unlike the schema's records");
}

absl::Status KeyTypes::CheckAllowed(const Key& key) const {
  if (key.spec != nullptr || !schema_.complete()) return absl::OkStatus();
  return absl::InvalidArgumentError("the schema lacks it");
}

absl::Status KeyTypes::CheckNoneIsMissing(absl::FunctionRef<bool(const FeatureSpec&)> present,
                                          std::string_view found) const {
  for (const FeatureSpec& spec : schema_.features()) {
    if (spec.optional || spec.default_value || present(spec)) continue;
    return AtFeature(spec.key, Mismatch(spec.Describe(), found), spec.in_steps);
  }
  return absl::OkStatus();
}

}  // namespace tenwire::internal
