#include "tenwire/sample.h"

#include <optional>
#include <system_error>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/text.h"
#include "example/record_checks.h"
#include "io/paths.h"
#include "record/damage.h"
#include "tenwire/record_files.h"

namespace tenwire {
namespace {

// Calls `visit` with each record of one file's share of a sample, while it returns true.
absl::Status VisitSample(RecordReader& reader, size_t files, const SampleOptions& options,
                         absl::FunctionRef<absl::StatusOr<bool>(std::string_view)> visit) {
  files = std::max<size_t>(files, 1);
  uint64_t records = 0;
  uint64_t bytes = 0;
  do {
    TENWIRE_ASSIGN_OR_RETURN(const std::optional<std::string_view> record, reader.Next());
    if (!record) break;
    TENWIRE_ASSIGN_OR_RETURN(const bool needs_more, visit(*record));
    if (!needs_more) break;
    bytes += record->size();
  } while (++records < options.records / files && bytes < options.bytes / files);
  return absl::OkStatus();
}

}  // namespace

absl::Status AddToSample(RecordReader& reader, size_t files, const SampleOptions& options,
                         Summarizer& sample) {
  return VisitSample(reader, files, options, [&](std::string_view record) -> absl::StatusOr<bool> {
    TENWIRE_RETURN_IF_ERROR(sample.Add(record, reader.name(), reader.records_in_file() - 1));
    return true;
  });
}

absl::StatusOr<Summary> SummarizeFiles(absl::Span<const std::filesystem::path> paths,
                                       const SampleOptions& options, const ReadOptions& reading) {
  TENWIRE_ASSIGN_OR_RETURN(const std::vector<std::filesystem::path> files,
                           FindRecordFiles(paths, reading.allow_missing_shards));
  Summarizer sample;
  for (const std::filesystem::path& file : files) {
    TENWIRE_ASSIGN_OR_RETURN(RecordReader reader, RecordReader::Open(file, reading));
    TENWIRE_RETURN_IF_ERROR(AddToSample(reader, files.size(), options, sample));
  }
  return sample.Finish();
}

absl::StatusOr<Schema> InferSchema(absl::Span<const std::filesystem::path> paths,
                                   const SampleOptions& options, const ReadOptions& reading) {
  TENWIRE_ASSIGN_OR_RETURN(const Summary summary, SummarizeFiles(paths, options, reading));
  return summary.ToSchema();
}

absl::Status CheckSchemaMatches(absl::Span<const std::filesystem::path> paths, const Schema& schema,
                                const ReadOptions& reading) {
  internal::SchemaMatcher matcher(schema);
  if (matcher.done()) return absl::OkStatus();
  const absl::StatusOr<std::vector<std::filesystem::path>> files = FindRecordFiles(paths, true);
  if (!files.ok() || files->empty()) return absl::OkStatus();
  ReadOptions options = {.max_record_bytes = reading.max_record_bytes,
                         .allow_missing_shards = true};
  if (reading.salvage) options.salvage = [](const SkippedRange&) { return absl::OkStatus(); };
  for (const std::filesystem::path& file : *files) {
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
      return absl::OkStatus();
    }
    absl::StatusOr<RecordReader> reader = RecordReader::Open(file, options);
    if (!reader.ok()) return absl::OkStatus();
    absl::Status mismatch;
    const absl::Status read_status =
        VisitSample(*reader, files->size(), {}, [&](std::string_view record) {
          mismatch = matcher.Add(record);
          return mismatch.ok() && !matcher.done();
        });
    if (!mismatch.ok()) {
      return internal::At(internal::NameRecord(reader->name(), reader->records_in_file() - 1),
                          mismatch);
    }
    if (!read_status.ok() || matcher.done()) return absl::OkStatus();
  }
  absl::Status status = matcher.Finish();
  if (status.ok()) return status;
  return internal::At(internal::Cat(internal::NameOf(files->front()),
                                    files->size() > 1 ? " and the other files" : ""),
                      status);
}

}  // namespace tenwire
