#include "schema.h"

#include <deque>
#include <filesystem>
#include <string>
#include <utility>

#include "arrays.h"
#include "dtypes.h"
#include "errors.h"
#include "tenwire/value_mapping.h"
#include "values.h"

namespace tenwire::python {
namespace {

// `feature` is a tenwire.FeatureSpec.
FeatureSpec ToSpec(std::string_view key, nb::handle feature, std::deque<Value>& defaults) {
  FeatureSpec spec = {.key = std::string(key), .dtype = ToDType(nb::getattr(feature, "dtype"))};
  const auto form = nb::cast<std::string>(feature.attr("form"));
  spec.form = form == "fixed"      ? FeatureSpec::Form::kFixed
              : form == "variable" ? FeatureSpec::Form::kVariable
                                   : FeatureSpec::Form::kTensor;
  if (!nb::try_cast(feature.attr("shape"), spec.shape)) {
    Raise(PyExc_ValueError, "the shape is too large for a record");
  }
  spec.optional = nb::cast<bool>(feature.attr("optional"));
  spec.in_steps = nb::cast<bool>(feature.attr("in_steps"));
  if (const nb::object value = feature.attr("default"); !value.is_none()) {
    spec.default_value = defaults.emplace_back(ToValue(value, {true, spec.dtype, true})).view;
  }
  return spec;
}

RecordType ToRecordType(std::string_view name) {
  for (const RecordType type : {RecordType::kExample, RecordType::kSequenceExample,
                                RecordType::kTensor, RecordType::kOther}) {
    if (RecordTypeName(type) == name) return type;
  }
  Raise(PyExc_ValueError,
        R"(record_type must be "Example", "SequenceExample", "TensorProto" or "other")");
}

void InitSchema(PreparedSchema* self, const nb::dict& features, std::string_view record_type,
                bool complete, bool inferred) {
  std::vector<FeatureSpec> specs;
  std::deque<Value> defaults;
  for (const auto& item : features) {
    const std::string_view key = KeyOf(item.first);
    specs.push_back(At("feature", key, [&] { return ToSpec(key, item.second, defaults); }));
  }
  new (self) PreparedSchema(
      Take(Schema::Create(std::move(specs), {ToRecordType(record_type), complete, inferred})));
}

// For each key, the fields of a tenwire.FeatureSpec.
nb::dict DescribeFeatures(const PreparedSchema& schema) {
  static constexpr std::array<const char*, 3> kForms = {"fixed", "variable", "tensor"};
  nb::dict features;
  for (const FeatureSpec& spec : schema.get().features()) {
    features[nb::cast(spec.key)] = nb::make_tuple(
        kForms[static_cast<size_t>(spec.form)], DTypeName(spec.dtype),
        spec.shape ? nb::object(nb::tuple(nb::cast(*spec.shape))) : nb::none(), spec.optional,
        spec.default_value ? CopyToArray(*spec.default_value) : nb::none(), spec.in_steps);
  }
  return features;
}

// Returns an invalid object if a BatchEncoder chooses the storage of `spec` from the values alone.
nb::object CreateMarkedDType(const FeatureSpec& spec) {
  if (!spec.stacks()) return {};
  const bool is_tensor = spec.form == FeatureSpec::Form::kTensor;
  if (is_tensor != ListTypeFor(spec.dtype, spec.shape->size()).has_value()) return {};
  const nb::handle dtype = reinterpret_cast<PyObject*>(NumPyType(spec.dtype));
  return Helper("mark_storage")(dtype, nb::bool_(is_tensor), nb::int_(spec.shape->size() + 1));
}

}  // namespace

DecodeOptions ToDecodeOptions(nb::handle max_fill_bytes) {
  DecodeOptions options = {.spec_syntax = SpecSyntax::kPython};
  if (!max_fill_bytes.is_none()) options.max_fill_bytes = ToCount(max_fill_bytes, "max_fill_bytes");
  return options;
}

PreparedSchema::PreparedSchema(Schema schema) : schema_(std::move(schema)) {
  for (const FeatureSpec& spec : schema_.features()) {
    keys_.push_back(nb::cast(spec.key));
    marked_dtypes_.push_back(CreateMarkedDType(spec));
  }
}

Batch PreparedSchema::Decode(absl::Span<const std::string_view> records,
                             nb::handle max_fill_bytes) {
  const bool usual = max_fill_bytes.is_none();
  auto decoder = usual ? std::move(idle_) : nullptr;
  if (decoder == nullptr || decoder->inherited()) {
    decoder = std::make_unique<ProcessLocal<BatchDecoder>>(
        std::make_unique<BatchDecoder>(schema_, ToDecodeOptions(max_fill_bytes)));
  }
  uint64_t bytes = 0;
  for (const std::string_view record : records) bytes += record.size();
  Batch batch = Take(Released([&] { return (*decoder)->Decode(records); }, bytes));
  // A decoder keeps the memory of its batches for the next ones, which must not be much.
  constexpr uint64_t kMostKept = uint64_t{4} << 20;
  if (usual && batch.memory() <= kMostKept) idle_ = std::move(decoder);
  return batch;
}

void DefineSchema(nb::module_& module) {
  nb::class_<PreparedSchema>(module, "Schema")
      .def("__init__", InitSchema)
      .def("features", DescribeFeatures)
      .def("record_type",
           [](const PreparedSchema& schema) { return RecordTypeName(schema.get().record_type()); })
      .def("complete", [](const PreparedSchema& schema) { return schema.get().complete(); })
      .def("inferred", [](const PreparedSchema& schema) { return schema.get().inferred(); });
}

}  // namespace tenwire::python
