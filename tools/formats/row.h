#ifndef TENWIRE_TOOLS_FORMATS_ROW_H_
#define TENWIRE_TOOLS_FORMATS_ROW_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "formats/npy_reader.h"
#include "formats/table.h"
#include "tenwire/record_writer.h"
#include "tenwire/sequence_example_builder.h"

namespace tenwire::tool {

// Makes the record of one row of a Table, and keeps what it borrows until it is written.
class Row {
 public:
  Row(const Input& input, const Arguments& arguments, RecordWriter& writer);

  SequenceExampleBuilder& record() { return record_; }

  // Empty, and valid until the row is written.
  std::string& NewBytes();
  std::vector<std::string_view>& NewStrings();

  // Adds values of the column's type. The texts are borrowed.
  absl::Status Add(const TableColumn& column, absl::Span<const std::string_view> texts, Shape shape,
                   ExampleBuilder& to);

  // Writes `message`, which is record() or part of it, or bytes, and starts the next row.
  template <typename Message>
  absl::Status Write(const Message& message, const Line& line) {
    const absl::Status status = writer_.Write(message);
    return status.ok() ? Clear() : writer_.status().ok() ? At(line.Describe(), status) : status;
  }

 private:
  absl::Status AddFiles(std::string_view key, absl::Span<const std::string_view> names,
                        ExampleBuilder& to);
  absl::Status Clear();

  const Arguments& arguments_;
  RecordWriter& writer_;
  std::filesystem::path folder_;
  SequenceExampleBuilder record_;
  std::deque<std::string> bytes_;  // Only the first used_bytes_ belong to this row.
  size_t used_bytes_ = 0;
  std::deque<std::vector<std::string_view>> strings_;  // Likewise.
  size_t used_strings_ = 0;
  std::vector<std::unique_ptr<NpyReader>> arrays_;
  std::vector<LoadedBytes> files_;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_ROW_H_
