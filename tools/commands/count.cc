#include <cstdint>
#include <iostream>

#include "commands/commands.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/random_access_reader.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

absl::StatusOr<uint64_t> CountFile(Input& input) {
  if (input.size() != 0) {
    // From its headers alone, unless it is compressed.
    TENWIRE_ASSIGN_OR_RETURN(const std::string_view start, input.Peek());
    if (DetectCompression(start) == Compression::kNone) {
      absl::StatusOr<uint64_t> records = CountRecords(input.path());
      Progress::Advance(input.size() - start.size());
      return records;
    }
  }
  TENWIRE_ASSIGN_OR_RETURN(RecordReader reader, OpenRecords(input));
  return reader.SkipToEnd();
}

}  // namespace

absl::Status Count(const Arguments& arguments) {
  TENWIRE_ASSIGN_OR_RETURN(std::vector<Input> inputs, ListRecordFiles(arguments));
  const Progress progress("counting", TotalSize(inputs));
  const bool several = inputs.size() > 1;
  uint64_t total = 0;
  for (Input& input : inputs) {
    TENWIRE_ASSIGN_OR_RETURN(const uint64_t records, CountFile(input));
    Progress::Hide();
    if (several) std::cout << records << "\t" << Printable(input.path()) << "\n";
    total += records;
  }
  std::cout << total << (several ? "\ttotal\n" : "\n");
  return absl::OkStatus();
}

}  // namespace tenwire::tool
