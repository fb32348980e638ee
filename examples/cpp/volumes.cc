// Writes labelled volumes to a TFRecord file, and reads them back.

#include <algorithm>
#include <iostream>
#include <optional>
#include <string_view>
#include <vector>

#include "tenwire/example_builder.h"
#include "tenwire/example_view.h"
#include "tenwire/record_reader.h"
#include "tenwire/record_writer.h"
#include "tenwire/status_macros.h"

namespace {

constexpr const char* kPath = "volumes.tfrecord";

absl::Status Write() {
  std::vector<float> voxels(size_t{64} * 64 * 64);
  TENWIRE_ASSIGN_OR_RETURN(const auto volume,
                           tenwire::TensorView::Of(absl::MakeConstSpan(voxels), {64, 64, 64}));
  TENWIRE_ASSIGN_OR_RETURN(auto writer, tenwire::RecordWriter::Create(kPath, {.overwrite = true}));
  tenwire::ExampleBuilder example;
  for (int label = 0; label < 3; ++label) {
    std::ranges::fill(voxels, label);  // The view borrows, so it sees the new values.
    example.Clear();
    TENWIRE_RETURN_IF_ERROR(
        writer.Write(example.AddTensor("volume", volume).AddInt64("label", label)));
  }
  return writer.Commit();
}

absl::Status Read() {
  TENWIRE_ASSIGN_OR_RETURN(auto reader, tenwire::RecordReader::Open(kPath));
  tenwire::ExampleView example;
  while (true) {
    TENWIRE_ASSIGN_OR_RETURN(const std::optional<std::string_view> record, reader.Next());
    if (!record) return absl::OkStatus();
    TENWIRE_RETURN_IF_ERROR(example.Reset(*record));
    TENWIRE_ASSIGN_OR_RETURN(const int64_t label, example.GetInt64("label"));
    TENWIRE_ASSIGN_OR_RETURN(const tenwire::TensorView volume, example.ViewTensor("volume"));
    std::cout << label << ": " << volume.Describe() << "\n";
  }
}

}  // namespace

int main() {
  absl::Status status = Write();
  if (status.ok()) status = Read();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
