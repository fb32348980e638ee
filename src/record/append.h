#ifndef TENWIRE_SRC_RECORD_APPEND_H_
#define TENWIRE_SRC_RECORD_APPEND_H_

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "tenwire/file.h"
#include "tenwire/record_writer.h"

namespace tenwire::internal {

// Opens or starts a record file for RecordWriter::Append, once its tail has been found sound.
absl::StatusOr<std::unique_ptr<OutputFile>> OpenLog(const std::filesystem::path& path,
                                                    const AppendOptions& options);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_APPEND_H_
