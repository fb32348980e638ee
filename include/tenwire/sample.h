// Inferring the schema of record files.

#ifndef TENWIRE_SAMPLE_H_
#define TENWIRE_SAMPLE_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/record_reader.h"
#include "tenwire/schema.h"
#include "tenwire/summary.h"

namespace tenwire {

// A sample is the start of every file. Each gives its share of these, and at least one record.
struct SampleOptions {
  // A count that the user names holds whatever the size of the records.
  static SampleOptions OfRecords(uint64_t records) { return {records, UINT64_MAX}; }

  uint64_t records = 10'000;
  uint64_t bytes = uint64_t{256} << 20;
};

// Adds the share of one of `files` files to a sample.
absl::Status AddToSample(RecordReader& reader, size_t files, const SampleOptions& options,
                         Summarizer& sample);

// `paths` may be patterns; see FindRecordFiles.
absl::StatusOr<Summary> SummarizeFiles(absl::Span<const std::filesystem::path> paths,
                                       const SampleOptions& options = {},
                                       const ReadOptions& reading = {});

// The complete schema of that summary. Decoding with it fails for a record that the sample did not
// foresee, rather than leave anything out.
absl::StatusOr<Schema> InferSchema(absl::Span<const std::filesystem::path> paths,
                                   const SampleOptions& options = {},
                                   const ReadOptions& reading = {});

// Returns a kInvalidArgument error if the sampled records have features, but none that `schema`
// names; if they are another message type; or if a key is a feature list in a record and a feature
// in `schema`, or the reverse. Stops at the first record that has a feature of `schema`.
//
// Reads nothing for a schema that was inferred, has no features or describes whole records. Returns
// OK on a read error or a pipe, and does not call `reading.salvage`: the reader reports those.
absl::Status CheckSchemaMatches(absl::Span<const std::filesystem::path> paths, const Schema& schema,
                                const ReadOptions& reading = {});

}  // namespace tenwire

#endif  // TENWIRE_SAMPLE_H_
