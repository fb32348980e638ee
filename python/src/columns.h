// A dict of arrays as columns.

#ifndef TENWIRE_PYTHON_SRC_COLUMNS_H_
#define TENWIRE_PYTHON_SRC_COLUMNS_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "python.h"
#include "tenwire/batch.h"
#include "tenwire/batch_encoder.h"
#include "values.h"

namespace tenwire::python {

// Columns and all that they borrow. They may be moved, and read without the GIL.
class Columns {
 public:
  // `encoder` tells the types that are settled. A column of only None and empty lists is left out.
  Columns(nb::handle batch, const BatchEncoder& encoder);

  // If every column was left out, adds one of them with all rows null, so that the rows are kept.
  void KeepRowCount();

  absl::Span<const Column> get() const { return columns_; }

 private:
  void Add(std::string_view key, nb::handle object, const BatchEncoder& encoder);
  absl::Span<const int64_t> CopyOffsets(nb::handle array);

  std::vector<Column> columns_;
  std::optional<Column> omitted_column_;
  std::vector<uint8_t> omitted_validity_;
  std::deque<std::string> keys_;
  std::deque<Value> values_;
  std::deque<std::vector<int64_t>> offsets_;
};

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_COLUMNS_H_
