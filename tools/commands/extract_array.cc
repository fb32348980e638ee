// The header of a .npy file has the number of rows and the longest string, so the records are read
// twice.

#include <algorithm>
#include <optional>
#include <vector>

#include "commands/extract.h"
#include "formats/npy_writer.h"
#include "shell/output.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/batch_reader.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr size_t kBatchRows = 4096;
constexpr uint64_t kBatchBytes = uint64_t{256} << 10;
constexpr std::string_view kAdvice = "one array needs one shape, so extract to a folder instead";

// The first record decides the type and shape, and all others must agree.
absl::StatusOr<Schema> FindSchema(std::vector<Input>& inputs, const Arguments& arguments) {
  Summarizer first;
  std::string place;
  TENWIRE_RETURN_IF_ERROR(ForEachRecord(inputs, arguments.skip, 1, {},
                                        [&](std::string_view record, const RecordReader& reader) {
                                          place = LastRecordOf(reader);
                                          return first.Add(record);
                                        }));
  const Summary summary = first.Finish();
  if (summary.records == 0 || arguments.limit == 0) return Bad("there is no record to extract");
  const bool examples = summary.record_type <= RecordType::kSequenceExample;
  if (examples == arguments.features.empty()) {
    return Bad(place, examples ? ": it is an Example, so name a feature with --feature"
                               : ": it is not an Example, so it has no features");
  }
  const absl::StatusOr<Schema> schema =
      examples ? summary.ToSchema(arguments.features) : summary.ToSchema();
  if (absl::IsNotFound(schema.status()))
    return Bad(place, ": it has no feature ", Quoted(arguments.features[0]));
  TENWIRE_RETURN_IF_ERROR(At(place, schema.status()));
  FeatureSpec spec = schema->features()[0];
  if (spec.form == FeatureSpec::Form::kVariable && !spec.in_steps)
    spec = FeatureSpec::Fixed(spec.key, spec.dtype, {0});
  if (!spec.stacks()) return Bad(place, ": its lists differ in length or are empty; ", kAdvice);
  return Schema::Create({spec}, {.record_type = schema->record_type()});
}

template <typename Use>
absl::Status ForEachColumn(std::vector<Input>& inputs, const Schema& schema,
                           const Arguments& arguments, Use use) {
  BatchReader batches(schema, {.max_fill_bytes = arguments.max_fill_bytes});
  uint64_t skip = arguments.skip;
  uint64_t left = arguments.limit;
  for (Input& input : inputs) {
    TENWIRE_ASSIGN_OR_RETURN(RecordReader reader, OpenRecords(input));
    TENWIRE_RETURN_IF_ERROR(SkipRecords(reader, skip));
    while (left > 0) {
      const auto batch = batches.Next(reader, std::min<uint64_t>(kBatchRows, left), kBatchBytes);
      TENWIRE_RETURN_IF_ERROR(absl::IsInvalidArgument(batch.status())
                                  ? Advise(batch.status(), kAdvice)
                                  : batch.status());
      if (!*batch) break;
      left -= (*batch)->rows();
      TENWIRE_RETURN_IF_ERROR(use((*batch)->columns()[0], reader));
    }
  }
  return absl::OkStatus();
}

struct Extent {
  bool operator==(const Extent&) const = default;

  absl::Status Add(const Column& column, const RecordReader& reader) {
    const uint64_t first = reader.records_in_file() - column.rows();
    for (size_t row = 0; row + 1 < column.step_offsets.size(); ++row) {
      const int64_t count = column.step_offsets[row + 1] - column.step_offsets[row];
      if (count == steps.value_or(count)) {
        steps = count;
        continue;
      }
      return Bad(reader.name(), ": record ", first + row, ": expected ", *steps,
                 " steps, but found ", count, "; ", kAdvice);
    }
    rows += static_cast<int64_t>(column.rows());
    item_size = std::max(item_size, NpyItemSize(column.values));
    if (column.values.dtype() == DType::kString) {
      strings += column.values.num_elements();
      string_bytes += column.values.strings().bodies().size();
    }
    return At(Join(reader.name(), ": from record ", first, " on"),
              CheckFitsNpy(column.values, UINT64_MAX));
  }

  int64_t rows = 0;
  std::optional<int64_t> steps;
  size_t item_size = 0;
  uint64_t strings = 0;
  uint64_t string_bytes = 0;
};

}  // namespace

absl::Status ExtractArray(std::vector<Input>& inputs, const Arguments& arguments) {
  for (Input& input : inputs) {
    TENWIRE_RETURN_IF_ERROR(CheckNotAnInput(arguments.output, input.path()));
    TENWIRE_RETURN_IF_ERROR(input.Keep());
  }
  TENWIRE_ASSIGN_OR_RETURN(const Schema schema, FindSchema(inputs, arguments));
  const FeatureSpec& spec = schema.features()[0];
  std::vector<int64_t> shape = *spec.shape;
  TENWIRE_RETURN_IF_ERROR(WriteFile(arguments.output, Content::kBinary, arguments, [&](Sink& out) {
    const Progress progress("extracting", 2 * TotalSize(inputs));
    Extent extent;
    TENWIRE_RETURN_IF_ERROR(ForEachColumn(inputs, schema, arguments,
                                          [&](const Column& column, const RecordReader& reader) {
                                            return extent.Add(column, reader);
                                          }));
    TENWIRE_RETURN_IF_ERROR(CheckPadding((extent.strings * extent.item_size) - extent.string_bytes,
                                         arguments.max_fill_bytes));
    if (extent.steps) shape.insert(shape.begin(), *extent.steps);
    shape.insert(shape.begin(), extent.rows);
    TENWIRE_RETURN_IF_ERROR(WriteNpyHeader(spec.dtype, shape, extent.item_size, out));
    Extent again;
    TENWIRE_RETURN_IF_ERROR(ForEachColumn(
        inputs, schema, arguments, [&](const Column& column, const RecordReader& reader) {
          TENWIRE_RETURN_IF_ERROR(again.Add(column, reader));
          return WriteNpyItems(column.values, std::max(extent.item_size, again.item_size), out);
        }));
    return again == extent ? absl::OkStatus() : Bad("the input changed while it was being read");
  }));
  NoteRawItems(spec.dtype);
  Tell(Join("wrote ", FeatureSpec::Fixed("", spec.dtype, shape).Describe(), " to ",
            arguments.output == "-" ? "standard output" : arguments.output));
  return absl::OkStatus();
}

}  // namespace tenwire::tool
