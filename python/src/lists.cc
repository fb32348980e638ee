#include "lists.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dtypes.h"
#include "errors.h"
#include "tenwire/value_mapping.h"

namespace tenwire::python {
namespace {

using Items = absl::Span<PyObject* const>;

// The kinds of items, as bits.
constexpr unsigned kBools = 1;
constexpr unsigned kIntegers = 2;
constexpr unsigned kReals = 4;
constexpr unsigned kStrings = 8;
constexpr unsigned kLists = 16;
constexpr unsigned kNumPyIntegers = 32;  // Beside Python's floats, they count as its integers.
constexpr unsigned kOthers = 64;

bool IsList(PyObject* item) { return PyList_Check(item) || PyTuple_Check(item); }

Items ItemsOf(PyObject* list) {
  return {PySequence_Fast_ITEMS(list), static_cast<size_t>(PySequence_Fast_GET_SIZE(list))};
}

unsigned KindOf(PyObject* item, const Purpose& purpose) {
  if (PyFloat_CheckExact(item)) return kReals;
  if (PyLong_Check(item)) return PyBool_Check(item) ? kBools : kIntegers;
  if (PyUnicode_Check(item) || PyBytes_Check(item)) return kStrings;
  if (IsList(item)) return kLists;
  if (PyFloat_Check(item) && !PyArray_IsScalar(item, Generic)) return kReals;
  if (PyArray_IsScalar(item, Integer) && !PyArray_IsScalar(item, Timedelta)) return kNumPyIntegers;
  return purpose.feature && IsByteBuffer(item) ? kStrings : kOthers;
}

[[noreturn]] void RaiseUneven(size_t depth) {
  Raise(PyExc_ValueError, absl::StrCat("the lists at depth ", depth, " differ in length"));
}

// The innermost items of nested lists. They are borrowed, so no Python code may run while they are
// in use.
class Nest {
 public:
  Nest(PyObject* root, const Purpose& purpose) : root_(root), items_(&root_, 1) {
    while (true) {
      kinds_ = 0;
      for (PyObject* item : items_) kinds_ |= KindOf(item, purpose);
      if ((kinds_ & kLists) == 0 || (kinds_ & kOthers) != 0) return;
      if (kinds_ != kLists) RaiseUneven(shape_.size());
      Descend();
    }
  }

  Items items() const { return items_; }
  Shape shape() const { return shape_; }
  unsigned kinds() const { return kinds_; }

 private:
  void Descend() {
    const size_t size = ItemsOf(items_[0]).size();
    if (shape_.size() == kMaxRank) Raise(PyExc_ValueError, "the lists are nested too deeply");
    if (items_.size() == 1) {
      items_ = ItemsOf(items_[0]);
    } else {
      for (PyObject* list : items_) {
        if (ItemsOf(list).size() != size) RaiseUneven(shape_.size());
      }
      std::vector<PyObject*> inner;
      inner.reserve(items_.size() * size);
      for (PyObject* list : items_)
        inner.insert(inner.end(), ItemsOf(list).begin(), ItemsOf(list).end());
      joined_ = std::move(inner);
      items_ = joined_;
    }
    shape_.push_back(static_cast<int64_t>(size));
  }

