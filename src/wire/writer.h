// Measuring and writing fields. All fields that Tenwire writes have numbers below 16, so a tag is
// one byte.

#ifndef TENWIRE_SRC_WIRE_WRITER_H_
#define TENWIRE_SRC_WIRE_WRITER_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "base/output.h"
#include "tenwire/bytes.h"
#include "wire/format.h"
#include "wire/varints.h"

namespace tenwire::internal {

// The size of a length-delimited field with `size` bytes in it.
inline uint64_t FieldSize(uint64_t size) { return size + (size < 0x80 ? 2 : 1 + VarintSize(size)); }

// The Put functions return the end of what they wrote.
inline char* PutVarintField(char* out, uint32_t number, uint64_t value) {
  *out = static_cast<char>(VarintTag(number));
  return PutVarint(out + 1, value);
}

// Writes the tag and length of a field whose `size` bytes follow.
inline char* PutFieldStart(char* out, uint32_t number, uint64_t size) {
  *out = static_cast<char>(BytesTag(number));
  return PutVarint(out + 1, size);
}

// A repeated bytes field. The size stops growing once it is above kMaxMessageBytes.
uint64_t MeasureStrings(const StringList& values);
void WriteStrings(Output& out, uint32_t number, const StringList& values);

// The body of a packed field, from little-endian int64 values. Writing fails if the values no
// longer have the measured `size`.
absl::StatusOr<uint64_t> MeasureVarints(const Bytes& values);
void WriteVarints(Output& out, const Bytes& values, uint64_t size);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_WIRE_WRITER_H_
