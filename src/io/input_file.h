#ifndef TENWIRE_SRC_IO_INPUT_FILE_H_
#define TENWIRE_SRC_IO_INPUT_FILE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "io/descriptor.h"
#include "tenwire/file.h"

namespace tenwire::internal {

// Errors call the file `name`, and so does the one that `file` may hold.
absl::StatusOr<std::unique_ptr<InputFile>> ToInputFile(absl::StatusOr<Descriptor> file,
                                                       std::string name);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_IO_INPUT_FILE_H_
