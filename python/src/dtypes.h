// The dtypes of NumPy.

#ifndef TENWIRE_PYTHON_SRC_DTYPES_H_
#define TENWIRE_PYTHON_SRC_DTYPES_H_

#include "python.h"
#include "tenwire/dtype.h"

namespace tenwire::python {

// Of an array of numbers, whatever its byte order.
DType DTypeOfArray(PyArrayObject* array);

// From a name, from whatever numpy.dtype takes, or from an object with a name, like TensorFlow's.
DType ToDType(nb::handle dtype);

// Borrowed. Strings are objects, and quantized types are structures of one field, as in TensorFlow.
PyArray_Descr* NumPyType(DType dtype);

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_DTYPES_H_
