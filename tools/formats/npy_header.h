// The header of NumPy's .npy format: a magic string, a version, and a Python dict as text.

#ifndef TENWIRE_TOOLS_FORMATS_NPY_HEADER_H_
#define TENWIRE_TOOLS_FORMATS_NPY_HEADER_H_

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenwire/dtype.h"
#include "tenwire/stream.h"

namespace tenwire::tool {

struct NpyHeader {
  char kind = 'f';  // NumPy's letter: b, i, u, f, c, S, U or V.
  int64_t item_size = 0;
  std::endian order = std::endian::little;
  bool fortran_order = false;
  std::vector<int64_t> shape;
};

// Reads a header, or returns nullopt if the source is at its end. Read errors name the source
// themselves; all others are given `name`.
absl::StatusOr<std::optional<NpyHeader>> ReadNpyHeader(Source& source, const std::string& name);

// The header, in version 1, of a little-endian array in C order.
std::string FormatNpyHeader(const NpyHeader& header);

// The dtype of the elements, or nullopt if they are raw bytes (kind V).
std::optional<DType> NpyDType(const NpyHeader& header);

// NumPy's letter for `dtype`; V if it has no such type.
char NpyKind(DType dtype);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_NPY_HEADER_H_
