// The first pass of a ColumnDecoder: checking and measuring cells, and decoding single numbers.

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/memory.h"
#include "example/batch/column_decoder.h"
#include "example/specs.h"
#include "tensor/scan.h"
#include "tenwire/tensor_proto.h"
#include "wire/varints.h"

namespace tenwire::internal {
namespace {

// A value that is spelled out takes at least one byte, and decodes to at most this many.
constexpr uint64_t kMostExpansion = 8;

}  // namespace

ColumnDecoder::ColumnDecoder(const FeatureSpec& spec, std::string_view default_feature,
                             bool whole_records, DecodeState& state)
    : spec_(spec),
      default_feature_(default_feature),
      state_(state),
      kind_(KindOf(spec)),
      whole_records_(whole_records),
      tensors_(spec.form == FeatureSpec::Form::kTensor),
      stacks_(spec.stacks()),
      scalar_(stacks_ && kind_ != FeatureKind::kBytes && !spec.in_steps && ElementsOf(spec) == 1),
      element_size_(ElementSize(spec.dtype)),
      elements_(stacks_ ? ElementsOf(spec) : 0) {}

void ColumnDecoder::Start(size_t rows, Carver& memory) {
  rows_ = rows;
  has_nulls_ = false;
  measured_ = {};
  validity_ = memory.Take<uint8_t>(spec_.optional ? (rows + 7) / 8 : 0);
  if (scalar_) values_ = memory.Take<char>(rows * element_size_);
}

absl::Status ColumnDecoder::Scan(absl::Span<std::string_view> cells, size_t first, size_t& failed) {
  if (scalar_) {
    return kind_ == FeatureKind::kFloat ? ScanScalars<float>(cells, first, failed)
                                        : ScanScalars<uint64_t>(cells, first, failed);
  }
  for (size_t i = 0; i < cells.size(); ++i) {
    if (absl::Status status = ScanRow(cells[i], first + i); !status.ok()) [[unlikely]] {
      failed = first + i;
      return status;
    }
  }
  return absl::OkStatus();
}

template <typename Number>
absl::Status ColumnDecoder::ScanScalars(absl::Span<std::string_view> cells, size_t first,
                                        size_t& failed) {
  Number* out = reinterpret_cast<Number*>(values_) + first;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string_view cell = std::exchange(cells[i], {});
    if (TakeScalar(cell, out[i]) || (cell.empty() && TakeScalar(default_feature_, out[i])))
        [[likely]] {
      continue;
    }
    // The values that FillNullValues writes, without a call for each row.
    if constexpr (std::is_same_v<Number, float>) {
      out[i] = std::numeric_limits<float>::quiet_NaN();
    } else {
      out[i] = static_cast<Number>(std::numeric_limits<int64_t>::min());
    }
    absl::Status status = cell.empty() ? MeasureNull(first + i) : ScanOddScalar(cell, first + i);
    if (!status.ok()) {
      failed = first + i;
      return status;
    }
  }
  return absl::OkStatus();
}

// Goes the way of a longer list, with a column of this row alone.
absl::Status ColumnDecoder::ScanOddScalar(std::string_view cell, size_t row) {
  TENWIRE_RETURN_IF_ERROR(ScanRow(cell, row));
  measured_.values = row + 1;
  filled_.values = row;
  return FillRow(cell);
}

absl::Status ColumnDecoder::ScanRow(std::string_view& cell, size_t row) {
  const Totals before = measured_;
  const uint64_t filled_before = state_.filled_bytes;
  Fit fit = MeasureRow(cell);
  if (fit == Fit::kYes) [[likely]]
    return absl::OkStatus();
  if (fit == Fit::kNotCanonical) {
    measured_ = before;
    state_.filled_bytes = filled_before;
    TENWIRE_ASSIGN_OR_RETURN(cell, state_.rewriter.Rewrite({cell}, spec_.in_steps));
    fit = MeasureRow(cell);
  }
  if (fit == Fit::kMissing) {
    // A feature with no kind is how an empty list is written before its key has a type.
    if (cell.data() != nullptr && default_feature_.data() == nullptr && !stacks_ &&
        AllowsZeroRows(spec_)) {
      MeasureEmptyTensor();
      return absl::OkStatus();
    }
    cell = default_feature_;
    if (cell.data() == nullptr) return MeasureNull(row);
    fit = MeasureRow(cell);
  }
  return fit == Fit::kYes ? absl::OkStatus() : refusal_;
}

[[gnu::always_inline]] inline ColumnDecoder::Fit ColumnDecoder::MeasureRow(std::string_view cell) {
  if (whole_records_) {
    if (tensors_) return MeasureTensor(cell);
    measured_ = {measured_.cells + 1, measured_.values + 1, measured_.string_bytes + cell.size()};
    return Fit::kYes;
  }
  if (spec_.in_steps) return cell.data() == nullptr ? Fit::kMissing : MeasureSteps(cell);
  List list;
  if (!OpenList(cell, list)) return Fit::kNotCanonical;
  return list.kind == FeatureKind::kUnset ? Fit::kMissing : MeasureList(list);
}

