// Imports tensors through the DLPack protocol.

#ifndef TENWIRE_PYTHON_SRC_DLPACK_H_
#define TENWIRE_PYTHON_SRC_DLPACK_H_

#include "python.h"
#include "values.h"

namespace tenwire::python {

// Sets `value` to a view of the exported tensor. Sub-byte elements are copied to one per byte.
// Returns false if `object` does not export its tensor, as happens with TensorFlow's strings.
bool ImportDlpack(nb::handle object, Value& value);

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_DLPACK_H_
