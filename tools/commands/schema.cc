#include <algorithm>
#include <array>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "commands/commands.h"
#include "formats/json_text.h"
#include "formats/python_code.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

struct Survey {
  Summary summary;
  RecordFiles files;
  bool whole = true;  // Whether the sample is all records.
};

absl::StatusOr<Survey> TakeSurvey(const Arguments& arguments) {
  TENWIRE_ASSIGN_OR_RETURN(std::vector<Input> inputs, ListRecordFiles(arguments));
  const Progress progress("sampling",
                          arguments.sample.records == UINT64_MAX ? TotalSize(inputs) : 0);
  Survey survey;
  Summarizer sample;
  for (Input& input : inputs) {
    TENWIRE_ASSIGN_OR_RETURN(RecordReader reader, OpenRecords(input));
    TENWIRE_RETURN_IF_ERROR(AddToSample(reader, inputs.size(), arguments.sample, sample));
    survey.whole = survey.whole && !reader.Skip().value_or(true);
    survey.files.emplace_back(input.path() == "-" ? "/dev/stdin" : input.path(),
                              reader.compression());
  }
  survey.summary = sample.Finish();
  return survey;
}

std::set<std::string> CompressionsOf(const Survey& survey) {
  std::set<std::string> names;
  for (const auto& [name, compression] : survey.files) names.emplace(CompressionName(compression));
  return names;
}

const char* ContentName(BytesContent content) {
  constexpr std::array kNames = {"text", "binary", "tensor", "JPEG", "PNG", "JPEG or PNG"};
  return kNames.at(static_cast<size_t>(content));
}

std::string Describe(const Range& range) {
  return range.min == range.max ? Join(range.max) : Join(range.min, " to ", range.max);
}

std::string DescribeContent(const FeatureSummary& feature) {
  if (!feature.conflict.empty()) return feature.conflict;
  if (feature.value_bytes.samples == 0) return "";
  if (feature.dtype)
    return FeatureSpec{.key = "",
                       .form = FeatureSpec::Form::kTensor,
                       .dtype = *feature.dtype,
                       .shape = feature.shape}
        .Describe();
  return Join(ContentName(feature.content), ", ", Describe(feature.value_bytes), " bytes");
}

size_t WidthOf(const std::string& cell) {
  return static_cast<size_t>(
      std::ranges::count_if(cell, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

void PrintTable(const Survey& survey) {
  const Summary& summary = survey.summary;
  std::cout << "files:       " << survey.files.size()
            << "\ncompression: " << absl::StrJoin(CompressionsOf(survey), ", ")
            << "\nrecord type: " << RecordTypeName(summary.record_type)
            << "\nrecords:     " << summary.records
            << (survey.whole ? "" : " sampled; --all reads the rest") << "\n\n";
  using Cells = std::array<std::string, 5>;
  std::vector<Cells> rows = {{"feature", "kind", "present", "values", "content"}};
  for (const FeatureSummary& feature : summary.features) {
    const std::string values = feature.length.samples == 0 ? "" : Describe(feature.length);
    rows.push_back({Printable(feature.key), std::string(FeatureKindName(feature.kind)),
                    Join(feature.records, "/", summary.records),
                    feature.in_steps ? Join(Describe(feature.steps), " steps",
                                            values.empty() ? "" : " of ", values)
                                     : values,
                    Printable(DescribeContent(feature))});
  }
  std::array<size_t, 5> widths = {};
  for (const Cells& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], WidthOf(row[i]));
  }
  for (const Cells& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      line.append(row[i]).append(widths[i] + 2 - WidthOf(row[i]), ' ');
    line.erase(line.find_last_not_of(' ') + 1);
    std::cout << (&row == rows.data() ? Paint(Stream::kOutput, Colour::kBold, line) : line) << "\n";
  }
}

void AddRange(const char* key, const Range& range, JsonText& json) {
  json.Key(key).Open('{').Key("min").Integer(range.min).Key("max").Integer(range.max).Close('}');
}

void AddFeature(const FeatureSummary& feature, JsonText& json) {
  json.Open('{').Key("key").Text(feature.key).Key("kind").Text(FeatureKindName(feature.kind));
  json.Key("records").Integer(feature.records);
  AddRange("length", feature.length, json);
  if (feature.in_steps) AddRange("steps", feature.steps, json);
  if (feature.kind == FeatureKind::kBytes)
    AddRange("bytes", feature.value_bytes, json.Key("content").Text(ContentName(feature.content)));
  if (feature.dtype) json.Key("dtype").Text(DTypeName(*feature.dtype));
  if (feature.shape) {
    json.Key("shape").Open('[');
    for (const int64_t size : *feature.shape) size < 0 ? json.Word("null") : json.Integer(size);
    json.Close(']');
  }
  if (!feature.conflict.empty()) json.Key("conflict").Text(feature.conflict);
  json.Close('}');
}

void PrintJson(const Survey& survey) {
  JsonText json;
  json.Open('{')
      .Key("files")
      .Integer(survey.files.size())
      .Key("compression")
      .Text(absl::StrJoin(CompressionsOf(survey), ", "));
  json.Key("record_type").Text(RecordTypeName(survey.summary.record_type));
  json.Key("records")
      .Integer(survey.summary.records)
      .Key("sampled")
      .Bool(!survey.whole)
      .Key("features")
      .Open('[');
  for (const FeatureSummary& feature : survey.summary.features) AddFeature(feature, json);
  std::cout << json.Close(']').Close('}').EndLine().text();
}

}  // namespace

absl::Status ShowSchema(const Arguments& arguments) {
  TENWIRE_ASSIGN_OR_RETURN(const Survey survey, TakeSurvey(arguments));
  if (arguments.python) {
    TENWIRE_ASSIGN_OR_RETURN(const Schema schema, survey.summary.ToSchema());
    if (!survey.whole) {
      const std::string note = Join("from a sample of ", Plural(survey.summary.records, "record"),
                                    "; if others differ, use --all");
      std::cout << "# Made " << note << ".\n";
      Tell("the code is " + note);
    }
    std::cout << FormatPythonReader(schema, survey.files);
  } else {
    (arguments.json ? PrintJson : PrintTable)(survey);
  }
  return absl::OkStatus();
}

}  // namespace tenwire::tool
