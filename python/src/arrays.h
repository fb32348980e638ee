// Bytes from Python, and bytes and arrays for it.

#ifndef TENWIRE_PYTHON_SRC_ARRAYS_H_
#define TENWIRE_PYTHON_SRC_ARRAYS_H_

#include <cstdint>
#include <string_view>

#include "absl/types/span.h"
#include "python.h"
#include "tenwire/encodable.h"
#include "tenwire/tensor.h"

namespace tenwire::python {

// The bytes of any object with the buffer protocol, which is kept from being resized. Only one that
// has gaps is copied.
class InputBytes {
 public:
  explicit InputBytes(nb::handle object);

  std::string_view view() const { return view_; }

 private:
  nb::object owner_;
  std::string_view view_;
};

// The UTF-8 of a str that is a key, which the str owns.
std::string_view KeyOf(nb::handle key);

// A bytes object, and its content to fill in.
nb::object NewBytes(uint64_t size, absl::Span<char>& content);

nb::object ToBytes(std::string_view bytes);

// `work` is roughly the size of the message.
nb::object Serialized(const Encodable& message, uint64_t work);

// An array whose elements are uninitialized.
nb::object NewArray(DType dtype, Shape shape);

// A copy. Strings become bytes objects. `marked_dtype`, if it is valid, replaces the array's dtype,
// from which it may differ only in its metadata.
nb::object CopyToArray(const TensorView& view, nb::handle marked_dtype = {});

// An array of the same aligned memory, which `owner` keeps alive. Not for strings.
nb::object ViewAsArray(const TensorView& view, nb::handle owner, nb::handle marked_dtype = {});

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_ARRAYS_H_