  PyObject* root_;
  Items items_;
  std::vector<PyObject*> joined_;
  absl::InlinedVector<int64_t, 6> shape_;
  unsigned kinds_ = 0;
};

template <typename T, typename Read>
void Gather(const Nest& nest, Value& value, Read read) {
  value.numbers = Take(Buffer::Allocate(nest.items().size() * sizeof(T)));
  auto* numbers = reinterpret_cast<T*>(value.numbers.data());
  for (size_t i = 0; i < nest.items().size(); ++i) numbers[i] = read(nest.items()[i]);
  value.view = Take(TensorView::OfBytes(DTypeOf<T>(), value.numbers.view(), nest.shape()));
}

int64_t ReadInteger(PyObject* item) {
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(item, &overflow);
  if (overflow != 0) Raise(PyExc_ValueError, "an integer is out of the range of int64");
  return number;
}

double ReadReal(PyObject* item) {
  if (PyFloat_Check(item)) return PyFloat_AS_DOUBLE(item);
  const double number = PyLong_AsDouble(Own(PyNumber_Index(item)).ptr());
  if (number == -1 && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    Raise(PyExc_ValueError, "an integer is out of the range of float64");
  }
  return number;
}

void RoundToFloat32(Value& value) {
  Buffer floats = Take(Buffer::Allocate(value.view.num_elements() * sizeof(float)));
  Check(ConvertForList(value.view, DType::kFloat, floats.span()));
  value.view = Take(TensorView::OfBytes(DType::kFloat, floats.view(), value.view.shape()));
  value.numbers = std::move(floats);
}

// Whether float64, or else float32, holds the integer that was converted to `number`.
bool FitsExactly(double number, std::optional<DType> dtype) {
  return std::abs(number) < 0x1p53 && (dtype == DType::kDouble || !NeedsFloat64(number));
}

void ConvertIntegers(const Nest& nest, const Purpose& purpose, Value& value) {
  Gather<int64_t>(nest, value, ReadInteger);
  const absl::Span<const int64_t> numbers = *value.view.AsSpan<int64_t>();
  const auto fits_float32 = [](int64_t number) {
    return FitsExactly(static_cast<double>(number), DType::kFloat);
  };
  if (!purpose.feature && std::ranges::all_of(numbers, std::in_range<int32_t, int64_t>)) {
    Gather<int32_t>(nest, value,
                    [](PyObject* item) { return static_cast<int32_t>(ReadInteger(item)); });
  } else if (purpose.settled == DType::kFloat && std::ranges::all_of(numbers, fits_float32)) {
    RoundToFloat32(value);
  }
}

void ConvertReals(const Nest& nest, const Purpose& purpose, Value& value) {
  const bool exact_integers = purpose.feature && !purpose.named;
  Gather<double>(nest, value, [&](PyObject* item) {
    const double number = ReadReal(item);
    if (exact_integers && !PyFloat_Check(item) && !FitsExactly(number, purpose.settled)) {
      Raise(PyExc_ValueError,
            "an integer would be rounded among these reals; a schema can allow it");
    }
    return number;
  });
  if (purpose.settled == DType::kDouble) return;
  if (purpose.feature && !purpose.named &&
      purpose.settled.value_or(DType::kFloat) == DType::kFloat) {
    const absl::Span<const double> numbers = *value.view.AsSpan<double>();
    if (const auto* large = std::ranges::find_if(numbers, NeedsFloat64); large != numbers.end()) {
      Raise(PyExc_ValueError,
            absl::StrCat("float32 cannot hold ", nb::repr(nb::float_(*large)).c_str(),
                         "; pass a numpy.float64",
                         purpose.settled ? " from the key's first record on" : "",
                         " to store it exactly, or a numpy.float32 to round it (a schema can say "
                         "either)"));
    }
  }
  RoundToFloat32(value);
}

// Whether the numbers are for tensors of a dtype that only NumPy can convert them to.
bool NeedsCast(const Nest& nest, const Purpose& purpose) {
  const DType dtype = purpose.settled.value_or(DType::kFloat);
  return dtype != DType::kFloat && dtype != DType::kInt64 && dtype != DType::kString &&
         (dtype != DType::kDouble || (nest.kinds() & kReals) == 0);
}

}  // namespace

bool IsByteBuffer(nb::handle object) {
  if (!PyMemoryView_Check(object.ptr())) return PyByteArray_Check(object.ptr());
  const Py_buffer* buffer = PyMemoryView_GET_BUFFER(object.ptr());
  return buffer->ndim == 1 && buffer->itemsize == 1;
}

bool ConvertLists(nb::handle object, const Purpose& purpose, Value& value) {
  const Nest nest(object.ptr(), purpose);
  const unsigned kinds = nest.kinds();
  if ((kinds & kOthers) != 0 || (kinds & (kNumPyIntegers | kReals)) == kNumPyIntegers) return false;
  if (kinds == 0) {
    const DType dtype = purpose.settled.value_or(DType::kFloat);
    value.view = Take(dtype == DType::kString ? TensorView::OfStrings({}, nest.shape())
                                              : TensorView::OfBytes(dtype, {}, nest.shape()));
    value.typeless = !purpose.settled;
    value.from_empty_list = true;
  } else if (kinds == kStrings) {
    // A memoryview can start the collector, whose finalizers may change the lists.
    std::vector<nb::object> items;
    items.reserve(nest.items().size());
    for (PyObject* item : nest.items()) items.push_back(nb::borrow(item));
    value.strings.reserve(items.size());
    value.string_owners.reserve(items.size());
    for (const nb::object& item : items) AddString(item, value);
    value.view = Take(TensorView::OfStrings(value.strings, nest.shape()));
  } else if ((kinds & kStrings) != 0) {
    Raise(PyExc_ValueError, "the list has both strings and numbers");
  } else if (NeedsCast(nest, purpose)) {
    const nb::handle type = reinterpret_cast<PyObject*>(NumPyType(*purpose.settled));
    value.owner = Helper("cast_numbers")(object, type, nb::bool_(purpose.named));
    const Bytes elements(PyArray_DATA(AsArray(value.owner)),
                         static_cast<size_t>(PyArray_NBYTES(AsArray(value.owner))));
    value.view = Take(TensorView::OfBytes(*purpose.settled, elements, nest.shape()));
  } else if ((kinds & kReals) != 0) {
    ConvertReals(nest, purpose, value);
  } else if (kinds == kBools && purpose.settled != DType::kFloat) {
    Gather<bool>(nest, value, [](PyObject* item) { return item == Py_True; });
  } else {
    ConvertIntegers(nest, purpose, value);
  }
  return true;
}

}  // namespace tenwire::python
