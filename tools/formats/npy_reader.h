#ifndef TENWIRE_TOOLS_FORMATS_NPY_READER_H_
#define TENWIRE_TOOLS_FORMATS_NPY_READER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/npy_header.h"
#include "formats/npy_strings.h"
#include "shell/input.h"
#include "tenwire/tensor.h"

namespace tenwire::tool {

// Reads the arrays of a .npy file as tensors. There is usually one, but calling numpy.save again on
// an open file adds more. An array in C order streams; one in Fortran order is held in memory.
class NpyReader final : private ByteProvider {
 public:
  // With `dtype`, the bits of the elements are taken as that type; with `only_raw`, just those of
  // raw items.
  NpyReader(std::unique_ptr<Source> source, std::string name, std::optional<DType> dtype,
            bool only_raw = false);
  NpyReader(const NpyReader&) = delete;
  NpyReader& operator=(const NpyReader&) = delete;

  // Moves to the next array, and returns false at the end. A file with no array is an error.
  absl::StatusOr<bool> NextArray();

  // The same for a source that is only the elements, little-endian, of the dtype given above.
  absl::Status StartBareArray(Shape shape);

  // Fails if anything follows the array that was read.
  absl::Status CheckEnd();

  const std::string& name() const { return name_; }
  DType dtype() const { return strings_ ? DType::kString : items_.dtype(); }
  Shape shape() const { return header_.shape; }

  // Either the whole array, or all of its rows in order, are to be read after NextArray. A view
  // must be read once, before the next call.
  absl::StatusOr<TensorView> Whole();
  absl::StatusOr<TensorView> NextRows(int64_t count);

  // Checks that the array can be read by rows, and says how many to take at once.
  absl::StatusOr<int64_t> ChooseBlock();

 private:
  absl::Status Read(uint64_t offset, absl::Span<char> out) const override;
  absl::StatusOr<DType> ChooseDType() const;
  absl::Status StartArray(DType dtype);
  absl::Status LoadIfFortran();
  absl::Status CheckSize(const TensorView& tensor) const;
  absl::Status CheckSubByteRange(std::string_view bytes) const;
  absl::Status CutShort(uint64_t present) const;

  std::unique_ptr<Source> source_;
  std::string file_name_;
  std::optional<DType> dtype_;
  bool only_raw_;
  uint64_t arrays_ = 0;

  // Of the current array.
  std::string name_;
  NpyHeader header_;
  TensorView items_;  // Strings appear as uint8, with one more axis for their bytes.
  std::unique_ptr<NpyStrings> strings_;
  LoadedBytes loaded_;
  int64_t next_row_ = 0;
  Buffer block_;
};

// An array of an archive, or of a name=file argument, at its start.
struct NamedArray {
  std::string key;
  std::unique_ptr<NpyReader> reader;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_NPY_READER_H_
