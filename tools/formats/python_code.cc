#include "formats/python_code.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "formats/json_text.h"
#include "shell/text.h"

namespace tenwire::tool {
namespace {

// A JSON string is also a Python one, since it has no escapes of surrogates here.
std::string Literal(std::string_view text) {
  if (!IsUtf8(text)) return Join("b\"", absl::CEscape(ToAbsl(text)), "\"");
  return std::string(JsonText().Text(text).text());
}

std::string DTypeCode(DType dtype) {
  return dtype < DType::kFloat8E5M2 ? Join("tf.", DTypeName(dtype))
                                    : Join("tf.as_dtype(", Literal(DTypeName(dtype)), ")");
}

std::string ShapeCode(const std::vector<int64_t>& shape) {
  const auto append = [](std::string* out, int64_t size) {
    *out += size < 0 ? "None" : Join(size);
  };
  return Join("[", absl::StrJoin(shape, ", ", append), "]");
}

// What may be missing is ragged, since a default would pass for a value.
std::string FeatureCode(const FeatureSpec& spec) {
  const bool tensor = spec.form == FeatureSpec::Form::kTensor;
  const std::string dtype = DTypeCode(tensor ? DType::kString : spec.dtype);
  if (spec.form == FeatureSpec::Form::kVariable || (spec.optional && !spec.in_steps))
    return Join("tf.io.RaggedFeature(", dtype, ")");
  return Join(spec.in_steps ? "tf.io.FixedLenSequenceFeature(" : "tf.io.FixedLenFeature(",
              tensor ? "[]" : ShapeCode(*spec.shape), ", ", dtype,
              spec.optional ? ", allow_missing=True)" : ")");
}

std::string TensorCode(const FeatureSpec& spec, const std::string& bytes) {
  const std::string tensor = Join("tf.io.parse_tensor(", bytes, ", ", DTypeCode(spec.dtype), ")");
  return spec.shape ? Join("tf.ensure_shape(", tensor, ", ", ShapeCode(*spec.shape), ")") : tensor;
}

std::string DictCode(const Schema& schema, const char* name, bool in_steps) {
  std::string code = Join(name, " = {\n");
  for (const FeatureSpec& spec : schema.features()) {
    if (spec.in_steps == in_steps)
      code += Join("    ", Literal(spec.key), ": ", FeatureCode(spec), ",\n");
  }
  return code + "}\n";
}

std::string ParseCode(const Schema& schema) {
  const RecordType type = schema.record_type();
  const bool whole = type == RecordType::kTensor || type == RecordType::kOther;
  if (whole || schema.features().empty()) {
    return Join("\n\ndef parse(record):\n    return ",
                type == RecordType::kTensor ? TensorCode(schema.features()[0], "record") : "record",
                "\n");
  }
  std::string code = Join("\n", DictCode(schema, "features", false));
  if (type == RecordType::kSequenceExample) {
    code +=
        DictCode(schema, "feature_lists", true) +
        "\n\ndef parse(record):\n"
        "    row, lists = tf.io.parse_single_sequence_example(record, features, feature_lists)\n"
        "    row.update(lists)\n";
  } else {
    code += "\n\ndef parse(record):\n    row = tf.io.parse_example(record, features)\n";
  }
  for (const FeatureSpec& spec : schema.features()) {
    if (spec.form != FeatureSpec::Form::kTensor) continue;
    const std::string value = Join("row[", Literal(spec.key), "]");
    if (!spec.optional && !spec.in_steps) {
      code += Join("    ", value, " = ", TensorCode(spec, value), "\n");
    } else if (spec.stacks()) {
      code +=
          Join("    ", value, " = tf.map_fn(\n        lambda proto: ", TensorCode(spec, "proto"),
               ",\n        ", value, ",\n        fn_output_signature=", DTypeCode(spec.dtype),
               ",\n    )\n");
    } else {
      code += Join("    # Each item of ", value, " is for ", TensorCode(spec, "item"), ".\n");
    }
  }
  return code + "    return row\n";
}

}  // namespace

std::string FormatPythonReader(const Schema& schema, const RecordFiles& files) {
  std::string code = "import tensorflow as tf\n" + ParseCode(schema) + "\n\n";
  // A dataset has one compression.
  for (auto file = files.begin(); file != files.end();) {
    const bool first = file == files.begin();
    const Compression compression = file->second;
    code += "files = [\n";
    for (; file != files.end() && file->second == compression; ++file)
      code += Join("    ", Literal(file->first), ",\n");
    const std::string name = compression == Compression::kNone
                                 ? ""
                                 : absl::AsciiStrToUpper(ToAbsl(CompressionName(compression)));
    const std::string records =
        Join("tf.data.TFRecordDataset(files, compression_type=", Literal(name), ")");
    code +=
        Join("]\nrecords = ", first ? records : Join("records.concatenate(", records, ")"), "\n");
  }
  return code + "dataset = records.map(parse)\n";
}

}  // namespace tenwire::tool
