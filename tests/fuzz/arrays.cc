// The tool's readers of arrays. What they accept must be a tensor that libprotobuf reads too.

#include <memory>
#include <string>

#include "formats/npy_reader.h"
#include "formats/safetensors.h"
#include "fuzz/targets.h"
#include "oracle/checks.h"
#include "support/files.h"
#include "support/status.h"
#include "support/streams.h"
#include "tenwire/tensor_proto.h"

namespace tenwire::test {
namespace {

// A shape alone may claim any size, which a sink takes without holding it.
class SmallSink final : public Sink {
 public:
  absl::Status Write(std::string_view more) override {
    bytes.append(more.substr(0, kMost));
    return bytes.size() < kMost ? absl::OkStatus() : absl::CancelledError("enough");
  }

  std::string bytes;

 private:
  static constexpr size_t kMost = 1 << 16;
};

std::optional<Tensor> Checked(const absl::StatusOr<TensorView>& view) {
  SmallSink sink;
  if (!view.ok() || !SerializeTo(*view, sink).ok()) return std::nullopt;
  CheckTensor(sink.bytes);
  return Ok(ParseTensor(sink.bytes));
}

}  // namespace

void FuzzNpy(const std::string& input) {
  tool::NpyReader whole(std::make_unique<TrickleSource>(input, SIZE_MAX), "x", std::nullopt);
  if (!whole.NextArray().value_or(false)) return;
  const std::optional<Tensor> tensor = Checked(whole.Whole());
  if (!tensor) return;
  whole.NextArray().IgnoreError();

  tool::NpyReader by_rows(std::make_unique<TrickleSource>(input, 3), "x", std::nullopt);
  ASSERT_TRUE(Ok(by_rows.NextArray()));
  const absl::StatusOr<int64_t> block = by_rows.ChooseBlock();
  if (!block.ok() || by_rows.shape()[0] > *block || by_rows.shape()[0] == 0) return;
  const std::optional<Tensor> rows = Checked(by_rows.NextRows(by_rows.shape()[0]));
  ASSERT_TRUE(rows.has_value());
  EXPECT_EQ(Ok(SerializeToString(*rows)), Ok(SerializeToString(*tensor)));
}

void FuzzSafetensors(const std::string& input) {
  static const Scratch folder;
  std::filesystem::remove(folder / "x");
  WriteFile(folder / "x", input);
  tool::Input file((folder / "x").string());
  auto arrays = tool::OpenSafetensors(file);
  if (!arrays.ok()) return;
  for (const tool::NamedArray& array : *arrays) {
    const std::optional<Tensor> tensor = Checked(array.reader->Whole());
    if (!tensor || tensor->view().dtype() == DType::kBool) continue;
    std::string stored(*tensor->view().bytes());
    if (tensor->dtype() == DType::kFloat4E2M1FN) {  // The file has two elements per byte.
      for (size_t i = 0; i < stored.size() / 2; ++i) {
        stored[i] = static_cast<char>(stored[2 * i] | stored[(2 * i) + 1] << 4);
      }
      stored.resize(stored.size() / 2);
    }
    EXPECT_NE(input.find(stored), std::string::npos);
  }
}

}  // namespace tenwire::test
