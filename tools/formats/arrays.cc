#include "formats/arrays.h"

#include <algorithm>
#include <utility>

#include "shell/text.h"
#include "tenwire/example_builder.h"
#include "tenwire/value_mapping.h"

namespace tenwire::tool {
namespace {

using Use = NamedType::Use;

std::string DescribeTensor(DType dtype, Shape shape) {
  return FeatureSpec::Tensor("", dtype, {shape.begin(), shape.end()}).Describe();
}

}  // namespace

void ArrayWriter::NoteType(const std::string& key, const std::string& type) {
  std::string& known = types_.try_emplace(key, type).first->second;
  if (known != type && !known.ends_with(" and others")) known += " and others";
}

absl::Status ArrayWriter::WriteTensors(NpyReader& file) {
  while (true) {
    TENWIRE_ASSIGN_OR_RETURN(const bool more, file.NextArray());
    if (!more) return absl::OkStatus();
    if (!arguments_.split) {
      TENWIRE_ASSIGN_OR_RETURN(const TensorView whole, file.Whole());
      NoteType("each record", DescribeTensor(whole.dtype(), whole.shape()));
      TENWIRE_RETURN_IF_ERROR(writer_.Write(whole));
      continue;
    }
    TENWIRE_ASSIGN_OR_RETURN(const int64_t step, file.ChooseBlock());
    NoteType("each record", DescribeTensor(file.dtype(), file.shape().subspan(1)));
    for (int64_t left = file.shape()[0]; left > 0; left -= std::min(step, left)) {
      TENWIRE_ASSIGN_OR_RETURN(const TensorView rows, file.NextRows(std::min(step, left)));
      for (int64_t i = 0; i < rows.shape()[0]; ++i)
        TENWIRE_RETURN_IF_ERROR(writer_.Write(*rows.Row(i)));
    }
  }
}

absl::Status ArrayWriter::WriteExamples(std::vector<NamedArray> arrays, const std::string& name) {
  std::erase_if(arrays, [&](const NamedArray& array) {
    const auto named = arguments_.types.find(array.key);
    if (named == arguments_.types.end() || named->second.use != Use::kSkip) return false;
    NoteType(array.key, "left out");
    return true;
  });
  if (arrays.empty()) return Bad(name, ": there is no array");
  TENWIRE_RETURN_IF_ERROR(arguments_.whole ? WriteWhole(arrays, name) : WriteRows(arrays, name));
  for (const NamedArray& array : arrays) TENWIRE_RETURN_IF_ERROR(array.reader->CheckEnd());
  return absl::OkStatus();
}

absl::Status ArrayWriter::WriteWhole(std::vector<NamedArray>& arrays, const std::string& name) {
  ExampleBuilder example;
  for (const NamedArray& array : arrays) {
    if (const auto named = arguments_.types.find(array.key);
        named != arguments_.types.end() && named->second.use != Use::kTensor) {
      return Bad("with --whole every array is a tensor, so --type can only skip ",
                 Quoted(array.key));
    }
    TENWIRE_ASSIGN_OR_RETURN(const TensorView whole, array.reader->Whole());
    NoteType(array.key, DescribeTensor(whole.dtype(), whole.shape()));
    example.AddTensor(array.key, whole);
  }
  TENWIRE_RETURN_IF_ERROR(At(name, example.EncodedSize().status()));
  return writer_.Write(example);
}

absl::StatusOr<Column> ArrayWriter::StartColumn(const NamedArray& array,
                                                std::vector<FeatureSpec>& specs) {
  const NpyReader& reader = *array.reader;
  const Shape cell = reader.shape().subspan(1);
  Column column = {.key = array.key, .values = {}};
  std::optional<DType> list = ListTypeFor(reader.dtype(), cell.size());
  if (const auto named = arguments_.types.find(array.key); named != arguments_.types.end()) {
    const auto [use, dtype] = named->second;
    if (use == Use::kTensor) {
      list.reset();
      column.storage = Column::Storage::kTensor;
    } else if (use != Use::kFile && ListTypeFor(dtype, 1) == dtype) {
      list = dtype;
      specs.push_back(FeatureSpec::Variable(array.key, dtype));
    } else {
      return Bad(reader.name(),
                 ": the type of an array can be int64, float32, text, tensor or skip");
    }
  }
  NoteType(array.key, list ? FeatureSpec::Fixed("", *list, {cell.begin(), cell.end()}).Describe()
                           : DescribeTensor(reader.dtype(), cell));
  return column;
}

absl::Status ArrayWriter::WriteRows(std::vector<NamedArray>& arrays, const std::string& name) {
  constexpr std::string_view kAdvice =
      "to write one Example with a tensor for each array, use --whole";
  int64_t step = INT64_MAX;
  std::vector<Column> columns;
  std::vector<FeatureSpec> specs;
  for (const NamedArray& array : arrays) {
    const absl::StatusOr<int64_t> block = array.reader->ChooseBlock();
    TENWIRE_RETURN_IF_ERROR(array.reader->shape().empty() ? Advise(block.status(), kAdvice)
                                                          : block.status());
    step = std::min(step, *block);
    if (array.reader->shape()[0] != arrays[0].reader->shape()[0]) {
      return Bad(name, ": ", Quoted(arrays[0].key), " has ", arrays[0].reader->shape()[0],
                 " rows, but ", Quoted(array.key), " has ", array.reader->shape()[0], "; ",
                 kAdvice);
    }
    TENWIRE_ASSIGN_OR_RETURN(columns.emplace_back(), StartColumn(array, specs));
  }
  TENWIRE_ASSIGN_OR_RETURN(const Schema schema, Schema::Create(std::move(specs)));
  encoder_.SetSchema(schema);
  for (int64_t first = 0, rows = arrays[0].reader->shape()[0]; first < rows; first += step) {
    for (size_t i = 0; i < arrays.size(); ++i) {
      TENWIRE_ASSIGN_OR_RETURN(columns[i].values,
                               arrays[i].reader->NextRows(std::min(step, rows - first)));
    }
    absl::Status status = encoder_.Write(columns, writer_);
    if (status.ok()) continue;
    if (!writer_.status().ok()) return status;
    return At(first == 0 ? name : Join(name, ": counting from row ", first), status);
  }
  return absl::OkStatus();
}

absl::Status ArrayWriter::CheckTypesWereUsed() const {
  for (const auto& [key, type] : arguments_.types) {
    if (!types_.contains(key))
      return Bad("--type names ", Quoted(key), ", but no input has that array");
  }
  return absl::OkStatus();
}

std::vector<std::string> ArrayWriter::DescribeTypes() const {
  std::vector<std::string> lines;
  lines.reserve(types_.size());
  for (const auto& [key, type] : types_) lines.push_back(Join(key, ": ", type));
  return lines;
}

}  // namespace tenwire::tool
