// The APIs of Python, nanobind and NumPy, and the parts of the module.

#ifndef TENWIRE_PYTHON_SRC_PYTHON_H_
#define TENWIRE_PYTHON_SRC_PYTHON_H_

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

// The sources are compiled as one, so they share NumPy's table of functions.
#define NPY_NO_DEPRECATED_API NPY_2_3_API_VERSION
#define NPY_TARGET_VERSION NPY_2_3_API_VERSION
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>

namespace tenwire::python {

namespace nb = nanobind;

// Owns the result of a function of Python's C API, or throws its error.
inline nb::object Own(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

inline PyArrayObject* AsArray(nb::handle array) {
  return reinterpret_cast<PyArrayObject*>(array.ptr());
}

// A name of the Python module tenwire._helpers.
nb::object Helper(const char* name);

void DefineArrow(nb::module_& module);
void DefineBatches(nb::module_& module);
void DefineExamples(nb::module_& module);
void DefineLoader(nb::module_& module);
void DefineReader(nb::module_& module);
void DefineSchema(nb::module_& module);
void DefineTensors(nb::module_& module);
void DefineWriter(nb::module_& module);

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_PYTHON_H_
