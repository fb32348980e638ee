#include "tenwire/batch_encoder.h"

#include <algorithm>
#include <forward_list>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "base/cpu.h"
#include "example/batch/column_encoder.h"
#include "example/batch/key_types.h"

namespace tenwire {
namespace {

using internal::AtFeature;
using internal::Cat;
using internal::ColumnEncoder;
using internal::FieldSize;
using internal::Output;
using internal::StoredType;

// The values of a block of rows stay in the cache between measuring and writing.
constexpr uint64_t kBlockBytes = uint64_t{512} << 10;
constexpr size_t kMostBlockRows = 4096;

absl::Status AtColumn(const Column& column, const absl::Status& status) {
  return AtFeature(column.key, status, !column.step_offsets.empty());
}

}  // namespace

// Is itself the record of the current row.
class BatchEncoder::Impl final : public Encodable {
 public:
  internal::KeyTypes& types() { return types_; }

  absl::Status Encode(absl::Span<const Column> columns, Consumer consume) {
    TENWIRE_RETURN_IF_ERROR(Start(columns));
    const size_t rows = columns[0].rows();
    uint64_t weight = 1;
    for (const ColumnEncoder& column : columns_) weight += column.Weight();
    const size_t step =
        std::clamp<size_t>(kBlockBytes / ((weight / (rows + 1)) + 1), 1, kMostBlockRows);
    const bool small = weight < kMaxMessageBytes / 2 / ColumnEncoder::kMostGrowth ||
                       std::ranges::all_of(columns_, &ColumnEncoder::is_short);
    if (rows > step && !(small && std::ranges::all_of(columns_, &ColumnEncoder::is_harmless))) {
      for (size_t first = 0; first < rows; first += step) {
        TENWIRE_RETURN_IF_ERROR(Prepare(first, std::min(step, rows - first), true));
      }
    }
    for (size_t first = 0; first < rows; first += step) {
      const size_t count = std::min(step, rows - first);
      TENWIRE_RETURN_IF_ERROR(Prepare(first, count, false));
      if (first == 0) RememberTypes();
      for (row_ = 0; row_ < count; ++row_) TENWIRE_RETURN_IF_ERROR(consume(*this));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<uint64_t> EncodedSize() const override { return SizeOf(row_); }

 private:
  using Key = internal::KeyTypes::Key;

  absl::Status Start(absl::Span<const Column> columns) {
    if (columns.empty()) return absl::InvalidArgumentError("a batch needs a column");
    TENWIRE_RETURN_IF_ERROR(types_.CheckRecordType());
    TENWIRE_RETURN_IF_ERROR(Order(columns));
    columns_.resize(columns.size());
    keys_.resize(columns.size());
    reshaped_columns_.clear();
    size_t short_bytes = ColumnEncoder::kOvershoot;
    size_t named = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      keys_[i] = &types_.Find(order_[i]->key, !order_[i]->step_offsets.empty());
      const Column* reshaped = FitEmptyLists(*order_[i], *keys_[i]);
      const Column& column = reshaped != nullptr ? *reshaped : *order_[i];
      const absl::StatusOr<StoredType> type = Check(column, *keys_[i], columns[0]);
      if (!type.ok()) return AtColumn(column, type.status());
      columns_[i].Start(column, *type);
      if (columns_[i].is_short()) short_bytes += columns_[i].longest_short();
      if (keys_[i]->spec != nullptr) ++named;
    }
    scratch_.resize(short_bytes);
    first_list_ = static_cast<size_t>(std::ranges::count_if(
        columns, [](const Column& column) { return column.step_offsets.empty(); }));
    has_lists_ = types_.sequences() || first_list_ != columns.size();
    if (named == types_.schema().features().size()) return absl::OkStatus();
    const auto present = [&](const FeatureSpec& spec) {
      return std::ranges::find(columns, spec.key, &Column::key) != columns.end();
    };
    return types_.CheckNoneIsMissing(present, "no column");
  }

  // If every cell of `column` has the shape [0], and `key` holds tensors of a higher rank, returns
  // a copy whose cells have that rank. Otherwise returns null.
  const Column* FitEmptyLists(const Column& column, const Key& key) {
    const Shape shape = column.values.shape();
    if (column.values.num_elements() != 0 || !column.shape_offsets.empty() ||
        shape.size() != (column.offsets.empty() ? 2 : 1) || shape.back() != 0) {
      return nullptr;
    }
    auto empty_shape = key.GetRequiredEmptyShape(column.values.dtype(), column.storage);
    if (!empty_shape) return nullptr;
    if (column.offsets.empty()) empty_shape->insert(empty_shape->begin(), shape[0]);
    const absl::StatusOr<TensorView> values = column.values.Reshaped(*empty_shape);
    if (!values.ok()) return nullptr;
    Column& reshaped = reshaped_columns_.emplace_front(column);
    reshaped.values = *values;
    return &reshaped;
  }

  // Puts the features before the lists, each in the order of their keys.
  absl::Status Order(absl::Span<const Column> columns) {
    order_.clear();
    for (const Column& column : columns) order_.push_back(&column);
    const auto place = [](const Column* column) {
      return std::pair(!column->step_offsets.empty(), column->key);
    };
    std::ranges::sort(order_, {}, place);
    const auto twice = std::ranges::adjacent_find(order_, {}, place);
    if (twice == order_.end()) return absl::OkStatus();
    return AtColumn(**twice, absl::InvalidArgumentError("two columns have this key"));
  }

  absl::StatusOr<StoredType> Check(const Column& column, const Key& key,
                                   const Column& first) const {
    TENWIRE_RETURN_IF_ERROR(types_.CheckAllowed(key));
    TENWIRE_ASSIGN_OR_RETURN(const StoredType type, internal::CheckColumn(column, key.spec));
    if (column.rows() != first.rows() && !first.values.shape().empty()) {
      return internal::Mismatch(Cat(first.rows(), " rows like ", internal::Quote(first.key)),
                                Cat(column.rows()));
    }
    if (key.type && key.type->dtype == type.dtype && HasOnlyNulls(column)) return *key.type;
    TENWIRE_RETURN_IF_ERROR(key.CheckSame(type));
    return type;
  }

  // Such a column has no cell whose rank would tell a list from a tensor.
  static bool HasOnlyNulls(const Column& column) {
    for (size_t row = 0; row < column.rows(); ++row) {
      if (!column.IsNull(row)) return false;
    }
    return true;
  }

  void RememberTypes() {
    if (has_lists_) types_.NoteSequence();
    for (size_t i = 0; i < keys_.size(); ++i) {
      const Column& column = columns_[i].column();
      if (keys_[i]->type || HasOnlyNulls(column)) continue;
      if (!columns_[i].type().tensors && column.values.num_elements() == 0) {
        keys_[i]->empty_list_type = columns_[i].type();
        continue;
      }
      keys_[i]->type = columns_[i].type();
      if (keys_[i]->type->tensors) keys_[i]->first_shape = GetFirstShape(column);
    }
  }

  // Returns the shape of the first cell that is not null; empty if there is none.
  static std::vector<int64_t> GetFirstShape(const Column& column) {
    size_t index = 0;
    while (column.step_offsets.empty() && column.IsNull(index)) ++index;
    const absl::StatusOr<TensorView> cell = column.Cell(index);
    if (!cell.ok()) return {};
    return {cell->shape().begin(), cell->shape().end()};
  }

  // Loads and measures a block of rows. If that fails, goes row by row to name the one at fault.
  absl::Status Prepare(size_t first, size_t count, bool to_measure) {
    absl::Status status = TryToPrepare(first, count, to_measure);
    if (!absl::IsOutOfRange(status)) return status;
    for (size_t row = first; row < first + count; ++row) {
      const absl::Status alone = TryToPrepare(row, 1, true);
      if (!alone.ok()) return internal::At(Cat("row ", row), alone);
    }
    return status;
  }

  absl::Status TryToPrepare(size_t first, size_t count, bool to_measure) try {
    features_sizes_.assign(count, 0);
    lists_sizes_.assign(count, 0);
    for (ColumnEncoder& column : columns_) {
      absl::Status status = column.Load(first, count, to_measure);
      if (status.ok()) {
        status =
            column.Measure(absl::MakeSpan(column.type().in_steps ? lists_sizes_ : features_sizes_));
      }
      if (!status.ok()) return AtColumn(column.column(), status);
    }
    for (size_t row = 0; row < count; ++row) {
      if (SizeOf(row) > kMaxMessageBytes) return internal::TooLargeError("the Example");
    }
    return absl::OkStatus();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory for the values of a row");
  }

  bool HasFeatures(size_t row) const { return !has_lists_ || features_sizes_[row] != 0; }

  uint64_t SizeOf(size_t row) const {
    return (HasFeatures(row) ? FieldSize(features_sizes_[row]) : 0) +
           (has_lists_ ? FieldSize(lists_sizes_[row]) : 0);
  }

  void EncodeTo(Output& out) const override {
    if (HasFeatures(row_)) {
      out.Advance(
          internal::PutFieldStart(out.Reserve(), internal::kFeaturesField, features_sizes_[row_]));
    }
    const ColumnEncoder* column = columns_.data();
    const ColumnEncoder* lists = column + first_list_;
    while (column != lists) {
      if (column->is_short()) {
        column = WriteShortOnes(column, lists, out);
      } else {
        column++->Write(row_, out);
      }
    }
    if (!has_lists_) return;
    out.Advance(internal::PutFieldStart(out.Reserve(), internal::kListsField, lists_sizes_[row_]));
    for (; column != columns_.data() + columns_.size(); ++column) column->Write(row_, out);
  }

  // Short entries are written in wide strokes that pass their end, which only the scratch allows.
  const ColumnEncoder* WriteShortOnes(const ColumnEncoder* column, const ColumnEncoder* end,
                                      Output& out) const {
    char* start = scratch_.data();
    const auto [next, at] = internal::RunTuned([column, end, start, row = row_] {
      const ColumnEncoder* each = column;
      char* to = start;
      for (; each != end && each->is_short(); ++each) to = each->PutShort(to, row);
      return std::pair(each, to);
    });
    out.Append(std::string_view(start, at));
    return next;
  }

  internal::KeyTypes types_;

  // Of the current batch.
  std::vector<const Column*> order_;
  std::forward_list<Column> reshaped_columns_;
  std::vector<Key*> keys_;
  std::vector<ColumnEncoder> columns_;
  size_t first_list_ = 0;
  bool has_lists_ = false;
  std::vector<uint64_t> features_sizes_;
  std::vector<uint64_t> lists_sizes_;
  size_t row_ = 0;  // Within the block.
  mutable std::vector<char> scratch_;
};

BatchEncoder::BatchEncoder(const Schema& schema) : impl_(std::make_unique<Impl>()) {
  SetSchema(schema);
}
BatchEncoder::BatchEncoder(BatchEncoder&& other) noexcept = default;
BatchEncoder& BatchEncoder::operator=(BatchEncoder&& other) noexcept = default;
BatchEncoder::~BatchEncoder() = default;

void BatchEncoder::SetSchema(const Schema& schema) { types().SetSchema(schema); }
const Schema& BatchEncoder::schema() const { return impl_->types().schema(); }
internal::KeyTypes& BatchEncoder::types() { return impl_->types(); }

std::optional<DType> BatchEncoder::DTypeOf(std::string_view key, bool in_steps) const {
  return impl_->types().DTypeOf(key, in_steps);
}

std::optional<std::vector<int64_t>> BatchEncoder::GetEmptyShape(std::string_view key,
                                                                bool in_steps) const {
  return impl_->types().GetEmptyShape(key, in_steps);
}

absl::Status BatchEncoder::Encode(absl::Span<const Column> columns, Consumer consume) {
  return impl_->Encode(columns, consume);
}

}  // namespace tenwire
