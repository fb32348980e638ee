// Errors and options, between C++ and Python. All of this needs the GIL.

#ifndef TENWIRE_PYTHON_SRC_ERRORS_H_
#define TENWIRE_PYTHON_SRC_ERRORS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "python.h"
#include "tenwire/skipped_range.h"

namespace tenwire::python {

// Throws an OSError for a fault of a file, and a ValueError for one of the data.
[[noreturn]] void Raise(const absl::Status& status);
[[noreturn]] void Raise(PyObject* type, const std::string& message);

inline void Check(const absl::Status& status) {
  if (!status.ok()) [[unlikely]]
    Raise(status);
}

template <typename T>
T Take(absl::StatusOr<T>&& result) {
  if (!result.ok()) [[unlikely]]
    Raise(result.status());
  return *std::move(result);
}

// Throws `error` again. If it is about a value, `place` and the quoted `name` come before it.
[[noreturn]] void RaiseAt(nb::python_error& error, const char* place, std::string_view name);

template <typename Step>
auto At(const char* place, std::string_view name, Step step) {
  try {
    return step();
  } catch (nb::python_error& error) {
    RaiseAt(error, place, name);
  }
}

inline std::string TypeName(nb::handle object) { return Py_TYPE(object.ptr())->tp_name; }

// A whole number from 0 to `most`, which errors call `name`.
uint64_t ToCount(nb::handle value, const char* name, uint64_t most = UINT64_MAX);

// Passes each range to `callback`, from a thread that has released the GIL. Null for None.
SkipHandler ToSkipHandler(nb::handle callback);

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_ERRORS_H_
