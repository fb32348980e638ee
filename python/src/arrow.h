// Columns through the Arrow C data interface.

#ifndef TENWIRE_PYTHON_SRC_ARROW_H_
#define TENWIRE_PYTHON_SRC_ARROW_H_

#include <memory>
#include <optional>

#include "absl/types/span.h"
#include "python.h"
#include "tenwire/batch.h"

namespace tenwire::python {

// An object with `__arrow_c_array__`. `owner` keeps the columns alive.
nb::object ToArrow(absl::Span<const Column> columns, std::shared_ptr<void> owner);

// Returns the columns of an ArrowBatch, which borrow from it, or nullopt for any other object.
std::optional<absl::Span<const Column>> GetArrowColumns(nb::handle batch);

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_ARROW_H_
