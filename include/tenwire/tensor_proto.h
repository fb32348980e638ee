// Parsing TensorProto, and encoding it without a copy. For the other ways to encode, see
// encodable.h.

#ifndef TENWIRE_TENSOR_PROTO_H_
#define TENWIRE_TENSOR_PROTO_H_

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "tenwire/bytes.h"
#include "tenwire/dtype.h"
#include "tenwire/tensor.h"

namespace tenwire {

// A TensorProto in two pieces, for writev or a socket: `header`, then `payload`.
struct EncodedTensor {
  absl::InlinedVector<char, 64> header;
  Bytes payload;  // The tensor's own elements, borrowed.
};

// Encodes without copying the elements. Fails with kFailedPrecondition if they cannot be sent as
// they are: strings, strided or big-endian views, and bools that are behind a ByteProvider or have
// a byte other than 0 or 1.
absl::StatusOr<EncodedTensor> EncodeTensor(const TensorView& tensor);

// Returns only the header, without reading the elements. The caller appends them row-major and
// little-endian, with each bool as 0 or 1.
absl::StatusOr<absl::InlinedVector<char, 64>> EncodeTensorHeader(const TensorView& tensor);

// The same for strings, whose proto is this header and then each string after its prefix. The
// caller keeps their sum within kMaxMessageBytes.
absl::StatusOr<absl::InlinedVector<char, 64>> EncodeStringsHeader(const TensorView& tensor);
absl::InlinedVector<char, 8> EncodeStringPrefix(uint32_t size);

struct ParseOptions {
  // If set, any other dtype is an error.
  std::optional<DType> dtype = std::nullopt;

  // A proto may spell out fewer values than its shape holds; the rest repeat the last one or are
  // zero. This limits the bytes made up that way, since a dozen bytes can ask for terabytes.
  uint64_t max_fill_bytes = uint64_t{1} << 30;
};

// Parses a TensorProto into a view of `proto`, without a copy.
//
// Fails with kFailedPrecondition if the proto is valid but its elements have to be decoded, as
// strings and most typed fields do; ParseTensor reads those. Bad input is kInvalidArgument.
absl::StatusOr<TensorView> ViewTensor(std::string_view proto, const ParseOptions& options = {});
template <std::same_as<std::string> Temporary>
void ViewTensor(Temporary&& proto, const ParseOptions& options = {}) = delete;

// Parses every TensorProto that tf.io.parse_tensor accepts, except resources and variants.
//
// Bad input is kInvalidArgument, and input past `max_fill_bytes` is kResourceExhausted.
absl::StatusOr<Tensor> ParseTensor(std::string_view proto, const ParseOptions& options = {});

// Reads what ParseTensor does, with the fewest copies. What has to be decoded is left in `storage`.
// The view needs both that and `proto`, since strings stay where they are.
absl::StatusOr<TensorView> ViewOrParseTensor(std::string_view proto, Tensor& storage,
                                             const ParseOptions& options = {});

}  // namespace tenwire

#endif  // TENWIRE_TENSOR_PROTO_H_
