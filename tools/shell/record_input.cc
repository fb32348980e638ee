#include "shell/record_input.h"

#include <filesystem>
#include <system_error>
#include <utility>

#include "shell/text.h"
#include "tenwire/record_files.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {

absl::StatusOr<std::vector<Input>> ListRecordFiles(const Arguments& arguments) {
  std::vector<Input> inputs;
  std::vector<std::filesystem::path> found;
  for (const std::string& name : arguments.inputs) {
    // The shell has usually expanded a pattern already, so the list is treated as one would be.
    if (std::error_code absent; arguments.inputs.size() > 1 && name.ends_with(".idx") &&
                                std::filesystem::exists(name, absent))
      continue;
    TENWIRE_ASSIGN_OR_RETURN(std::vector<std::string> paths, ExpandPattern(name));
    for (std::string& path : paths) inputs.emplace_back(std::move(path));
    if (std::error_code absent;
        name != "-" && std::filesystem::exists(inputs.back().path(), absent))
      found.emplace_back(name);
  }
  if (inputs.empty()) return Bad("the inputs are all indexes, not record files");
  if (found.empty()) return inputs;
  // All of them exist, so what is not found now is a shard.
  const absl::Status sets = FindRecordFiles(found, arguments.allow_missing_shards).status();
  if (absl::IsNotFound(sets))
    return absl::NotFoundError(Join(sets.message(), " with --allow-missing-shards"));
  TENWIRE_RETURN_IF_ERROR(sets);
  return inputs;
}

uint64_t TotalSize(const std::vector<Input>& inputs) {
  uint64_t total = 0;
  for (const Input& input : inputs) total += input.size();
  return total;
}

absl::StatusOr<RecordReader> OpenRecords(Input& input, const ReadOptions& options) {
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<Source> source, input.Read());
  return RecordReader::Open(std::move(source), input.name(), options);
}

absl::Status SkipRecords(RecordReader& reader, uint64_t& count) {
  for (; count > 0; --count) {
    TENWIRE_ASSIGN_OR_RETURN(const bool skipped, reader.Skip());
    if (!skipped) break;
  }
  return absl::OkStatus();
}

std::string LastRecordOf(const RecordReader& reader) {
  return Join(reader.name(), ": record ", reader.records_in_file() - 1);
}

absl::Status ForEachRecord(std::vector<Input>& inputs, uint64_t skip, uint64_t limit,
                           const ReadOptions& options, RecordConsumer consume) {
  for (Input& input : inputs) {
    TENWIRE_ASSIGN_OR_RETURN(RecordReader reader, OpenRecords(input, options));
    TENWIRE_RETURN_IF_ERROR(SkipRecords(reader, skip));
    for (; limit > 0; --limit) {
      TENWIRE_ASSIGN_OR_RETURN(const std::optional<std::string_view> record, reader.Next());
      if (!record) break;
      TENWIRE_RETURN_IF_ERROR(consume(*record, reader));
    }
    if (limit == 0) break;
  }
  return absl::OkStatus();
}

}  // namespace tenwire::tool
