#include "example/batch/record_decoder.h"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "example/batch/memory.h"
#include "example/record_checks.h"
#include "example/spec_suggestion.h"
#include "tenwire/example_builder.h"
#include "wire/map_entry.h"

namespace tenwire {
namespace internal {
namespace {

// A decoder's own pool: enough for one batch in use and one being decoded.
constexpr size_t kIdleBlocks = 6;
constexpr uint64_t kPoolBytes = uint64_t{1} << 30;

// About this many cells, and their records, fit the first levels of the cache.
constexpr size_t kCellsAtOnce = 2048;

constexpr std::string_view kInferredNote = "the schema was inferred from a sample of the records";

std::string NameIndex(size_t index) { return Cat("record ", index); }

// The Feature message of a default.
std::string EncodeDefault(const FeatureSpec& spec) {
  const TensorView& value = *spec.default_value;
  ExampleBuilder example;
  if (spec.form == FeatureSpec::Form::kTensor) {
    example.AddTensor("", value);
  } else {
    example.AddValue("", *value.Reshaped({static_cast<int64_t>(value.num_elements())}));
  }
  const std::string encoded = SerializeToString(example).value_or("");
  std::string_view rest = encoded;
  std::string_view field;
  for (const uint32_t number : {kFeaturesField, kEntryField}) {
    TakeField(rest, BytesTag(number), field);
    rest = field;
  }
  for (const uint32_t number : {kKeyField, kValueField}) TakeField(rest, BytesTag(number), field);
  return std::string(field);
}

}  // namespace

RecordDecoder::RecordDecoder(const Schema& schema, const DecodeOptions& options,
                             std::shared_ptr<BlockPool> pool)
    : schema_(schema),
      pool_(std::move(pool)),
      owns_pool_(pool_ == nullptr),
      whole_records_(schema.record_type() == RecordType::kTensor ||
                     schema.record_type() == RecordType::kOther),
      complete_(schema.complete()),
      check_record_type_(options.check_record_type),
      spec_syntax_(options.spec_syntax),
      stride_(
          std::clamp<size_t>(std::bit_floor(kCellsAtOnce / (schema.features().size() + 1)), 8, 64)),
      targets_(schema.features().size()) {
  if (owns_pool_) pool_ = std::make_shared<BlockPool>(kIdleBlocks, kPoolBytes);
  state_.max_fill_bytes = std::min(options.max_fill_bytes, kHugeSize);
  columns_.reserve(targets_.size());
  for (const FeatureSpec& spec : schema_.features()) {
    has_list_specs_ = has_list_specs_ || spec.in_steps;
    (spec.in_steps ? lists_ : features_).Add(spec.key, static_cast<uint32_t>(columns_.size()));
    columns_.emplace_back(
        spec, spec.default_value ? defaults_.Keep(EncodeDefault(spec)) : std::string_view(),
        whole_records_, state_);
  }
  features_.Finish();
  lists_.Finish();
}

RecordDecoder::~RecordDecoder() {
  if (owns_pool_) pool_->SetLimit(0);  // Batches keep the pool alive.
}

absl::StatusOr<Batch> RecordDecoder::Decode(absl::Span<const std::string_view> records,
                                            Namer name) {
  return Decode(records, name, [](uint64_t /*bytes*/) { return absl::OkStatus(); });
}

absl::StatusOr<Batch> RecordDecoder::Decode(absl::Span<const std::string_view> records, Namer name,
                                            Gate gate) {
  state_.rewriter.Clear();
  absl::StatusOr<Batch> batch;
  try {
    batch = DecodeOrThrow(records, name, gate);
  } catch (const std::bad_alloc&) {
    batch = absl::ResourceExhaustedError("out of memory for a batch");
  }
  if (!state_.borrows_strings) state_.rewriter.Clear();
  state_.filled_bytes = 0;
  state_.largest_parsed = 0;
  return batch;
}

template <typename Divide>
absl::StatusOr<Block> RecordDecoder::Allocate(Gate gate, Divide divide) {
  Carver measure;
  divide(measure);
  TENWIRE_RETURN_IF_ERROR(gate(BlockPool::Footprint(measure.size())));
  TENWIRE_ASSIGN_OR_RETURN(Block block, pool_->Take(measure.size()));
  Carver memory(block.data());
  divide(memory);
  return block;
}

absl::StatusOr<Batch> RecordDecoder::DecodeOrThrow(absl::Span<const std::string_view> records,
                                                   Namer name, Gate gate) {
  const size_t rows = records.size();
  const auto take_cells = [&](Carver& memory) {
    for (size_t i = 0; i < columns_.size(); ++i) {
      const bool reused = columns_[i].is_scalar();
      const size_t count = reused ? std::min(rows, stride_) : rows;
      targets_[i] = {memory.Take<std::string_view>(count), reused ? stride_ - 1 : SIZE_MAX};
      if (targets_[i].cells != nullptr)
        std::uninitialized_value_construct_n(targets_[i].cells, count);
    }
  };
  const auto start = [&](Carver& memory) {
    for (ColumnDecoder& column : columns_) column.Start(rows, memory);
  };
  const auto place = [&](Carver& memory) {
    for (ColumnDecoder& column : columns_) column.Place(memory);
  };

  Batch batch;
  batch.rows_ = rows;
  batch.memory_ = std::make_unique<Batch::Memory>();
  batch.memory_->schema = schema_;
  TENWIRE_ASSIGN_OR_RETURN(const Block cells, Allocate(gate, take_cells));
  TENWIRE_ASSIGN_OR_RETURN(batch.memory_->scalars, Allocate(gate, start));
  for (size_t first = 0; first < rows; first += stride_) {
    TENWIRE_RETURN_IF_ERROR(ScanRows(records.subspan(first, stride_), first, name));
  }
  TENWIRE_RETURN_IF_ERROR(gate(state_.rewriter.kept_bytes() + state_.largest_parsed));
  TENWIRE_ASSIGN_OR_RETURN(batch.memory_->lists, Allocate(gate, place));
  batch.columns_.reserve(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    TENWIRE_RETURN_IF_ERROR(
        columns_[i].Finish({targets_[i].cells, rows}, batch.columns_.emplace_back()));
  }
  return batch;
}

// After an error the other columns go on with the rows before it, so the earliest one is reported.
absl::Status RecordDecoder::ScanRows(absl::Span<const std::string_view> records, size_t first,
                                     Namer name) {
  absl::Status error;
  size_t end = first;
  for (const std::string_view record : records) {
    error = Locate(record, end);
    if (!error.ok()) break;
    ++end;
  }
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Target& target = targets_[i];
    const absl::Status status =
        columns_[i].Scan({target.cells + (first & target.mask), end - first}, first, end);
    if (status.ok()) continue;
    const FeatureSpec& spec = columns_[i].spec();
    const std::string_view record = records[end - first];
    error = whole_records_ ? status : AtFeature(spec.key, status, spec.in_steps);
    if (const RecordType type =
            whole_records_ && !record.empty() ? DetectRecordType(record) : RecordType::kOther;
        type <= RecordType::kSequenceExample) {
      error = absl::InvalidArgumentError(Cat("the record type is ", RecordTypeName(type),
                                             ", but the schema's is ",
                                             RecordTypeName(schema_.record_type())));
    }
    error = AddSuggestion(error, spec.key, spec.in_steps, record);
  }
  return error.ok() ? error : At(name(end), error);
}

absl::Status RecordDecoder::Locate(std::string_view record, size_t row) {
  if (whole_records_) {
    targets_[0].cells[row] = record;
    return absl::OkStatus();
  }
  Fault fault;
  entry_flags_ = {};
  const bool reads_lists = complete_ || schema_.record_type() == RecordType::kSequenceExample;
  for (FieldReader example(record, fault); example.Next();) {
    if (example.tag() == BytesTag(kFeaturesField)) {
      LocateEntries(example.bytes(), false, row, fault);
    } else if (example.tag() == BytesTag(kListsField) && reads_lists) {
      LocateEntries(example.bytes(), true, row, fault);
    } else if (example.tag() == BytesTag(kListsField)) {
      entry_flags_.may_misplace = true;
    }
  }
  if ((!entry_flags_.has_entry || entry_flags_.may_misplace) && check_record_type_) [[unlikely]] {
    refusal_.Update(CheckRecordType(record, row));
  }
  if (!unknown_.empty()) refusal_.Update(RefuseUnknown(record));
  if (fault.found()) refusal_ = fault.ToStatus(RecordTypeName(schema_.record_type()), record);
  return std::exchange(refusal_, absl::OkStatus());
}

absl::Status RecordDecoder::CheckRecordType(std::string_view record, size_t row) const {
  if (!entry_flags_.has_entry) {
    const absl::Status status = CheckIsExample(record);
    if (!status.ok()) return schema_.inferred() ? Adding(status, kInferredNote) : status;
  }
  const auto is_missing = [row](const Target& target) {
    return target.cells[row & target.mask].empty();
  };
  if (!entry_flags_.may_misplace || std::ranges::none_of(targets_, is_missing)) {
    return absl::OkStatus();
  }
  const absl::Status status = CheckFeaturePlacement(schema_, record);
  return !status.ok() && schema_.inferred() ? Adding(status, kInferredNote) : status;
}

absl::Status RecordDecoder::AddSuggestion(const absl::Status& error, std::string_view key,
                                          bool in_steps, std::string_view record) const {
  if (!schema_.inferred() || !absl::IsInvalidArgument(error)) return error;
  return Adding(Adding(error, kInferredNote),
                SuggestSpec(schema_, key, in_steps, record, spec_syntax_));
}

void RecordDecoder::LocateEntries(std::string_view map, bool lists, size_t row, Fault& fault) {
  const KeyTable& keys = lists ? lists_ : features_;
  const Target* targets = targets_.data();
  const char* end = map.end();
  bool has_entry = false;
  bool has_skipped_entry = false;
  for (const char* at = map.data(); at != end;) {
    std::string_view key;
    std::string_view value;
    if (!TakeShortEntry(at, end, kEntryField, key, value)) [[unlikely]] {
      at = LocateAnyEntry({at, end}, lists, row, fault);
      continue;
    }
    has_entry = true;
    if (const uint32_t column = keys.Find(key, end); column != KeyTable::kAbsent) {
      targets[column].cells[row & targets[column].mask] = value;
      continue;
    }
    has_skipped_entry = true;
    if (complete_) [[unlikely]]
      NoteUnknown(key, value, lists);
  }
  entry_flags_.has_entry |= has_entry;
  entry_flags_.may_misplace |= has_skipped_entry && (lists || has_list_specs_);
}

// Takes the first field of `rest`, and returns its end.
const char* RecordDecoder::LocateAnyEntry(std::string_view rest, bool lists, size_t row,
                                          Fault& fault) {
  FieldReader map(rest, fault, 1);
  if (!map.Next()) return rest.end();
  if (map.tag() != BytesTag(kEntryField)) return map.bytes().end();
  std::string_view key = "";  // NOLINT(readability-redundant-string-init): not null.
  parts_.clear();
  for (FieldReader entry = map.Nested(); entry.Next();) {
    if (entry.tag() == BytesTag(kKeyField)) key = entry.bytes();
    if (entry.tag() == BytesTag(kValueField)) parts_.push_back(entry.bytes());
  }
  const uint32_t column = (lists ? lists_ : features_).Find(key, key.end());
  entry_flags_.has_entry |= !parts_.empty();
  entry_flags_.may_misplace |= column == KeyTable::kAbsent && (lists || has_list_specs_);
  if (column == KeyTable::kAbsent && !complete_) return map.bytes().end();
  const absl::StatusOr<std::string_view> value =
      parts_.size() == 1 ? parts_[0] : state_.rewriter.Rewrite(parts_, lists);
  if (!value.ok()) {
    refusal_.Update(AtFeature(key, value.status(), lists));
  } else if (column == KeyTable::kAbsent) {
    NoteUnknown(key, *value, lists);
  } else {
    targets_[column].cells[row & targets_[column].mask] = *value;
  }
  return map.bytes().end();
}

void RecordDecoder::NoteUnknown(std::string_view key, std::string_view value, bool lists) {
  // A feature with no kind is missing, and so is a list of such steps, so nothing is lost.
  std::string_view step;
  while (lists && step.empty() && TakeField(value, BytesTag(kStepField), step)) {
  }
  if (value.empty() && step.empty()) {
    unknown_.erase({lists, key});  // The last entry of a key is the one that counts.
  } else {
    unknown_.emplace(lists, key);
  }
}

absl::Status RecordDecoder::RefuseUnknown(std::string_view record) {
  const auto [lists, key] = *std::exchange(unknown_, {}).begin();
  const absl::Status error =
      absl::InvalidArgumentError("the schema lacks it; add it, or select the features to read");
  return AddSuggestion(AtFeature(key, error, lists), key, lists, record);
}

}  // namespace internal

BatchDecoder::BatchDecoder(const Schema& schema, const DecodeOptions& options)
    : decoder_(std::make_unique<internal::RecordDecoder>(schema, options)) {}
BatchDecoder::BatchDecoder(BatchDecoder&& other) noexcept = default;
BatchDecoder& BatchDecoder::operator=(BatchDecoder&& other) noexcept = default;
BatchDecoder::~BatchDecoder() = default;

absl::StatusOr<Batch> BatchDecoder::Decode(absl::Span<const std::string_view> records) {
  decoder_->set_borrows_strings(false);
  return decoder_->Decode(records, internal::NameIndex);
}

absl::StatusOr<Batch> BatchDecoder::View(absl::Span<const std::string_view> records) {
  decoder_->set_borrows_strings(true);
  return decoder_->Decode(records, internal::NameIndex);
}

}  // namespace tenwire
