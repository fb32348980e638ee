#include "tenwire/row_encoder.h"

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "example/batch/key_types.h"
#include "example/specs.h"
#include "tenwire/buffer.h"
#include "tenwire/sequence_example_builder.h"
#include "tenwire/value_mapping.h"

namespace tenwire {

class RowEncoder::Impl {
 public:
  using Key = internal::KeyTypes::Key;

  explicit Impl(internal::KeyTypes& types) : types_(types) {}

  absl::Status Encode(absl::FunctionRef<absl::Status()> fill, BatchEncoder::Consumer consume) {
    TENWIRE_RETURN_IF_ERROR(types_.CheckRecordType());
    ++row_;
    named_ = 0;
    last_ = &start_;
    sequence_ = types_.sequences();
    complete_ = types_.schema().complete();
    const absl::Cleanup clear = [&] {
      for (Key* key : fresh_) {
        key->type.reset();
        key->first_shape.clear();
      }
      for (Key* key : fresh_empty_) key->empty_list_type.reset();
      fresh_.clear();
      fresh_empty_.clear();
      copies_.clear();
      record_.Clear();
    };
    TENWIRE_RETURN_IF_ERROR(fill());
    if (named_ != types_.schema().features().size()) {
      const auto present = [&](const FeatureSpec& spec) {
        return types_.Find(spec.key, spec.in_steps).row == row_;
      };
      TENWIRE_RETURN_IF_ERROR(types_.CheckNoneIsMissing(present, "no value"));
    }
    TENWIRE_RETURN_IF_ERROR(sequence_ ? consume(record_) : consume(record_.context()));
    fresh_.clear();
    fresh_empty_.clear();
    if (sequence_) types_.NoteSequence();
    return absl::OkStatus();
  }

  // Returns the builder for a value of `name` that is a list of one `dtype`, or null. With
  // `requires_spec`, it is also null unless the schema names the key's type.
  [[gnu::always_inline]] ExampleBuilder* TakeScalar(std::string_view name, DType dtype,
                                                    bool requires_spec = false) {
    Key& key = Find(name);
    const internal::StoredType type = {.dtype = dtype};
    if (key.type ? *key.type != type : key.empty_list_type.has_value()) return nullptr;
    if (key.spec != nullptr ? !IsScalarOf(*key.spec, dtype) : complete_ || requires_spec) {
      return nullptr;
    }
    Take(key, type);
    return &record_.context();
  }

  absl::Status Add(std::string_view name, const TensorView& value, Column::Storage storage,
                   bool in_steps) {
    Key& key = in_steps ? types_.Find(name, true) : Find(name);
    TENWIRE_RETURN_IF_ERROR(types_.CheckAllowed(key));
    if (value.num_elements() == 0 && value.shape().size() == 1) [[unlikely]] {
      if (const auto shape = key.GetRequiredEmptyShape(value.dtype(), storage)) {
        TENWIRE_ASSIGN_OR_RETURN(const TensorView reshaped, value.Reshaped(*shape));
        return AddValue(key, reshaped, storage, in_steps);
      }
    }
    return AddValue(key, value, storage, in_steps);
  }

  absl::Status AddValue(Key& key, const TensorView& value, Column::Storage storage, bool in_steps) {
    const std::string_view name = key.name;
    TENWIRE_ASSIGN_OR_RETURN(const internal::StoredType type,
                             internal::CheckValue(value, storage, in_steps, key.spec));
    TENWIRE_RETURN_IF_ERROR(key.CheckSame(type));
    ExampleBuilder& builder = BuilderFor(in_steps);
    if (type.tensors) {
      if (!key.type) key.first_shape.assign(value.shape().begin(), value.shape().end());
      builder.AddTensor(name, value);
    } else if (type.dtype == DType::kString) {
      builder.AddBytesList(name, value.strings());
    } else {
      TENWIRE_ASSIGN_OR_RETURN(const Bytes numbers, NumbersOf(value, type.dtype));
      type.dtype == DType::kFloat ? builder.AddRawFloats(name, numbers)
                                  : builder.AddRawInt64s(name, numbers);
    }
    if (!key.type && key.spec == nullptr && !type.tensors && value.num_elements() == 0)
        [[unlikely]] {
      if (!std::exchange(key.empty_list_type, type)) fresh_empty_.push_back(&key);
      return absl::OkStatus();
    }
    Take(key, type);
    return absl::OkStatus();
  }

  absl::Status AddUnset(std::string_view name, bool in_steps) {
    TENWIRE_RETURN_IF_ERROR(types_.CheckAllowed(types_.Find(name, in_steps)));
    BuilderFor(in_steps).AddUnset(name);
    return absl::OkStatus();
  }

