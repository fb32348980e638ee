#include "example/spec_suggestion.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "example/specs.h"
#include "tenwire/summary.h"

namespace tenwire::internal {
namespace {

bool IsTensorSpec(const FeatureSpec& spec) { return spec.form == FeatureSpec::Form::kTensor; }

// Whether each cell is a list of exactly one value.
bool HasOneValue(const FeatureSpec& spec) {
  return IsTensorSpec(spec) || (spec.shape && spec.shape->empty());
}

// Returns the narrowest spec that accepts the cells of both, or nullopt if their kinds differ.
std::optional<FeatureSpec> MergeSpecs(const FeatureSpec& sampled, const FeatureSpec& found) {
  if (KindOf(sampled) != KindOf(found)) return std::nullopt;
  const DType list_dtype = IsTensorSpec(sampled) ? DType::kString : sampled.dtype;
  FeatureSpec merged = FeatureSpec::Variable(sampled.key, list_dtype);
  if (IsTensorSpec(sampled) && IsTensorSpec(found) && sampled.dtype == found.dtype) {
    merged = sampled;
    if (!merged.shape || !found.shape || merged.shape->size() != found.shape->size()) {
      merged.shape.reset();
    }
    for (size_t axis = 0; merged.shape && axis < merged.shape->size(); ++axis) {
      if ((*merged.shape)[axis] != (*found.shape)[axis]) (*merged.shape)[axis] = -1;
    }
  } else if (HasOneValue(sampled) && HasOneValue(found)) {
    merged = FeatureSpec::Fixed(sampled.key, list_dtype);
    merged.optional = sampled.optional;
  }
  merged.in_steps = sampled.in_steps;
  return merged;
}

// Returns the name of the C++ enumerator without its "k", such as "UInt8".
std::string GetEnumeratorName(DType dtype) {
  if (dtype == DType::kFloat) return "Float";
  if (dtype == DType::kDouble) return "Double";
  if (dtype == DType::kHalf) return "Half";
  return absl::StrReplaceAll(absl::AsciiStrToUpper(ToAbsl(DTypeName(dtype))),
                             {{"INT", "Int"},
                              {"FLOAT", "Float"},
                              {"COMPLEX", "Complex"},
                              {"STRING", "String"},
                              {"BOOL", "Bool"},
                              {"_", ""}});
}

std::string FormatPythonSpec(const FeatureSpec& spec, const char* factory, bool optional) {
  std::string shape;
  if (spec.shape && (IsTensorSpec(spec) || !spec.shape->empty())) {
    shape = Cat(", (", absl::StrJoin(*spec.shape, ", "), spec.shape->size() == 1 ? ",)" : ")");
  }
  return Cat(Quote(spec.key), ": FeatureSpec.", factory, "(\"", DTypeName(spec.dtype), "\"", shape,
             optional ? ", optional=True" : "", spec.in_steps ? ", in_steps=True" : "", ")");
}

std::string FormatJavaSpec(const FeatureSpec& spec, const char* factory, bool optional) {
  const bool is_renamed =
      spec.dtype == DType::kFloat || spec.dtype == DType::kDouble || spec.dtype == DType::kHalf;
  const std::string dtype = absl::AsciiStrToUpper(is_renamed ? GetEnumeratorName(spec.dtype)
                                                             : std::string(DTypeName(spec.dtype)));
  std::string shape;
  if (spec.shape && !spec.shape->empty()) {
    shape = Cat(", ", absl::StrJoin(*spec.shape, ", "));
  } else if (spec.shape && IsTensorSpec(spec)) {
    shape = ", new long[0]";  // With no argument, a tensor may have any rank.
  }
  return Cat("FeatureSpec.", factory, "(", Quote(spec.key), ", DType.", dtype, shape, ")",
             optional ? ".optional()" : "", spec.in_steps ? ".inSteps()" : "");
}

std::string FormatCppSpec(const FeatureSpec& spec, std::string factory, bool optional) {
  factory[0] = absl::ascii_toupper(static_cast<unsigned char>(factory[0]));
  const bool has_shape = spec.shape && (IsTensorSpec(spec) || !spec.shape->empty());
  return Cat("FeatureSpec::", factory, "(", Quote(spec.key), ", DType::k",
             GetEnumeratorName(spec.dtype),
             has_shape ? Cat(", {", absl::StrJoin(*spec.shape, ", "), "}") : "", ")",
             optional ? ".Optional()" : "", spec.in_steps ? ".InSteps()" : "");
}

std::string FormatSpec(const FeatureSpec& spec, SpecSyntax syntax) {
  static constexpr std::array<const char*, 3> kFactories = {"fixed", "variable", "tensor"};
  const char* factory = kFactories[static_cast<size_t>(spec.form)];
  const bool optional = spec.optional && spec.form != FeatureSpec::Form::kVariable;
  if (syntax == SpecSyntax::kPython) return FormatPythonSpec(spec, factory, optional);
  return syntax == SpecSyntax::kJava ? FormatJavaSpec(spec, factory, optional)
                                     : FormatCppSpec(spec, factory, optional);
}

// Returns nullopt if the sample and the record have no spec in common.
std::optional<FeatureSpec> FindFittingSpec(const Schema& schema, std::string_view key,
                                           bool in_steps, const Summary& summary) {
  const FeatureSpec* sampled = schema.Find(key);
  const bool is_whole_record = schema.record_type() > RecordType::kSequenceExample;
  if (is_whole_record ? summary.record_type != schema.record_type()
                      : summary.record_type > RecordType::kSequenceExample) {
    return std::nullopt;
  }
  if (sampled != nullptr && sampled->in_steps != in_steps) return std::nullopt;
  const auto feature = std::ranges::find_if(summary.features, [&](const FeatureSummary& each) {
    return is_whole_record || (each.key == key && each.in_steps == in_steps && each.records != 0);
  });
  if (feature == summary.features.end()) {
    return sampled == nullptr ? std::nullopt : std::optional(sampled->Optional());
  }
  if (sampled != nullptr && IsTensorSpec(*sampled) && feature->length.max == 0) {
    FeatureSpec widened = *sampled;  // An empty list is a tensor with zero rows.
    WidenFirstDimension(widened.shape);
    return widened;
  }
  FeatureSummary typed = *feature;
  // Steps that all lack a kind are empty lists of the sampled kind.
  if (typed.kind == FeatureKind::kUnset && sampled != nullptr) typed.kind = KindOf(*sampled);
  const absl::StatusOr<FeatureSpec> found = typed.ToSpec(summary.records);
  if (!found.ok()) return std::nullopt;
  if (sampled == nullptr) return found->Optional();
  std::optional<FeatureSpec> merged = MergeSpecs(*sampled, *found);
  return is_whole_record && merged && !IsTensorSpec(*merged) ? std::nullopt : std::move(merged);
}

}  // namespace

std::string SuggestSpec(const Schema& schema, std::string_view key, bool in_steps,
                        std::string_view record, SpecSyntax syntax) {
  Summarizer summarizer;
  std::optional<FeatureSpec> spec;
  if (summarizer.Add(record).ok()) {
    spec = FindFittingSpec(schema, key, in_steps, summarizer.Finish());
  }
  if (spec) return Cat("to read this record too, pass a schema with ", FormatSpec(*spec, syntax));
  return Cat("no FeatureSpec fits both the sample and this record, so ",
             schema.record_type() > RecordType::kSequenceExample ? "use the raw schema"
                                                                 : "select the other features");
}

}  // namespace tenwire::internal
