// Dicts as Examples and SequenceExamples.

#ifndef TENWIRE_PYTHON_SRC_ROWS_H_
#define TENWIRE_PYTHON_SRC_ROWS_H_

#include <string_view>
#include <vector>

#include "arrays.h"
#include "python.h"
#include "tenwire/batch_encoder.h"
#include "tenwire/row_encoder.h"
#include "values.h"

namespace tenwire::python {

// The object itself if it is a plain dict, or else its items.
nb::object ToDict(nb::handle mapping);

// Calls `visit(key, value)`. Both stay valid during the call, whatever happens to the mapping.
template <typename Visit>
void ForEachItem(nb::handle mapping, Visit visit) {
  const nb::object dict = ToDict(mapping);
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(dict.ptr(), &position, &key, &value) != 0;) {
    visit(KeyOf(nb::borrow(key)), nb::borrow(value));
  }
}

class DictEncoder {
 public:
  explicit DictEncoder(const Schema& schema) : columns_(schema), rows_(columns_) {}

  // For batches that go to the same output.
  BatchEncoder& columns() { return columns_; }

  // Passes on the record of `features`; a SequenceExample if `lists` is not None.
  void Encode(nb::handle features, nb::handle lists, BatchEncoder::Consumer consume);

 private:
  bool TryAddScalar(std::string_view key, nb::handle object);
  void Add(std::string_view key, nb::handle object, bool in_steps);
  void AddSteps(std::string_view key, nb::handle steps);
  size_t AddLeadingEmptyTensors(std::string_view key, const nb::tuple& steps);

  BatchEncoder columns_;
  RowEncoder rows_;

  // What the current row borrows.
  std::vector<Value> values_;
  std::vector<nb::object> strings_;
};

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_ROWS_H_
