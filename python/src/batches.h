// Decoded batches as dicts of arrays.

#ifndef TENWIRE_PYTHON_SRC_BATCHES_H_
#define TENWIRE_PYTHON_SRC_BATCHES_H_

#include <memory>

#include "python.h"
#include "schema.h"
#include "tenwire/batch.h"

namespace tenwire::python {

// Hands a batch over to Python. What is made from it keeps its memory alive.
class SharedBatch {
 public:
  explicit SharedBatch(Batch batch);

  // A dict of arrays, or with `arrow` an object for the Arrow C data interface.
  nb::object Convert(const PreparedSchema& schema, bool arrow) const;

  // The values of the first row, as two dicts: the features, and the feature lists.
  nb::tuple FirstRow(const PreparedSchema& schema) const;

  // The bytes of the batch, if anything but this object still keeps them alive.
  uint64_t MemoryInUse() const;

 private:
  nb::object ToArray(const TensorView& view, nb::handle marked_dtype = {}) const;
  nb::object ToArray(absl::Span<const int64_t> offsets) const;
  nb::object ToCell(const Column& column, size_t index) const;
  nb::object ToColumn(const Column& column, const FeatureSpec& spec, nb::handle marked_dtype) const;

  nb::object owner_;
  const Batch* batch_;
};

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_BATCHES_H_