ColumnDecoder::Fit ColumnDecoder::MeasureSteps(std::string_view steps) {
  for (size_t step = 0; !steps.empty(); ++step) {
    std::string_view feature;
    List list;
    if (!TakeField(steps, BytesTag(kStepField), feature) || !OpenList(feature, list)) {
      return Fit::kNotCanonical;
    }
    // As in TensorFlow, a step with no kind is an empty one.
    if (list.kind == FeatureKind::kUnset && !stacks_ && !tensors_) list.kind = kind_;
    const Fit fit = MeasureList(list);
    if (fit == Fit::kNo) return Refuse(At(Cat("step ", step), refusal_));
    if (fit != Fit::kYes) return fit;
  }
  return Fit::kYes;
}

[[gnu::always_inline]] inline ColumnDecoder::Fit ColumnDecoder::MeasureList(const List& list) {
  size_t count = 0;
  uint64_t string_bytes = 0;
  std::string_view string;
  if (list.kind == FeatureKind::kBytes) {
    for (std::string_view rest = list.body; !rest.empty(); ++count) {
      if (!TakeField(rest, BytesTag(kValuesField), string)) return Fit::kNotCanonical;
      string_bytes += string.size();
    }
  } else if (list.kind == FeatureKind::kInt64) {
    const std::optional<size_t> counted = CountPacked(list.body);
    if (!counted) return Fit::kNotCanonical;
    count = *counted;
  } else {
    if (list.body.size() % sizeof(float) != 0) return Fit::kNotCanonical;
    count = list.body.size() / sizeof(float);
  }
  if (list.kind != kind_ || (tensors_ ? count != 1 : stacks_ && count != elements_)) [[unlikely]] {
    return count == 0 && AllowsZeroRows(spec_) ? MeasureEmptyTensor()
                                               : RefuseList(list.kind, count);
  }
  if (tensors_) return MeasureTensor(string);
  ++measured_.cells;
  measured_.values += count;
  measured_.string_bytes += string_bytes;
  return Fit::kYes;
}

ColumnDecoder::Fit ColumnDecoder::MeasureTensor(std::string_view proto) {
  TensorView header;
  TensorParts parts;
  const bool canonical = ScanCanonical(proto, header);
  absl::Status status = canonical ? absl::OkStatus() : ScanTensor(proto, header, parts);
  if (status.ok()) status = CheckTensorFits(spec_, header);
  if (!status.ok()) return Refuse(std::move(status));
  if (!canonical) {
    const absl::StatusOr<uint64_t> size = MeasureElements(proto, parts, header);
    if (!size.ok()) return Refuse(size.status());
    const uint64_t offsets =
        element_size_ == 0 ? std::min(header.num_elements(), kHugeSize) * 8 : 0;
    const uint64_t decoded = *size + offsets;
    status = CountFill(decoded - std::min(decoded, kMostExpansion * proto.size()));
    if (!status.ok()) return Refuse(std::move(status));
    if (element_size_ == 0) measured_.string_bytes += *size;
    state_.largest_parsed = std::max(state_.largest_parsed, decoded + offsets);
  }
  ++measured_.cells;
  measured_.values += header.num_elements();
  measured_.dims += header.shape().size();
  return Fit::kYes;
}

// Measures an empty list, of any kind, as a tensor with zero rows.
[[gnu::cold]] ColumnDecoder::Fit ColumnDecoder::MeasureEmptyTensor() {
  ++measured_.cells;
  measured_.dims += spec_.shape ? spec_.shape->size() : 1;
  return Fit::kYes;
}

absl::Status ColumnDecoder::MeasureNull(size_t row) {
  if (!spec_.optional) [[unlikely]] {
    return absl::InvalidArgumentError(
        Cat("expected ", spec_.Describe(), ", but the record lacks it; a schema can make it ",
            spec_.in_steps ? "optional" : "optional or give it a default"));
  }
  if (!std::exchange(has_nulls_, true)) std::memset(validity_, 0xFF, (rows_ + 7) / 8);
  validity_[row / 8] &= static_cast<uint8_t>(~(1U << (row % 8)));
  if (spec_.in_steps || scalar_) return absl::OkStatus();
  ++measured_.cells;
  measured_.values += elements_;
  measured_.dims += 1;
  if (elements_ <= 1) return absl::OkStatus();
  return CountFill(elements_ * (element_size_ == 0 ? sizeof(int64_t) : element_size_));
}

absl::Status ColumnDecoder::CountFill(uint64_t bytes) {
  if (bytes > state_.max_fill_bytes - state_.filled_bytes) {
    return absl::ResourceExhaustedError(Cat(
        "filling in the values that the records leave out would pass the limit of ",
        state_.max_fill_bytes,
        " bytes for a batch; if they are trusted, raise the fill limit or use smaller batches"));
  }
  state_.filled_bytes += bytes;
  return absl::OkStatus();
}

ColumnDecoder::Fit ColumnDecoder::Refuse(absl::Status why) {
  refusal_ = std::move(why);
  return Fit::kNo;
}

[[gnu::cold]] ColumnDecoder::Fit ColumnDecoder::RefuseList(FeatureKind kind, size_t count) {
  const std::string expected = tensors_  ? Cat("one serialized ", spec_.Describe())
                               : stacks_ ? DescribeList(kind_, elements_)
                                         : Cat(FeatureKindName(kind_), " values");
  return Refuse(Mismatch(expected, DescribeList(kind, count)));
}

}  // namespace tenwire::internal
