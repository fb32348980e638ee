#include "record/damage.h"

#include "base/text.h"
#include "record/frame.h"
#include "tenwire/skipped_range.h"

namespace tenwire {

std::string SkippedRange::Describe() const {
  return internal::Cat(file, ": skipped ", size, " bytes at byte ", offset, ": ", cause);
}

namespace internal {

std::string RecordPlace::Describe() const {
  return Cat(file, ": record ", record, " at byte ", offset);
}

absl::Status RecordPlace::Damaged(std::string_view cause) const {
  return absl::DataLossError(
      Cat(Describe(), ": ", cause, "; `tenwire repair` can save the intact records"));
}

absl::Status RecordPlace::TooLong(uint64_t length, uint64_t limit) const {
  return absl::ResourceExhaustedError(Cat(Describe(), ": the record has ", length,
                                          " bytes, above the limit of ", limit,
                                          "; if the file is trusted, raise the record size limit"));
}

std::string NameRecord(std::string_view file, uint64_t record) {
  return Cat(file, ": record ", record);
}

std::string_view BadHeader(uint64_t offset) {
  return offset == 0 ? "length checksum mismatch (is this a TFRecord file?)"
                     : "length checksum mismatch";
}

std::string CutShort(uint64_t length, uint64_t present) {
  if (present < kHeaderSize)
    return Cat("the file ends ", present, " bytes into the record's header");
  return Cat("the file is cut short: the header announces ", length,
             " bytes and a checksum, but only ", present - kHeaderSize, " bytes follow");
}

absl::Status CompressedError(std::string_view file, std::string_view action) {
  return absl::FailedPreconditionError(
      Cat(file, ": a compressed file cannot be ", action,
          "; convert it first, with `tenwire convert FILE -o OUT --compression none`"));
}

}  // namespace internal
}  // namespace tenwire
