#include <algorithm>
#include <optional>

#include "oracle/checks.h"
#include "support/corpus.h"
#include "support/random.h"
#include "support/status.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::test {
namespace {

using oracle::TensorProto;

// The low `size` bytes of each value, back to back.
template <typename Values>
std::string LowBytes(const Values& values, size_t size) {
  std::string bytes;
  for (const auto& value : values) bytes.append(reinterpret_cast<const char*>(&value), size);
  return bytes;
}

std::string TypedBytes(const TensorProto& proto, DType dtype) {
  const std::string_view name = DTypeName(dtype);
  if (name == "float32") return LowBytes(proto.float_val(), 4);
  if (name == "float64") return LowBytes(proto.double_val(), 8);
  if (name == "complex64") return LowBytes(proto.scomplex_val(), 4);
  if (name == "complex128") return LowBytes(proto.dcomplex_val(), 8);
  if (name == "int64") return LowBytes(proto.int64_val(), 8);
  if (name == "uint32") return LowBytes(proto.uint32_val(), 4);
  if (name == "uint64") return LowBytes(proto.uint64_val(), 8);
  if (name == "bool") return LowBytes(proto.bool_val(), 1);
  if (name.ends_with("float16")) return LowBytes(proto.half_val(), 2);
  if (name.starts_with("float8") || name == "float4_e2m1fn") return proto.float8_val();
  return LowBytes(proto.int_val(), ElementSize(dtype));
}

std::optional<std::vector<std::string>> SplitStringList(const std::string& content, size_t count) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(content.data()),
                                            static_cast<int>(content.size()));
  std::vector<uint32_t> sizes(count);
  std::vector<std::string> strings(count);
  for (uint32_t& size : sizes) {
    if (!in.ReadVarint32(&size)) return std::nullopt;
  }
  for (size_t i = 0; i < count; ++i) {
    if (!in.ReadString(&strings[i], static_cast<int>(sizes[i]))) return std::nullopt;
  }
  return in.ExpectAtEnd() ? std::optional(strings) : std::nullopt;
}

// The elements that docs/format.md gives a decoded proto, or nullopt if it is to be refused.
std::optional<std::vector<std::string>> Elements(const TensorProto& proto, DType dtype,
                                                 size_t count) {
  const size_t size = ElementSize(dtype);
  const std::string& content = proto.tensor_content();
  std::vector<std::string> elements;
  if (count == 0) return elements;
  if (dtype == DType::kString) {
    if (!content.empty()) return SplitStringList(content, count);
    elements.assign(proto.string_val().begin(), proto.string_val().end());
  } else {
    if (!content.empty() && content.size() != count * size) return std::nullopt;
    if (dtype == DType::kBool && content.find_first_not_of("\0\1", 0, 2) != std::string::npos) {
      return std::nullopt;
    }
    const std::string bytes = content.empty() ? TypedBytes(proto, dtype) : content;
    for (size_t at = 0; at + size <= bytes.size(); at += size)
      elements.push_back(bytes.substr(at, size));
  }
  elements.resize(count, elements.empty() ? std::string(size, '\0') : elements.back());
  return elements;
}

}  // namespace

TensorProto Head(DType dtype, const std::vector<int64_t>& shape) {
  TensorProto proto;
  proto.set_dtype(static_cast<int>(dtype));
  proto.mutable_tensor_shape();
  for (const int64_t size : shape) proto.mutable_tensor_shape()->add_dim()->set_size(size);
  return proto;
}

std::string Canonical(DType dtype, const std::vector<int64_t>& shape,
                      const std::vector<std::string>& elements) {
  TensorProto proto = Head(dtype, shape);
  for (const std::string& element : elements) {
    (dtype == DType::kString ? proto.add_string_val() : proto.mutable_tensor_content())
        ->append(element);
  }
  return proto.SerializeAsString();
}

bool CheckTensor(const std::string& input) {
  constexpr uint64_t kFill = 1 << 20;
  SCOPED_TRACE(Hex(input));
  const std::vector<char> exact(input.begin(), input.end());  // So that ASan sees an overread.
  const absl::StatusOr<Tensor> ours =
      ParseTensor({exact.data(), exact.size()}, {.max_fill_bytes = kFill});
  TensorProto proto;
  if (!ParseQuietly(input, proto)) {
    EXPECT_TRUE(Fails(ours, Code::kInvalidArgument, "not a valid TensorProto"));
    return false;
  }
  std::vector<int64_t> shape;
  for (const auto& dim : proto.tensor_shape().dim()) shape.push_back(dim.size());
  const absl::StatusOr<DType> dtype = DTypeFromNumber(proto.dtype());
  const absl::StatusOr<uint64_t> count = CountElements(shape);
  // Past this, the fill limit may refuse it.
  if (count.value_or(0) > std::min<uint64_t>(10'000, kFill / (16 + input.size()))) return false;
  const auto elements = dtype.ok() && count.ok() ? Elements(proto, *dtype, *count) : std::nullopt;
  EXPECT_EQ(ours.ok(), elements.has_value()) << ours.status();
  if (!ours.ok() || !elements) return false;
  EXPECT_EQ(Hex(Ok(SerializeToString(*ours))), Hex(Canonical(*dtype, shape, *elements)));
  Tensor storage;
  const TensorView view = Ok(ViewOrParseTensor({exact.data(), exact.size()}, storage));
  EXPECT_EQ(Hex(Ok(SerializeToString(view))), Hex(Ok(SerializeToString(*ours))));
  EXPECT_EQ(ViewTensor(input).ok(), storage.num_elements() == 0);
  return true;
}

}  // namespace tenwire::test
