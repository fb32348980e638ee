#include "dtypes.h"

#include <array>
#include <string_view>

#include "errors.h"

namespace tenwire::python {
namespace {

constexpr size_t kDTypeNumbers = static_cast<size_t>(DType::kFloat4E2M1FN) + 1;

DType Named(nb::handle dtype) {
  const nb::object name = Helper("dtype_name")(dtype);
  return Take(DTypeFromName(nb::cast<std::string_view>(name)));
}

template <typename T>
constexpr DType kOf = DTypeOf<T>();

}  // namespace

DType DTypeOfArray(PyArrayObject* array) {
  switch (PyArray_TYPE(array)) {
    case NPY_BOOL:
      return DType::kBool;
    case NPY_BYTE:
      return kOf<npy_byte>;
    case NPY_UBYTE:
      return kOf<npy_ubyte>;
    case NPY_SHORT:
      return kOf<npy_short>;
    case NPY_USHORT:
      return kOf<npy_ushort>;
    case NPY_INT:
      return kOf<npy_int>;
    case NPY_UINT:
      return kOf<npy_uint>;
    case NPY_LONG:
      return kOf<npy_long>;
    case NPY_ULONG:
      return kOf<npy_ulong>;
    case NPY_LONGLONG:
      return kOf<npy_longlong>;
    case NPY_ULONGLONG:
      return kOf<npy_ulonglong>;
    case NPY_HALF:
      return DType::kHalf;
    case NPY_FLOAT:
      return DType::kFloat;
    case NPY_DOUBLE:
      return DType::kDouble;
    case NPY_CFLOAT:
      return DType::kComplex64;
    case NPY_CDOUBLE:
      return DType::kComplex128;
    default:
      break;
  }
  // The types of ml_dtypes are classes with TensorFlow's names. Asking NumPy takes far longer.
  constexpr std::string_view kPackage = "ml_dtypes.";
  const std::string_view name = PyArray_DESCR(array)->typeobj->tp_name;
  if (name.starts_with(kPackage)) return Take(DTypeFromName(name.substr(kPackage.size())));
  return Named(reinterpret_cast<PyObject*>(PyArray_DESCR(array)));
}

DType ToDType(nb::handle dtype) {
  if (std::string_view name; nb::try_cast(dtype, name)) {
    if (const absl::StatusOr<DType> named = DTypeFromName(name); named.ok()) return *named;
  }
  for (const DType common : {DType::kFloat, DType::kInt64, DType::kUInt8, DType::kDouble}) {
    PyArray_Descr* type = NumPyType(common);
    if (dtype.is(reinterpret_cast<PyObject*>(type)) || dtype.is(nb::handle(type->typeobj))) {
      return common;
    }
  }
  return Named(dtype);
}

PyArray_Descr* NumPyType(DType dtype) {
  static std::array<nb::handle, kDTypeNumbers> types;
  nb::handle& type = types[static_cast<size_t>(dtype)];
  if (!type.is_valid()) type = Helper("numpy_dtype")(nb::cast(DTypeName(dtype))).release();
  return reinterpret_cast<PyArray_Descr*>(type.ptr());
}

}  // namespace tenwire::python
