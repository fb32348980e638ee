#include <cstdint>
#include <iostream>
#include <vector>

#include "commands/commands.h"
#include "formats/json_text.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

struct Report {
  bool ok() const { return error.ok() && faults.empty(); }

  absl::Status error;  // The first fault, or why the file could not be read.
  std::vector<SkippedRange> faults;
  uint64_t records = 0;  // The intact ones.
  Compression compression = Compression::kNone;
  bool tensorflow_may_lose_records = false;
};

absl::Status ReadAll(Input& input, bool salvage, Report& report) {
  ReadOptions options = {.max_record_bytes = UINT64_MAX};
  if (salvage) {
    options.salvage = [&](const SkippedRange& range) {
      report.faults.push_back(range);
      return absl::OkStatus();
    };
  }
  TENWIRE_ASSIGN_OR_RETURN(RecordReader reader, OpenRecords(input, options));
  absl::Status status = reader.SkipToEnd().status();
  report.records = reader.records();
  report.compression = reader.compression();
  report.tensorflow_may_lose_records = reader.tensorflow_may_lose_records();
  return status;
}

// Finding all faults needs memory for a record, so a file is first read without. A pipe has one
// chance.
Report Check(Input& input) {
  Report report;
  const bool once = input.size() == 0;
  report.error = ReadAll(input, once, report);
  if (once || !absl::IsDataLoss(report.error)) return report;
  if (const absl::Status listed = ReadAll(input, true, report); !listed.ok()) {
    report.error = Advise(report.error, Join("then ", listed.message()));
  }
  return report;
}

void PrintReport(const Input& input, const Report& report) {
  if (report.ok()) {
    std::cout << Printable(input.path()) << ": " << Paint(Stream::kOutput, Colour::kGreen, "OK")
              << ", " << Plural(report.records, "record") << "\n";
  }
  if (!report.error.ok()) Tell(report.error);
  for (const SkippedRange& range : report.faults) {
    Tell(Join(range.file, ": ", Plural(range.size, "damaged byte"), " at byte ", range.offset, ": ",
              range.cause));
  }
  if (!report.faults.empty())
    Tell(Join(input.name(), ": ", Plural(report.records, "intact record")));
  if (report.ok() && report.tensorflow_may_lose_records) {
    Tell(input.name() +
         ": TensorFlow may silently stop between this file's compressed streams; `tenwire repair` "
         "joins them");
  }
}

void PrintReportAsJson(const Input& input, const Report& report) {
  JsonText json;
  json.Open('{').Key("file").Text(input.path()).Key("ok").Bool(report.ok());
  json.Key("compression")
      .Text(CompressionName(report.compression))
      .Key("records")
      .Integer(report.records);
  json.Key("error");
  report.error.ok() ? json.Word("null") : json.Text(ToStd(report.error.message()));
  json.Key("faults").Open('[');
  for (const SkippedRange& range : report.faults) {
    json.Open('{').Key("offset").Integer(range.offset).Key("size").Integer(range.size);
    json.Key("cause").Text(range.cause).Close('}');
  }
  json.Close(']')
      .Key("tensorflow_may_lose_records")
      .Bool(report.tensorflow_may_lose_records)
      .Close('}');
  std::cout << json.EndLine().text();
}

}  // namespace

absl::Status Verify(const Arguments& arguments) {
  TENWIRE_ASSIGN_OR_RETURN(std::vector<Input> inputs, ListRecordFiles(arguments));
  const Progress progress("verifying", TotalSize(inputs));
  uint64_t failed = 0;
  for (Input& input : inputs) {
    const Report report = Check(input);
    Progress::Hide();
    (arguments.json ? PrintReportAsJson : PrintReport)(input, report);
    if (!report.ok()) ++failed;
  }
  if (failed == 0) return absl::OkStatus();
  return absl::DataLossError(
      Join(failed, " of ", Plural(inputs.size(), "file"), " failed the check"));
}

}  // namespace tenwire::tool
