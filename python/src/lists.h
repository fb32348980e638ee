// Python's own numbers and strings, alone or in nested lists.

#ifndef TENWIRE_PYTHON_SRC_LISTS_H_
#define TENWIRE_PYTHON_SRC_LISTS_H_

#include "python.h"
#include "values.h"

namespace tenwire::python {

// Whether it is a bytearray, or a flat memoryview of bytes.
bool IsByteBuffer(nb::handle object);

// Returns false, with `value` as it was, if `object` is or holds anything else.
bool ConvertLists(nb::handle object, const Purpose& purpose, Value& value);

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_LISTS_H_