  absl::Status AddList(std::string_view name) {
    Key& key = types_.Find(name, true);
    TENWIRE_RETURN_IF_ERROR(types_.CheckAllowed(key));
    TENWIRE_RETURN_IF_ERROR(internal::CheckSteps(true, key.spec));
    sequence_ = true;
    record_.AddList(name);
    Count(key);
    return absl::OkStatus();
  }

  void MakeSequence() { sequence_ = true; }

 private:
  static bool IsScalarOf(const FeatureSpec& spec, DType dtype) {
    return spec.dtype == dtype && !spec.in_steps &&
           (spec.form == FeatureSpec::Form::kVariable ||
            (spec.form == FeatureSpec::Form::kFixed && spec.shape->empty()));
  }

  // Rows nearly always repeat the keys of the row before, in its order.
  [[gnu::always_inline]] Key& Find(std::string_view name) {
    if (last_->next == nullptr || last_->next->name != name) [[unlikely]] {
      last_->next = &types_.Find(name, false);
    }
    return *last_->next;
  }

  [[gnu::always_inline]] void Take(Key& key, const internal::StoredType& type) {
    if (!key.type) [[unlikely]] {
      fresh_.push_back(&key);
      key.type = type;
    }
    if (!type.in_steps) last_ = &key;
    Count(key);
  }

  void Count(Key& key) {
    if (key.spec != nullptr && std::exchange(key.row, row_) != row_) ++named_;
  }

  ExampleBuilder& BuilderFor(bool in_steps) {
    sequence_ = sequence_ || in_steps;
    return in_steps ? record_.steps() : record_.context();
  }

  absl::StatusOr<Bytes> NumbersOf(const TensorView& value, DType list) {
    if (const auto plain = value.bytes(); plain && value.dtype() == list) return Bytes(*plain);
    TENWIRE_ASSIGN_OR_RETURN(copies_.emplace_back(),
                             Buffer::Allocate(value.num_elements() * ElementSize(list)));
    TENWIRE_RETURN_IF_ERROR(ConvertForList(value, list, copies_.back().span()));
    return Bytes(copies_.back().view());
  }

  internal::KeyTypes& types_;
  Key start_;  // Comes before the first key of each row.
  uint64_t row_ = 0;

  // Of the current row.
  SequenceExampleBuilder record_;
  bool complete_ = false;
  bool sequence_ = false;
  Key* last_ = &start_;
  size_t named_ = 0;               // Its keys that the schema has.
  std::vector<Key*> fresh_;        // Its keys that had no type before.
  std::vector<Key*> fresh_empty_;  // Its keys that had no `empty_list_type` before.
  std::vector<Buffer> copies_;
};

RowEncoder::RowEncoder(BatchEncoder& columns) : impl_(std::make_unique<Impl>(columns.types())) {}
RowEncoder::RowEncoder(RowEncoder&& other) noexcept = default;
RowEncoder& RowEncoder::operator=(RowEncoder&& other) noexcept = default;
RowEncoder::~RowEncoder() = default;

absl::Status RowEncoder::Encode(absl::FunctionRef<absl::Status()> fill,
                                BatchEncoder::Consumer consume) {
  return impl_->Encode(fill, consume);
}

absl::Status RowEncoder::Add(std::string_view key, const TensorView& value, Column::Storage storage,
                             bool in_steps) {
  const absl::Status status = impl_->Add(key, value, storage, in_steps);
  return status.ok() ? status : internal::AtFeature(key, status, in_steps);
}

absl::Status RowEncoder::AddUnset(std::string_view key, bool in_steps) {
  const absl::Status status = impl_->AddUnset(key, in_steps);
  return status.ok() ? status : internal::AtFeature(key, status, in_steps);
}

absl::Status RowEncoder::AddList(std::string_view key) {
  const absl::Status status = impl_->AddList(key);
  return status.ok() ? status : internal::AtFeature(key, status, true);
}

void RowEncoder::MakeSequence() { impl_->MakeSequence(); }

bool RowEncoder::TryAddInt64(std::string_view key, int64_t value) {
  ExampleBuilder* builder = impl_->TakeScalar(key, DType::kInt64);
  if (builder != nullptr) builder->AddInt64(key, value);
  return builder != nullptr;
}

bool RowEncoder::TryAddFloat(std::string_view key, double value) {
  if (std::abs(value) > std::numeric_limits<float>::max()) return false;
  ExampleBuilder* builder = impl_->TakeScalar(key, DType::kFloat, NeedsFloat64(value));
  if (builder != nullptr) builder->AddFloat(key, static_cast<float>(value));
  return builder != nullptr;
}

bool RowEncoder::TryAddBytes(std::string_view key, std::string_view value) {
  ExampleBuilder* builder = impl_->TakeScalar(key, DType::kString);
  if (builder != nullptr) builder->AddBytes(key, value);
  return builder != nullptr;
}

}  // namespace tenwire
