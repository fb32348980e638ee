// Writing arrays as records.

#ifndef TENWIRE_TOOLS_FORMATS_ARRAYS_H_
#define TENWIRE_TOOLS_FORMATS_ARRAYS_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "formats/npy_reader.h"
#include "shell/arguments.h"
#include "tenwire/batch_encoder.h"
#include "tenwire/record_writer.h"

namespace tenwire::tool {

class ArrayWriter {
 public:
  ArrayWriter(const Arguments& arguments, RecordWriter& writer)
      : arguments_(arguments), writer_(writer) {}

  // A TensorProto for each array of a file, or with --split for each of its rows.
  absl::Status WriteTensors(NpyReader& file);

  // An Example for each row, or with --whole just one. `name` is for errors about all arrays.
  absl::Status WriteExamples(std::vector<NamedArray> arrays, const std::string& name);

  // Fails if --type named an array that never came.
  absl::Status CheckTypesWereUsed() const;

  // A line for each feature.
  std::vector<std::string> DescribeTypes() const;

 private:
  absl::Status WriteWhole(std::vector<NamedArray>& arrays, const std::string& name);
  absl::Status WriteRows(std::vector<NamedArray>& arrays, const std::string& name);
  absl::StatusOr<Column> StartColumn(const NamedArray& array, std::vector<FeatureSpec>& specs);
  void NoteType(const std::string& key, const std::string& type);

  const Arguments& arguments_;
  RecordWriter& writer_;
  BatchEncoder encoder_;
  std::map<std::string, std::string> types_;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_ARRAYS_H_
