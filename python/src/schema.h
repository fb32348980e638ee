#ifndef TENWIRE_PYTHON_SRC_SCHEMA_H_
#define TENWIRE_PYTHON_SRC_SCHEMA_H_

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "python.h"
#include "tenwire/batch_decoder.h"
#include "tenwire/schema.h"
#include "threads.h"

namespace tenwire::python {

// A schema, and what decoding with it would otherwise make anew for each batch.
class PreparedSchema {
 public:
  explicit PreparedSchema(Schema schema);

  const Schema& get() const { return schema_; }

  // The keys as str, in the schema's order.
  const std::vector<nb::object>& keys() const { return keys_; }

  // For each feature, a NumPy dtype whose metadata tells write_batch the feature's storage. It is
  // an invalid object if the values alone give that storage.
  const std::vector<nb::object>& marked_dtypes() const { return marked_dtypes_; }

  // Safe on several threads.
  Batch Decode(absl::Span<const std::string_view> records, nb::handle max_fill_bytes);

 private:
  Schema schema_;
  std::vector<nb::object> keys_;
  std::vector<nb::object> marked_dtypes_;
  std::unique_ptr<ProcessLocal<BatchDecoder>> idle_;
};

// The schema of an argument that may be None.
inline Schema SchemaOrNone(const PreparedSchema* schema) {
  return schema == nullptr ? Schema() : schema->get();
}

DecodeOptions ToDecodeOptions(nb::handle max_fill_bytes);

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_SCHEMA_H_
