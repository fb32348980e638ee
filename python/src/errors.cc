#include "errors.h"

#include <cerrno>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tenwire/file.h"
#include "threads.h"

namespace tenwire::python {
namespace {

// Messages name files, whose names need not be UTF-8.
nb::object ToText(absl::string_view text) {
  return Own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

int SystemCauseOf(const absl::Status& status) {
  if (const int number = ErrnoOf(status)) return number;
  switch (status.code()) {
    case absl::StatusCode::kNotFound:
      return ENOENT;
    case absl::StatusCode::kAlreadyExists:
      return EEXIST;
    case absl::StatusCode::kPermissionDenied:
      return EACCES;
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kUnknown:
      return EIO;
    default:
      return 0;
  }
}

}  // namespace

void Raise(PyObject* type, const std::string& message) {
  PyErr_SetObject(type, ToText(message).ptr());
  throw nb::python_error();
}

void Raise(const absl::Status& status) {
  const std::string message(status.message());
  if (const int number = SystemCauseOf(status)) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(number, ToText(message)).ptr());
    throw nb::python_error();
  }
  if (absl::IsDataLoss(status)) Raise(Helper("DataLossError").ptr(), message);
  const bool memory =
      absl::IsResourceExhausted(status) && absl::StrContains(message, "out of memory");
  Raise(memory ? PyExc_MemoryError : PyExc_ValueError, message);
}

void RaiseAt(nb::python_error& error, const char* place, std::string_view name) {
  if (!error.matches(PyExc_ValueError)) throw std::move(error);
  Raise(PyExc_ValueError, absl::StrCat(place, " \"", absl::Utf8SafeCHexEscape(std::string(name)),
                                       "\": ", nb::str(error.value()).c_str()));
}

uint64_t ToCount(nb::handle value, const char* name, uint64_t most) {
  if (PyIndex_Check(value.ptr()) == 0) {
    Raise(PyExc_TypeError, absl::StrCat(name, " must be an integer, not ", TypeName(value)));
  }
  uint64_t count = 0;
  if (!nb::try_cast(Own(PyNumber_Index(value.ptr())), count) || count > most) {
    Raise(PyExc_ValueError, absl::StrCat(name, " must be from 0 to ", most));
  }
  return count;
}

SkipHandler ToSkipHandler(nb::handle callback) {
  if (callback.is_none()) return nullptr;
  return [shared = Share(nb::borrow(callback))](const SkippedRange& range) {
    const WithGil gil;
    (*shared)(Own(PyUnicode_DecodeFSDefault(range.file.c_str())), nb::int_(range.offset),
              nb::int_(range.size), ToText(range.cause), ToText(range.Describe()));
    return absl::OkStatus();
  };
}

}  // namespace tenwire::python
