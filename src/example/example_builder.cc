#include "tenwire/example_builder.h"

#include <algorithm>
#include <bit>

#include "base/memory.h"
#include "base/output.h"
#include "base/text.h"
#include "example/feature_writer.h"
#include "tensor/access.h"
#include "tenwire/value_mapping.h"
#include "wire/map_entry.h"
#include "wire/writer.h"

namespace tenwire {
namespace {

using internal::Cat;
using internal::FeatureSizes;
using internal::FieldSize;
using internal::kValuesField;
using internal::Output;
using internal::PutFieldStart;

absl::Status RaggedError(const Bytes& values, size_t size) {
  return absl::InvalidArgumentError(
      Cat(values.size(), " bytes are not a whole number of ", size, "-byte values"));
}

}  // namespace

inline bool ExampleBuilder::Entry::is_short_number() const {
  return (form == Form::kInt64 || form == Form::kFloat) && key_size <= internal::kLongestShortKey;
}

inline ExampleBuilder& ExampleBuilder::Add(std::string_view key, FeatureKind kind, Form form,
                                           uint64_t value, size_t count) {
  entries_.push_back({keys_size_, key.size(), value, count, kind, form, 0});
  keys_size_ += key.size();
  if (keys_size_ > keys_.size()) keys_.resize(2 * keys_size_);
  internal::Copy(keys_.data() + keys_size_ - key.size(), key.data(), key.size());
  return *this;
}

ExampleBuilder& ExampleBuilder::AddBorrowed(std::string_view key, FeatureKind kind, Form form,
                                            const Bytes& values) {
  bytes_.push_back(values);
  return Add(key, kind, form, bytes_.size() - 1);
}

absl::Span<char> ExampleBuilder::NewCopy(size_t size) {
  if (num_copies_ == copies_.size()) copies_.emplace_back();
  std::vector<char>& copy = copies_[num_copies_++];
  copy.resize(size);
  return absl::MakeSpan(copy);
}

Bytes ExampleBuilder::Own(const void* values, size_t size) {
  char* copy = NewCopy(size).data();
  internal::Copy(copy, static_cast<const char*>(values), size);
  return {copy, size};
}

ExampleBuilder& ExampleBuilder::AddInt64(std::string_view key, int64_t value) {
  return Add(key, FeatureKind::kInt64, Form::kInt64, static_cast<uint64_t>(value));
}

ExampleBuilder& ExampleBuilder::AddInt64s(std::string_view key, absl::Span<const int64_t> values) {
  return AddRawInt64s(key, Bytes(values.data(), values.size() * sizeof(int64_t)));
}

ExampleBuilder& ExampleBuilder::AddInt64s(std::string_view key,
                                          std::initializer_list<int64_t> values) {
  return AddRawInt64s(key, Own(values.begin(), values.size() * sizeof(int64_t)));
}

ExampleBuilder& ExampleBuilder::AddRawInt64s(std::string_view key, Bytes values) {
  return AddBorrowed(key, FeatureKind::kInt64, Form::kInt64s, values);
}

ExampleBuilder& ExampleBuilder::AddFloat(std::string_view key, float value) {
  return Add(key, FeatureKind::kFloat, Form::kFloat, std::bit_cast<uint32_t>(value));
}

ExampleBuilder& ExampleBuilder::AddFloats(std::string_view key, absl::Span<const float> values) {
  return AddRawFloats(key, Bytes(values.data(), values.size() * sizeof(float)));
}

ExampleBuilder& ExampleBuilder::AddFloats(std::string_view key,
                                          std::initializer_list<float> values) {
  return AddRawFloats(key, Own(values.begin(), values.size() * sizeof(float)));
}

ExampleBuilder& ExampleBuilder::AddRawFloats(std::string_view key, Bytes values) {
  return AddBorrowed(key, FeatureKind::kFloat, Form::kFloats, values);
}

ExampleBuilder& ExampleBuilder::AddBytes(std::string_view key, Bytes value) {
  return AddBorrowed(key, FeatureKind::kBytes, Form::kBytes, value);
}

ExampleBuilder& ExampleBuilder::AddBytesList(std::string_view key, const StringList& values) {
  strings_.push_back(values);
  return Add(key, FeatureKind::kBytes, Form::kStrings, strings_.size() - 1);
}

ExampleBuilder& ExampleBuilder::AddTensor(std::string_view key, const TensorView& value) {
  return AddTensors(key, {&value, 1});
}

ExampleBuilder& ExampleBuilder::AddTensors(std::string_view key,
                                           absl::Span<const TensorView> values) {
  const size_t first = num_tensors_;
  num_tensors_ += values.size();
  // Views are assigned over those of earlier rows, so that their shapes and strides keep their
  // room.
  if (tensors_.size() < num_tensors_) tensors_.resize(num_tensors_);
  for (size_t i = 0; i < values.size(); ++i) tensors_[first + i].view = values[i];
  return Add(key, FeatureKind::kBytes, Form::kTensors, first, values.size());
}

ExampleBuilder& ExampleBuilder::AddValue(std::string_view key, const TensorView& value) {
  const std::optional<DType> list = ListTypeFor(value.dtype(), value.shape().size());
  if (!list) return AddTensor(key, value);
  if (list == DType::kString) return AddBytesList(key, value.strings());
  Bytes numbers = internal::TensorAccess::data(value);
  if (value.dtype() != list || !internal::TensorAccess::IsPlain(value)) {
    const absl::Span<char> copy = NewCopy(value.num_elements() * ElementSize(*list));
    const absl::Status converted = ConvertForList(value, *list, copy);
    if (!converted.ok()) error_.Update(internal::AtFeature(key, converted));
    numbers = Bytes(copy.data(), copy.size());
  }
  return list == DType::kFloat ? AddRawFloats(key, numbers) : AddRawInt64s(key, numbers);
}

ExampleBuilder& ExampleBuilder::AddUnset(std::string_view key) {
  return Add(key, FeatureKind::kUnset, Form::kNone, 0);
}

void ExampleBuilder::Clear() {
  entries_.clear();
  keys_size_ = 0;
  bytes_.clear();
  strings_.clear();
  num_tensors_ = 0;
  num_copies_ = 0;
  error_ = absl::OkStatus();
}

absl::Status ExampleBuilder::OrderKeys() const {
  const std::string_view keys = std::string_view(keys_).substr(0, keys_size_);
  // Rows nearly always repeat the keys of the row before, whose order then still holds.
  if (order_.size() == entries_.size() && keys == ordered_keys_ &&
      std::ranges::all_of(order_, [&](const Place& place) {
        return entries_[place.index].key_size == place.key_size;
      })) {
    return absl::OkStatus();
  }
  ordered_keys_.clear();
  order_.clear();
  for (size_t i = 0; i < entries_.size(); ++i) order_.push_back({i, entries_[i].key_size});
  const auto key = [&](const Place& place) { return KeyOf(entries_[place.index]); };
  std::ranges::sort(order_, {}, key);
  for (size_t i = 0; i < order_.size(); ++i) {
    const std::string_view name = key(order_[i]);
    const bool twice = i > 0 && key(order_[i - 1]) == name;
    if (twice || !internal::IsUtf8(name)) {
      order_.clear();
      return internal::AtFeature(
          name, absl::InvalidArgumentError(twice ? "added twice" : "the key is not UTF-8"));
    }
  }
  ordered_keys_ = keys;
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> ExampleBuilder::MeasureValues(const Entry& entry) const {
  switch (entry.form) {
    case Form::kNone:
      return 0;
    case Form::kInt64:
      return internal::VarintSize(entry.value);
    case Form::kFloat:
      return sizeof(float);
    case Form::kInt64s:
      if (bytes_[entry.value].size() % 8 != 0) return RaggedError(bytes_[entry.value], 8);
      return internal::MeasureVarints(bytes_[entry.value]);
    case Form::kFloats:
      if (bytes_[entry.value].size() % 4 != 0) return RaggedError(bytes_[entry.value], 4);
      return bytes_[entry.value].size();
    case Form::kBytes:
      return FieldSize(std::min(bytes_[entry.value].size(), kMaxMessageBytes));
    case Form::kStrings:
      return internal::MeasureStrings(strings_[entry.value]);
    case Form::kTensors:
      break;
  }
  uint64_t size = 0;
  for (const SizedTensor& tensor : absl::MakeSpan(tensors_).subspan(entry.value, entry.count)) {
    TENWIRE_ASSIGN_OR_RETURN(tensor.size, tensor.view.EncodedSize());
    size += FieldSize(tensor.size);
  }
  return size;
}

[[gnu::flatten]] absl::StatusOr<uint64_t> ExampleBuilder::EncodedSize() const {
  TENWIRE_RETURN_IF_ERROR(error_);
  TENWIRE_RETURN_IF_ERROR(OrderKeys());
  uint64_t size = 0;
  for (const Entry& entry : entries_) {
    if (entry.is_short_number()) {
      entry.values_size =
          entry.form == Form::kFloat ? sizeof(float) : internal::VarintSize(entry.value);
      size += entry.key_size + internal::kShortEntryOverhead + entry.values_size;
      continue;
    }
    const absl::StatusOr<uint64_t> values = MeasureValues(entry);
    if (!values.ok()) [[unlikely]]
      return internal::AtFeature(KeyOf(entry), values.status());
    entry.values_size = *values;
    size += internal::EntrySize(entry.key_size, FeatureSizes(entry.kind, *values).feature);
    if (*values > kMaxMessageBytes || FieldSize(size) > kMaxMessageBytes) [[unlikely]] {
      return internal::TooLargeError(
          Cat("with the feature ", internal::Quote(KeyOf(entry)), ", the Example"));
    }
  }
  if (FieldSize(size) > kMaxMessageBytes) return internal::TooLargeError("the Example");
  features_size_ = size;
  return FieldSize(size);
}

void ExampleBuilder::EncodeValues(const Entry& entry, Output& out) const {
  char* at = out.Reserve();
  switch (entry.form) {
    case Form::kNone:
      return;
    case Form::kInt64:
      return out.Advance(internal::PutVarint(at, entry.value));
    case Form::kFloat:
      internal::Store(at, static_cast<uint32_t>(entry.value));
      return out.Advance(at + sizeof(float));
    case Form::kInt64s:
      return internal::WriteVarints(out, bytes_[entry.value], entry.values_size);
    case Form::kFloats:
      return out.Append(bytes_[entry.value], sizeof(float));
    case Form::kBytes:
      out.Advance(PutFieldStart(at, kValuesField, bytes_[entry.value].size()));
      return out.Append(bytes_[entry.value], 1);
    case Form::kStrings:
      return internal::WriteStrings(out, kValuesField, strings_[entry.value]);
    case Form::kTensors:
      for (const SizedTensor& tensor : absl::MakeSpan(tensors_).subspan(entry.value, entry.count)) {
        out.Advance(PutFieldStart(out.Reserve(), kValuesField, tensor.size));
        out.Append(tensor.view);
      }
  }
}

[[gnu::flatten]] void ExampleBuilder::EncodeTo(Output& out) const {
  out.Advance(PutFieldStart(out.Reserve(), internal::kFeaturesField, features_size_));
  for (const Place& place : order_) {
    const Entry& entry = entries_[place.index];
    if (entry.is_short_number() &&
        out.HasRoom(entry.key_size + internal::kShortEntryOverhead + internal::kMaxVarintBytes)) {
      out.Advance(internal::PutNumberEntry(out.Reserve(), KeyOf(entry), entry.kind, entry.value));
      continue;
    }
    const FeatureSizes sizes(entry.kind, entry.values_size);
    internal::WriteEntryStart(out, internal::kEntryField, KeyOf(entry), sizes.feature);
    out.Advance(sizes.PutStart(out.Reserve()));
    EncodeValues(entry, out);
  }
}

}  // namespace tenwire
