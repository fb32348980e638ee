#include "arrays.h"

#include "absl/strings/str_cat.h"
#include "dtypes.h"
#include "errors.h"
#include "tenwire/buffer.h"
#include "threads.h"

namespace tenwire::python {
namespace {

static_assert(sizeof(npy_intp) == sizeof(int64_t));

nb::object MakeArray(DType dtype, Shape shape, const char* elements, nb::handle marked_dtype = {}) {
  PyArray_Descr* type = marked_dtype.is_valid()
                            ? reinterpret_cast<PyArray_Descr*>(marked_dtype.ptr())
                            : NumPyType(dtype);
  Py_INCREF(type);
  return Own(PyArray_NewFromDescr(&PyArray_Type, type, static_cast<int>(shape.size()),
                                  reinterpret_cast<const npy_intp*>(shape.data()), nullptr,
                                  const_cast<char*>(elements),
                                  elements == nullptr ? 0 : NPY_ARRAY_CARRAY, nullptr));
}

}  // namespace

InputBytes::InputBytes(nb::handle object) {
  if (PyBytes_Check(object.ptr())) [[likely]] {
    owner_ = nb::borrow(object);
    view_ = {PyBytes_AS_STRING(object.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(object.ptr()))};
    return;
  }
  if (PyObject_CheckBuffer(object.ptr()) == 0) {
    Raise(PyExc_TypeError,
          absl::StrCat("expected bytes or another buffer, but found ", TypeName(object)));
  }
  owner_ = Own(PyMemoryView_GetContiguous(object.ptr(), PyBUF_READ, 'C'));
  const Py_buffer* buffer = PyMemoryView_GET_BUFFER(owner_.ptr());
  if (std::string_view(buffer->format) == "O") {
    Raise(PyExc_TypeError,
          "expected bytes, but found an array of objects; pass one element, or of a "
          "TensorFlow string, its numpy()");
  }
  view_ = {static_cast<const char*>(buffer->buf), static_cast<size_t>(buffer->len)};
}

std::string_view KeyOf(nb::handle key) {
  if (!PyUnicode_Check(key.ptr())) [[unlikely]] {
    Raise(PyExc_TypeError, absl::StrCat("a key must be a str, unlike ", nb::repr(key).c_str()));
  }
  if (PyUnicode_IS_COMPACT_ASCII(key.ptr())) [[likely]] {
    return {static_cast<const char*>(PyUnicode_DATA(key.ptr())),
            static_cast<size_t>(PyUnicode_GET_LENGTH(key.ptr()))};
  }
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(key.ptr(), &size);
  if (text == nullptr) throw nb::python_error();
  return {text, static_cast<size_t>(size)};
}

nb::object NewBytes(uint64_t size, absl::Span<char>& content) {
  nb::object bytes = Own(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  content = {PyBytes_AS_STRING(bytes.ptr()), size};
  PreferHugePages(content);
  return bytes;
}

nb::object ToBytes(std::string_view bytes) {
  constexpr size_t kLong = size_t{4} << 20;  // Takes long enough to let other threads run.
  if (bytes.size() < kLong) return Own(PyBytes_FromStringAndSize(bytes.data(), std::ssize(bytes)));
  absl::Span<char> content;
  nb::object copy = NewBytes(bytes.size(), content);
  Check(Released([&] { return Bytes(bytes).CopyTo(content.data()); }));
  return copy;
}

nb::object Serialized(const Encodable& message, uint64_t work) {
  absl::Span<char> content;
  nb::object bytes = NewBytes(Take(Released([&] { return message.EncodedSize(); }, work)), content);
  if (Take(Released([&] { return SerializeTo(message, content); }, content.size())) !=
      content.size()) {
    Raise(PyExc_ValueError, "the values were changed while they were being serialized");
  }
  return bytes;
}

nb::object NewArray(DType dtype, Shape shape) { return MakeArray(dtype, shape, nullptr); }

nb::object CopyToArray(const TensorView& view, nb::handle marked_dtype) {
  nb::object array = MakeArray(view.dtype(), view.shape(), nullptr, marked_dtype);
  char* elements = PyArray_BYTES(AsArray(array));
  if (view.dtype() != DType::kString) {
    Check(
        Released([&] { return view.CopyBytesTo({elements, view.byte_size()}); }, view.byte_size()));
    return array;
  }
  const StringList& strings = view.strings();
  for (size_t i = 0; i < strings.size(); ++i) {
    reinterpret_cast<PyObject**>(elements)[i] = ToBytes(strings[i].view()).release().ptr();
  }
  return array;
}

nb::object ViewAsArray(const TensorView& view, nb::handle owner, nb::handle marked_dtype) {
  if (view.num_elements() == 0) return MakeArray(view.dtype(), view.shape(), nullptr, marked_dtype);
  nb::object array = MakeArray(view.dtype(), view.shape(), view.bytes()->data(), marked_dtype);
  if (PyArray_SetBaseObject(AsArray(array), owner.inc_ref().ptr()) < 0) throw nb::python_error();
  return array;
}

}  // namespace tenwire::python
