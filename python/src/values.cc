#include "values.h"

#include <bit>

#include "absl/strings/str_cat.h"
#include "arrays.h"
#include "dlpack.h"
#include "dtypes.h"
#include "errors.h"
#include "lists.h"
#include "tenwire/value_mapping.h"

namespace tenwire::python {
namespace {

Shape ShapeOf(PyArrayObject* array) {
  return {reinterpret_cast<const int64_t*>(PyArray_DIMS(array)),
          static_cast<size_t>(PyArray_NDIM(array))};
}

void ViewNumbers(PyArrayObject* array, Value& value) {
  const DType dtype = DTypeOfArray(array);
  const std::endian order = PyArray_ISNOTSWAPPED(array) ? std::endian::little : std::endian::big;
  const Shape shape = ShapeOf(array);
  if (PyArray_IS_C_CONTIGUOUS(array)) {
    const Bytes elements(PyArray_DATA(array), static_cast<size_t>(PyArray_NBYTES(array)));
    value.view = Take(TensorView::OfBytes(dtype, elements, shape, order));
    return;
  }
  const Shape strides(reinterpret_cast<const int64_t*>(PyArray_STRIDES(array)), shape.size());
  value.view = Take(TensorView::OfStrided(dtype, PyArray_DATA(array), shape, strides, order));
}

// Strings of a fixed width end at their last character that is not zero, as in NumPy.
void ViewStrings(PyArrayObject* given, Value& value) {
  const bool padded = PyArray_TYPE(given) == NPY_STRING;
  value.owner = Own(PyArray_FROM_OTF(reinterpret_cast<PyObject*>(given),
                                     padded ? NPY_NOTYPE : NPY_OBJECT, NPY_ARRAY_CARRAY_RO));
  PyArrayObject* array = AsArray(value.owner);
  const auto count = static_cast<size_t>(PyArray_SIZE(array));
  const auto width = static_cast<size_t>(PyArray_ITEMSIZE(array));
  value.strings.reserve(count);
  value.string_owners.reserve(padded ? 0 : count);
  for (size_t i = 0; i < count; ++i) {
    const char* element = PyArray_BYTES(array) + (i * width);
    if (padded) {
      const std::string_view string(element, width);
      value.strings.push_back(string.substr(0, string.find_last_not_of('\0') + 1));
      continue;
    }
    PyObject* item = *reinterpret_cast<PyObject* const*>(element);
    if (item == nullptr || !AddString(item, value)) {
      Raise(PyExc_ValueError, absl::StrCat("expected text or bytes in element ", i, ", but found ",
                                           TypeName(item == nullptr ? Py_None : item)));
    }
  }
  value.view = Take(TensorView::OfStrings(value.strings, ShapeOf(array)));
}

void ViewArray(nb::object array, Value& value) {
  value.owner = std::move(array);
  const int type = PyArray_TYPE(AsArray(value.owner));
  if (type == NPY_OBJECT || type == NPY_STRING || type == NPY_UNICODE || type == NPY_VSTRING) {
    ViewStrings(AsArray(value.owner), value);
  } else {
    ViewNumbers(AsArray(value.owner), value);
  }
}

void Convert(nb::handle object, const Purpose& purpose, Value& value) {
  if (PyArray_CheckExact(object.ptr())) return ViewArray(nb::borrow(object), value);
  if (ConvertLists(object, purpose, value)) return;
  if (PyArray_IsScalar(object.ptr(), Generic)) {
    return ViewArray(Own(PyArray_FromScalar(object.ptr(), nullptr)), value);
  }
  if (!PyArray_Check(object.ptr()) && ImportDlpack(object, value)) return;
  ViewArray(Helper("to_array")(object, nb::bool_(purpose.feature), nb::bool_(false),
                               nb::bool_(purpose.named)),
            value);
}

}  // namespace

bool AddString(nb::handle object, Value& value) {
  if (PyUnicode_Check(object.ptr())) {
    value.strings.push_back(KeyOf(object));
  } else if (PyBytes_Check(object.ptr())) {
    value.strings.emplace_back(PyBytes_AS_STRING(object.ptr()), PyBytes_GET_SIZE(object.ptr()));
  } else if (IsByteBuffer(object)) {
    // The memoryview that is kept stops a bytearray from being resized.
    nb::object view = Own(PyMemoryView_GetContiguous(object.ptr(), PyBUF_READ, 'C'));
    const Py_buffer* buffer = PyMemoryView_GET_BUFFER(view.ptr());
    value.strings.emplace_back(static_cast<const char*>(buffer->buf), buffer->len);
    value.string_owners.push_back(std::move(view));
    return true;
  } else {
    return false;
  }
  value.string_owners.push_back(nb::borrow(object));
  return true;
}

void TreatAsEmptyList(const Purpose& purpose, Value& value) {
  if (!purpose.settled || value.storage != Column::Storage::kByValue) return;
  const DType dtype = *purpose.settled;
  if (value.view.dtype() == dtype && (purpose.named || !ListTypeFor(dtype, 1))) return;
  const Shape shape = value.view.shape();
  value.view = Take(dtype == DType::kString ? TensorView::OfStrings({}, shape)
                                            : TensorView::OfBytes(dtype, {}, shape));
  value.from_empty_list = true;
}

Value ToValue(nb::handle object, const Purpose& purpose) {
  static nb::handle marker;
  if (!marker.is_valid()) marker = Helper("Tensor").release();
  Value value;
  if (!object.type().is(marker)) {
    Convert(object, purpose, value);
    return value;
  }
  Convert(nb::getattr(object, "value"), purpose, value);
  value.storage = Column::Storage::kTensor;
  value.typeless = false;
  return value;
}

}  // namespace tenwire::python
