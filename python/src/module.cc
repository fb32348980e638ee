#include "errors.h"
#include "python.h"
#include "threads.h"

namespace tenwire::python {

nb::object Helper(const char* name) {
  static nb::handle helpers;  // Not initialized here, since importing can let other threads in.
  if (!helpers.is_valid()) helpers = nb::module_::import_("tenwire._helpers").release();
  return helpers.attr(name);
}

}  // namespace tenwire::python

NB_MODULE(_core, module) {
  namespace python = tenwire::python;
  if (PyArray_ImportNumPyAPI() < 0) throw nanobind::python_error();
  nanobind::set_leak_warnings(false);  // Daemon threads may hold objects to the end.
  module.attr("VERSION") = TENWIRE_VERSION;
  module.def("note_fork", python::NoteFork);
  python::DefineArrow(module);
  python::DefineBatches(module);
  python::DefineSchema(module);
  python::DefineExamples(module);
  python::DefineLoader(module);
  python::DefineReader(module);
  python::DefineTensors(module);
  python::DefineWriter(module);
}
