#include "tenwire/example_view.h"

#include <algorithm>

#include "base/memory.h"
#include "base/text.h"
#include "example/fields.h"
#include "wire/varints.h"

namespace tenwire {
namespace {

using internal::AtFeature;
using internal::Cat;
using internal::DescribeList;

absl::Status MissingError(std::string_view key) {
  return absl::NotFoundError(Cat("the Example has no feature ", internal::Quote(key)));
}

template <typename T>
absl::StatusOr<T> GetOne(const ExampleView& example, std::string_view key) {
  const FeatureView* feature = example.Find(key);
  if (feature == nullptr) return MissingError(key);
  T value{};
  TENWIRE_RETURN_IF_ERROR(feature->CopyTo(absl::Span<T>(&value, 1)));
  return value;
}

template <typename T>
absl::StatusOr<std::vector<T>> GetAll(const ExampleView& example, std::string_view key) {
  const FeatureView* feature = example.Find(key);
  if (feature == nullptr) return MissingError(key);
  std::vector<T> values(feature->size());
  TENWIRE_RETURN_IF_ERROR(feature->CopyTo(absl::MakeSpan(values)));
  return values;
}

template <typename T>
absl::StatusOr<T> GetTensor(const ExampleView& example, std::string_view key,
                            absl::StatusOr<T> (*parse)(std::string_view, const ParseOptions&),
                            const ParseOptions& options) {
  TENWIRE_ASSIGN_OR_RETURN(const std::string_view proto, example.GetBytes(key));
  absl::StatusOr<T> tensor = parse(proto, options);
  if (!tensor.ok()) tensor = AtFeature(key, tensor.status());
  return tensor;
}

}  // namespace

inline absl::Status FeatureView::Check(FeatureKind kind, size_t size) const {
  if (kind == kind_ && size == size_) [[likely]]
    return absl::OkStatus();
  return AtFeature(key_, internal::Mismatch(DescribeList(kind, size), DescribeList(kind_, size_)));
}

absl::Status FeatureView::CopyTo(absl::Span<int64_t> out) const {
  TENWIRE_RETURN_IF_ERROR(Check(FeatureKind::kInt64, out.size()));
  if (size_ == 1 && num_runs_ == 0) out[0] = integer_;
  for (const std::string_view run : absl::MakeSpan(runs_, num_runs_)) {
    out.remove_prefix(
        internal::DecodePacked(run, reinterpret_cast<uint64_t*>(out.data()), out.size()));
  }
  return absl::OkStatus();
}

absl::Status FeatureView::CopyTo(absl::Span<float> out) const {
  TENWIRE_RETURN_IF_ERROR(Check(FeatureKind::kFloat, out.size()));
  char* at = reinterpret_cast<char*>(out.data());
  for (const std::string_view run : absl::MakeSpan(runs_, num_runs_)) {
    internal::Copy(at, run.data(), run.size());
    at += run.size();
  }
  return absl::OkStatus();
}

absl::Status FeatureView::CopyTo(absl::Span<std::string_view> out) const {
  TENWIRE_RETURN_IF_ERROR(Check(FeatureKind::kBytes, out.size()));
  std::copy_n(runs_, out.size(), out.begin());  // A bytes list has one run per value.
  return absl::OkStatus();
}

std::optional<std::string_view> FeatureView::float_bytes() const {
  if (kind_ != FeatureKind::kFloat || num_runs_ != 1) return std::nullopt;
  return *runs_;
}

const FeatureView* ExampleView::Find(std::string_view key) const {
  const auto found = std::ranges::lower_bound(features_, key, {}, &FeatureView::key);
  return found != features_.end() && found->key() == key ? &*found : nullptr;
}

absl::StatusOr<int64_t> ExampleView::GetInt64(std::string_view key) const {
  return GetOne<int64_t>(*this, key);
}

absl::StatusOr<float> ExampleView::GetFloat(std::string_view key) const {
  return GetOne<float>(*this, key);
}

absl::StatusOr<std::string_view> ExampleView::GetBytes(std::string_view key) const {
  return GetOne<std::string_view>(*this, key);
}

absl::StatusOr<std::vector<int64_t>> ExampleView::GetInt64s(std::string_view key) const {
  return GetAll<int64_t>(*this, key);
}

absl::StatusOr<std::vector<float>> ExampleView::GetFloats(std::string_view key) const {
  return GetAll<float>(*this, key);
}

absl::StatusOr<std::vector<std::string_view>> ExampleView::GetBytesList(
    std::string_view key) const {
  return GetAll<std::string_view>(*this, key);
}

absl::StatusOr<TensorView> ExampleView::ViewTensor(std::string_view key,
                                                   const ParseOptions& options) const {
  return GetTensor<TensorView>(*this, key, tenwire::ViewTensor, options);
}

absl::StatusOr<Tensor> ExampleView::ParseTensor(std::string_view key,
                                                const ParseOptions& options) const {
  return GetTensor(*this, key, tenwire::ParseTensor, options);
}

}  // namespace tenwire
