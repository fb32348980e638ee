#include "dlpack.h"

#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "errors.h"
#include "tenwire/packed.h"
#include "threads.h"

namespace tenwire::python {
namespace {

// The fields of DLManagedTensorVersioned that precede the tensor. nanobind does not expose them.
struct VersionedHeader {
  uint32_t major_version;
  uint32_t minor_version;
  void* manager_context;
  void (*deleter)(void*);
  uint64_t flags;
};

// Returns the flags of a versioned capsule, and 0 for an unversioned one.
uint64_t ReadDlpackFlags(nb::handle capsule) {
  constexpr const char* kName = "dltensor_versioned";
  if (PyCapsule_IsValid(capsule.ptr(), kName) == 0) return 0;
  const auto* header = static_cast<VersionedHeader*>(PyCapsule_GetPointer(capsule.ptr(), kName));
  if (header->major_version != 1) {
    Raise(PyExc_ValueError, absl::StrCat("the tensor has DLPack major version ",
                                         header->major_version, "; expected 1"));
  }
  return header->flags;
}

DType ConvertDlpackDType(nb::dlpack::dtype type, bool padded) {
  // Indexed by DLDataTypeCode. Below kFirstCompleteName, the bit count completes the name.
  static constexpr auto kNames = std::to_array<const char*>(
      {"int", "uint", "float", "handle", "bfloat", "complex", "bool", "float8_e3m4", "float8_e4m3",
       "float8_e4m3b11fnuz", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz",
       "float8_e8m0fnu", "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"});
  constexpr uint8_t kFirstCompleteName = 6;
  std::string name = type.code < kNames.size() ? kNames[type.code] : "unknown";
  if (type.code < kFirstCompleteName) absl::StrAppend(&name, type.bits);
  const absl::StatusOr<DType> dtype = DTypeFromName(name);
  const bool known = dtype.ok() && type.bits == ElementBits(*dtype);
  const bool packed_vector =
      type.bits < 8 && !padded && type.lanes > 1 && type.bits * type.lanes % 8 == 0;
  if (known && (type.lanes == 1 || packed_vector)) return *dtype;
  Raise(PyExc_ValueError,
        absl::StrCat("TensorFlow has no dtype for the DLPack type ", name, " (code=", type.code,
                     ", bits=", type.bits, ", lanes=", type.lanes, padded ? ", padded)" : ")"));
}

int64_t MultiplyOrThrow(int64_t count, int64_t factor) {
  int64_t product = 0;
  if (!__builtin_mul_overflow(count, factor, &product)) return product;
  Raise(PyExc_ValueError, absl::StrCat("the DLPack size or stride ", count, " is out of range"));
}

// The lanes of a vector type extend the last axis, as in safetensors: PyTorch's float4_e2m1fn_x2 of
// shape [m, n] becomes float4_e2m1fn of shape [m, 2 * n].
void UnpackDlpack(DType dtype, Value& value) {
  const nb::ndarray<nb::ro>& tensor = value.exported;
  const int64_t lane_count = tensor.dtype().lanes;
  std::vector<int64_t> shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
  std::vector<int64_t> strides(tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim());
  std::vector<int64_t> result_shape = shape;
  if (lane_count > 1) {
    if (result_shape.empty()) result_shape.push_back(1);
    result_shape.back() = MultiplyOrThrow(result_shape.back(), lane_count);
    for (int64_t& stride : strides) stride = MultiplyOrThrow(stride, lane_count);
    shape.push_back(lane_count);
    strides.push_back(1);
  }
  value.unpacked = Take(Released([&] { return UnpackTensor(dtype, tensor.data(), shape, strides); },
                                 Take(CountElements(shape))));
  value.view = Take(value.unpacked.view().Reshaped(result_shape));
}

// DLPack does not specify the padding bits. Clearing them gives equal values equal bytes.
void ClearPaddingBits(Value& value) {
  const auto mask = static_cast<char>((1U << ElementBits(value.view.dtype())) - 1);
  Check(Released(
      [&]() -> absl::Status {
        TENWIRE_ASSIGN_OR_RETURN(value.unpacked, Tensor::CopyOf(value.view));
        for (char& byte : value.unpacked.mutable_bytes()) byte = static_cast<char>(byte & mask);
        return absl::OkStatus();
      },
      value.view.byte_size()));
  value.view = value.unpacked.view();
}

}  // namespace

bool ImportDlpack(nb::handle object, Value& value) {
  constexpr uint64_t kSubByteTypePadded = 1U << 2;  // DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED.
  constexpr int kPinnedHost = 3;                    // kDLCUDAHost.
  if (!nb::hasattr(object, "__dlpack__")) return false;
  const nb::object capsule = Helper("export_dlpack")(object);
  if (capsule.is_none()) return false;
  const bool padded = (ReadDlpackFlags(capsule) & kSubByteTypePadded) != 0;
  nb::ndarray<nb::ro>& tensor = value.exported;
  if (!nb::try_cast(capsule, tensor, false)) return false;
  if (tensor.device_type() != nb::device::cpu::value && tensor.device_type() != kPinnedHost) {
    Raise(PyExc_ValueError, "the tensor is on another device; copy it to the CPU first");
  }
  const DType dtype = ConvertDlpackDType(tensor.dtype(), padded);
  const bool sub_byte = ElementBits(dtype) < 8;
  if (sub_byte && !padded) {
    UnpackDlpack(dtype, value);
    return true;
  }
  std::vector<int64_t> strides(tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim());
  for (int64_t& stride : strides) {
    stride = MultiplyOrThrow(stride, static_cast<int64_t>(ElementSize(dtype)));
  }
  value.view = Take(
      TensorView::OfStrided(dtype, tensor.data(), {tensor.shape_ptr(), tensor.ndim()}, strides));
  if (sub_byte) ClearPaddingBits(value);
  return true;
}

}  // namespace tenwire::python
