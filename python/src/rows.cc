#include "rows.h"

#include <cmath>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "errors.h"
#include "tenwire/value_mapping.h"

namespace tenwire::python {

nb::object ToDict(nb::handle mapping) {
  if (PyDict_CheckExact(mapping.ptr())) return nb::borrow(mapping);
  if (!nb::hasattr(mapping, "keys")) {
    Raise(PyExc_TypeError, absl::StrCat("expected a dict, but found ", TypeName(mapping)));
  }
  return nb::handle(&PyDict_Type)(mapping);
}

void DictEncoder::Encode(nb::handle features, nb::handle lists, BatchEncoder::Consumer consume) {
  const absl::Cleanup let_go = [&] {
    values_.clear();
    strings_.clear();
  };
  const auto fill = [&] {
    ForEachItem(features, [&](std::string_view key, nb::handle object) {
      if (TryAddScalar(key, object) || object.is_none()) return;
      const FeatureSpec* spec = columns_.schema().Find(key);
      spec != nullptr && spec->in_steps ? AddSteps(key, object) : Add(key, object, false);
    });
    if (lists.is_none()) return absl::OkStatus();
    rows_.MakeSequence();
    ForEachItem(lists, [&](std::string_view key, nb::handle steps) {
      if (!steps.is_none()) AddSteps(key, steps);
    });
    return absl::OkStatus();
  };
  Check(rows_.Encode(fill, consume));
}

// Add gives the same record for all of these.
inline bool DictEncoder::TryAddScalar(std::string_view key, nb::handle object) {
  PyObject* item = object.ptr();
  const PyTypeObject* type = Py_TYPE(item);
  if (type == &PyLong_Type || type == &PyBool_Type) {
    int overflow = 0;
    const int64_t number = PyLong_AsLongLongAndOverflow(item, &overflow);
    return overflow == 0 && rows_.TryAddInt64(key, number);
  }
  if (type == &PyFloat_Type) return rows_.TryAddFloat(key, PyFloat_AS_DOUBLE(item));
  if (type == &PyBytes_Type || (type == &PyUnicode_Type && PyUnicode_IS_COMPACT_ASCII(item))) {
    strings_.push_back(nb::borrow(object));
    return rows_.TryAddBytes(key,
                             type == &PyBytes_Type ? InputBytes(object).view() : KeyOf(object));
  }
  if (type == &PyLongArrType_Type) return rows_.TryAddInt64(key, PyArrayScalar_VAL(item, Long));
  if (type != &PyFloatArrType_Type) return false;
  const float number = PyArrayScalar_VAL(item, Float);
  return !std::isnan(number) && rows_.TryAddFloat(key, number);  // Widening can change a NaN.
}

void DictEncoder::Add(std::string_view key, nb::handle object, bool in_steps) {
  Value& value = values_.emplace_back(At(in_steps ? "feature list" : "feature", key, [&] {
    return ToValue(object, Purpose::Feature(columns_, key, in_steps));
  }));
  if (value.view.num_elements() == 0 && value.view.shape().size() == 1) [[unlikely]] {
    TreatAsEmptyList(Purpose::Feature(columns_, key, in_steps), value);
  }
  if (value.from_empty_list && value.view.shape().size() == 1) {
    if (const auto shape = columns_.GetEmptyShape(key, in_steps)) {
      value.view = Take(value.view.Reshaped(*shape));
      value.storage = Column::Storage::kTensor;
    }
  }
  Check(value.typeless && value.view.shape().size() == 1
            ? rows_.AddUnset(key, in_steps)
            : rows_.Add(key, value.view, value.storage, in_steps));
}

void DictEncoder::AddSteps(std::string_view key, nb::handle steps) {
  Check(rows_.AddList(key));
  const nb::object all = At("feature list", key, [&] {
    if (PyList_CheckExact(steps.ptr())) return Own(PyList_AsTuple(steps.ptr()));
    return Helper("to_steps")(steps);
  });
  const auto tuple = nb::borrow<nb::tuple>(all);
  for (size_t index = AddLeadingEmptyTensors(key, tuple); index < tuple.size(); ++index) {
    const nb::object step = tuple[index];
    step.is_none() ? Check(rows_.AddUnset(key, true)) : Add(key, step, true);
  }
}

// If `key` has no type yet, and `steps` starts with empty lists and continues with a tensor, adds
// those lists as empty tensors of its dtype and rank. Returns the number of steps added.
size_t DictEncoder::AddLeadingEmptyTensors(std::string_view key, const nb::tuple& steps) {
  size_t count = 0;
  for (const nb::handle step : steps) {
    if ((!PyList_Check(step.ptr()) && !PyTuple_Check(step.ptr())) || nb::len(step) != 0) break;
    ++count;
  }
  if (count == 0 || count == steps.size() || columns_.DTypeOf(key, true)) return 0;
  const nb::object next_step = steps[count];
  if (next_step.is_none()) return 0;
  const Value next = At("feature list", key,
                        [&] { return ToValue(next_step, Purpose::Feature(columns_, key, true)); });
  const DType dtype = next.view.dtype();
  std::vector<int64_t> shape(next.view.shape().begin(), next.view.shape().end());
  if (next.storage != Column::Storage::kTensor && ListTypeFor(dtype, shape.size())) return 0;
  if (shape.empty()) shape.push_back(0);
  shape[0] = 0;
  const TensorView empty = Take(dtype == DType::kString ? TensorView::OfStrings({}, shape)
                                                        : TensorView::OfBytes(dtype, {}, shape));
  for (size_t i = 0; i < count; ++i) Check(rows_.Add(key, empty, Column::Storage::kTensor, true));
  return count;
}

}  // namespace tenwire::python
