// The field numbers of TensorFlow Serving's messages.

#ifndef TENWIRE_SRC_SERVING_FIELDS_H_
#define TENWIRE_SRC_SERVING_FIELDS_H_

#include <cstdint>

namespace tenwire::internal {

enum RequestField : uint8_t { kRequestModel = 1, kRequestInputs = 2, kRequestFilter = 3 };
enum ResponseField : uint8_t { kResponseOutputs = 1, kResponseModel = 2 };
enum ModelField : uint8_t {
  kModelName = 1,
  kModelVersion = 2,
  kModelSignature = 3,
  kModelLabel = 4
};

// In google.protobuf.Int64Value, which wraps the version.
inline constexpr uint32_t kWrappedField = 1;

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_SERVING_FIELDS_H_
