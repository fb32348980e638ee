// Examples and SequenceExamples in memory.

#include <string_view>
#include <vector>

#include "arrays.h"
#include "batches.h"
#include "errors.h"
#include "rows.h"
#include "schema.h"
#include "tenwire/example_view.h"
#include "tenwire/sequence_example_view.h"
#include "threads.h"

namespace tenwire::python {
namespace {

nb::object SerializeExample(nb::handle features, nb::handle lists, const PreparedSchema* schema) {
  nb::object bytes;
  DictEncoder(SchemaOrNone(schema)).Encode(features, lists, [&](const Encodable& record) {
    bytes = Serialized(record, 0);
    return absl::OkStatus();
  });
  return bytes;
}

template <typename T>
nb::object ToNumbers(const FeatureView& feature) {
  nb::object array = NewArray(DTypeOf<T>(), {static_cast<int64_t>(feature.size())});
  const absl::Span<T> numbers(static_cast<T*>(PyArray_DATA(AsArray(array))), feature.size());
  Check(Released([&] { return feature.CopyTo(numbers); }, feature.size() * sizeof(T)));
  return array;
}

nb::object ToObject(const FeatureView& feature) {
  if (feature.kind() == FeatureKind::kInt64) return ToNumbers<int64_t>(feature);
  if (feature.kind() == FeatureKind::kFloat) return ToNumbers<float>(feature);
  if (feature.kind() == FeatureKind::kUnset) return nb::none();
  absl::InlinedVector<std::string_view, 1> strings(feature.size());
  Check(feature.CopyTo(absl::MakeSpan(strings)));
  if (strings.size() == 1) return ToBytes(strings[0]);
  nb::list list;
  for (const std::string_view string : strings) list.append(ToBytes(string));
  return list;
}

nb::dict ToFeatures(const ExampleView& example) {
  nb::dict features;
  for (const FeatureView& feature : example.features()) {
    features[nb::cast(feature.key())] = ToObject(feature);
  }
  return features;
}

// Returns the features and the feature lists.
nb::tuple ParseRecord(nb::handle data, PreparedSchema* schema, bool sequence,
                      nb::handle max_fill_bytes) {
  const InputBytes input(data);
  const std::string_view record = input.view();
  if (schema != nullptr)
    return SharedBatch(schema->Decode({record}, max_fill_bytes)).FirstRow(*schema);
  nb::dict lists;
  if (!sequence) {
    const auto parse = [&] { return ExampleView::Parse(record); };
    return nb::make_tuple(ToFeatures(Take(Released(parse, record.size()))), lists);
  }
  const SequenceExampleView example =
      Take(Released([&] { return SequenceExampleView::Parse(record); }, record.size()));
  for (const FeatureListView& list : example.lists()) {
    nb::list steps;
    for (const FeatureView& step : list.steps()) steps.append(ToObject(step));
    lists[nb::cast(list.key())] = steps;
  }
  return nb::make_tuple(ToFeatures(example.context()), lists);
}

nb::object ParseBatch(const nb::tuple& records, PreparedSchema& schema, bool arrow,
                      nb::handle max_fill_bytes) {
  std::vector<InputBytes> inputs;
  std::vector<std::string_view> views;
  inputs.reserve(records.size());
  views.reserve(records.size());
  for (const nb::handle record : records) views.push_back(inputs.emplace_back(record).view());
  return SharedBatch(schema.Decode(views, max_fill_bytes)).Convert(schema, arrow);
}

}  // namespace

void DefineExamples(nb::module_& module) {
  module.def("serialize_example", SerializeExample, nb::arg().none(), nb::arg().none(),
             nb::arg().none());
  module.def("parse_record", ParseRecord, nb::arg().none(), nb::arg().none(), nb::arg(),
             nb::arg().none());
  module.def("parse_batch", ParseBatch, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace tenwire::python
