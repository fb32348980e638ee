// The record files that arguments name.

#ifndef TENWIRE_TOOLS_SHELL_RECORD_INPUT_H_
#define TENWIRE_TOOLS_SHELL_RECORD_INPUT_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "shell/arguments.h"
#include "shell/input.h"
#include "tenwire/record_reader.h"

namespace tenwire::tool {

// Expands patterns. A plain name that does not exist is left for its reader to report.
absl::StatusOr<std::vector<Input>> ListRecordFiles(const Arguments& arguments);

// Of those whose size is known.
uint64_t TotalSize(const std::vector<Input>& inputs);

absl::StatusOr<RecordReader> OpenRecords(Input& input, const ReadOptions& options = {});

// Skips up to `count` records, and takes them off it.
absl::Status SkipRecords(RecordReader& reader, uint64_t& count);

// Such as "train.tfrecord: record 7", for the record that `reader` gave last.
std::string LastRecordOf(const RecordReader& reader);

// Passes on the records of all inputs, without the first `skip` and up to `limit` of them.
using RecordConsumer = absl::FunctionRef<absl::Status(std::string_view, const RecordReader&)>;
absl::Status ForEachRecord(std::vector<Input>& inputs, uint64_t skip, uint64_t limit,
                           const ReadOptions& options, RecordConsumer consume);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_SHELL_RECORD_INPUT_H_
