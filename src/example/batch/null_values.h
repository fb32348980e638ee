// The placeholder values of a null cell, for consumers that ignore the validity bitmap.

#ifndef TENWIRE_SRC_EXAMPLE_BATCH_NULL_VALUES_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_NULL_VALUES_H_

#include <cstdint>

#include "tenwire/dtype.h"

namespace tenwire::internal {

// Writes `count` elements to `out`: NaN, or the minimum if `dtype` has no NaN. Not for kString.
void FillNullValues(DType dtype, uint64_t count, char* out);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_NULL_VALUES_H_
