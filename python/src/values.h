// Python's values as tensors.

#ifndef TENWIRE_PYTHON_SRC_VALUES_H_
#define TENWIRE_PYTHON_SRC_VALUES_H_

#include <optional>
#include <string_view>
#include <vector>

#include "python.h"
#include "tenwire/batch.h"
#include "tenwire/batch_encoder.h"
#include "tenwire/buffer.h"
#include "tenwire/tensor.h"

namespace tenwire::python {

// What decides the dtype of Python's own numbers, which have none.
struct Purpose {
  // A tensor by itself gets the dtype that TensorFlow would choose.
  static Purpose Alone() { return {}; }

  // A feature gets its key's dtype, if that is settled and suits the numbers.
  static Purpose Feature(const BatchEncoder& encoder, std::string_view key, bool in_steps) {
    return {true, encoder.DTypeOf(key, in_steps), encoder.schema().Find(key) != nullptr};
  }

  bool feature = false;
  std::optional<DType> settled = std::nullopt;
  bool named = false;  // A schema has settled it, and so allows rounding.
};

// A view, and all that it borrows. It may be moved, and read without the GIL.
struct Value {
  TensorView view;
  Column::Storage storage = Column::Storage::kByValue;
  bool typeless = false;         // An empty list, of which nothing tells the dtype.
  bool from_empty_list = false;  // Python lists with no items, which do not tell the rank either.

  nb::object owner;
  nb::ndarray<nb::ro> exported;
  Tensor unpacked;  // The sub-byte elements of `exported`, one per byte.
  Buffer numbers;
  std::vector<std::string_view> strings;
  std::vector<nb::object> string_owners;
};

// Converts a scalar, nested lists, an array, a buffer, a DLPack tensor or a tenwire.Tensor. Only
// Python's own numbers, fixed-width text and DLPack's sub-byte elements are copied.
Value ToValue(nb::handle object, const Purpose& purpose);

// Makes an array with no elements equivalent to Python's empty list, if its key would otherwise
// refuse it for its dtype, or for being a list among tensors. Keeps the shape.
void TreatAsEmptyList(const Purpose& purpose, Value& value);

// Adds a str or bytes to `value.strings`, or returns false for any other object.
bool AddString(nb::handle object, Value& value);

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_VALUES_H_
