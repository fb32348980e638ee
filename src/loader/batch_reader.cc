#include "tenwire/batch_reader.h"

#include <algorithm>
#include <new>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "base/memory.h"
#include "example/batch/record_decoder.h"
#include "example/record_checks.h"
#include "record/damage.h"
#include "tenwire/sample.h"

namespace tenwire {

class BatchReader::Impl {
 public:
  Impl(const Schema& schema, const DecodeOptions& options)
      : decoder_(schema, options), schema_(schema) {
    if (options.check_schema_match && options.check_record_type) matcher_.emplace(schema);
  }

  absl::StatusOr<std::optional<Batch>> Next(RecordReader& reader, size_t rows, uint64_t bytes) {
    if (rows == 0) return absl::InvalidArgumentError("a batch needs room for one record");
    records_.clear();
    numbers_.clear();
    files_.clear();
    used_ = 0;
    bool at_end = false;
    for (bool full = false; !full;) {
      const absl::StatusOr<std::optional<std::string_view>> record = reader.Next();
      if (!record.ok() && records_.empty()) return record.status();  // Otherwise it will repeat.
      at_end = record.ok() && !*record;
      if (!record.value_or(std::nullopt)) break;
      full = records_.size() + 1 == rows || used_ + (*record)->size() >= bytes;
      TENWIRE_RETURN_IF_ERROR(Add(**record, full, reader));
    }
    if (matcher_) TENWIRE_RETURN_IF_ERROR(CheckMatch(reader, at_end));
    if (records_.empty()) return std::nullopt;
    return decoder_.Decode(records_, [&](size_t row) {
      const auto file = std::ranges::upper_bound(files_, row, {}, &File::first_row) - 1;
      return internal::NameRecord(file->name, numbers_[row]);
    });
  }

 private:
  struct File {
    size_t first_row;
    std::string name;
  };

  // Looks for a feature of the schema in `records_`. If there is none, files are sampled now. A
  // stream cannot be read ahead, so its sample is the batches up to the sample's size or its end.
  absl::Status CheckMatch(const RecordReader& reader, bool at_end) {
    for (const std::string_view record : records_) {
      // The decoder reports the errors of Add, with the record's location.
      if (matcher_->done() || !matcher_->Add(record).ok()) return absl::OkStatus();
      ++sampled_records_;
      sampled_bytes_ += record.size();
    }
    if (matcher_->done() || sampled_records_ == 0) return absl::OkStatus();
    absl::Status status;
    if (const auto paths = reader.ListPaths();
        !paths.empty() && std::ranges::all_of(paths, IsRegularFile)) {
      // A log may still get records that match.
      if (!reader.options().follow) status = CheckSchemaMatches(paths, schema_, reader.options());
    } else if (sampled_records_ == reader.records() && reader.options().start.offset == 0) {
      const SampleOptions sample;
      const bool is_sample_complete = (at_end && !reader.options().follow) ||
                                      sampled_records_ >= sample.records ||
                                      sampled_bytes_ >= sample.bytes;
      if (!is_sample_complete) return absl::OkStatus();
      status = matcher_->Finish();
      if (!status.ok()) status = internal::At(reader.name(), status);
    }
    if (status.ok()) matcher_.reset();
    return status;
  }

  static bool IsRegularFile(const std::filesystem::path& path) {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error);
  }

  // The last record of a batch is decoded where the reader has it.
  absl::Status Add(std::string_view record, bool last, const RecordReader& reader) {
    if (files_.empty() || reader.records_in_file() == 1) {
      files_.push_back({records_.size(), reader.name()});
    }
    numbers_.push_back(reader.records_in_file() - 1);
    if (!last) {
      if (record.size() > copies_.size() - used_) TENWIRE_RETURN_IF_ERROR(Grow(record.size()));
      internal::Copy(copies_.data() + used_, record.data(), record.size());
      record = {copies_.data() + used_, record.size()};
      used_ += record.size();
    }
    records_.push_back(record);
    return absl::OkStatus();
  }

  absl::Status Grow(size_t more) {
    TENWIRE_ASSIGN_OR_RETURN(Buffer larger, Buffer::Allocate((2 * used_) + more));
    internal::Copy(larger.data(), copies_.data(), used_);
    for (std::string_view& record : records_) {
      record = {larger.data() + (record.data() - copies_.data()), record.size()};
    }
    copies_ = std::move(larger);
    return absl::OkStatus();
  }

  internal::RecordDecoder decoder_;
  Schema schema_;
  std::optional<internal::SchemaMatcher> matcher_;  // Unset if there is nothing left to check.
  uint64_t sampled_records_ = 0;
  uint64_t sampled_bytes_ = 0;
  Buffer copies_;
  size_t used_ = 0;
  std::vector<std::string_view> records_;
  std::vector<uint64_t> numbers_;
  std::vector<File> files_;
};

BatchReader::BatchReader(const Schema& schema, const DecodeOptions& options)
    : impl_(std::make_unique<Impl>(schema, options)) {}
BatchReader::BatchReader(BatchReader&& other) noexcept = default;
BatchReader& BatchReader::operator=(BatchReader&& other) noexcept = default;
BatchReader::~BatchReader() = default;

absl::StatusOr<std::optional<Batch>> BatchReader::Next(RecordReader& reader, size_t rows,
                                                       uint64_t bytes) {
  return impl_->Next(reader, rows, bytes);
}

}  // namespace tenwire
