#include "formats/row.h"

#include <cstring>
#include <utility>

#include "absl/strings/match.h"
#include "shell/output.h"
#include "tenwire/file.h"

namespace tenwire::tool {
namespace {

template <typename Item>
Item& Reuse(std::deque<Item>& items, size_t& used) {
  Item& item = used++ == items.size() ? items.emplace_back() : items[used - 1];
  item.clear();
  return item;
}

template <typename T>
T First(const std::string& bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof(value));
  return value;
}

}  // namespace

Row::Row(const Input& input, const Arguments& arguments, RecordWriter& writer)
    : arguments_(arguments), writer_(writer) {
  std::error_code absent;
  if (std::filesystem::is_regular_file(input.path(), absent))
    folder_ = std::filesystem::path(input.path()).parent_path();
}

std::string& Row::NewBytes() { return Reuse(bytes_, used_bytes_); }
std::vector<std::string_view>& Row::NewStrings() { return Reuse(strings_, used_strings_); }

absl::Status Row::Add(const TableColumn& column, absl::Span<const std::string_view> texts,
                      Shape shape, ExampleBuilder& to) {
  const std::string& key = column.key();
  if (column.use() == NamedType::Use::kFile) return AddFiles(key, texts, to);
  absl::StatusOr<TensorView> tensor;
  if (column.dtype() == DType::kString) {
    if (texts.size() == 1 && !column.is_tensor()) {
      to.AddBytes(key, texts[0]);
      return absl::OkStatus();
    }
    std::vector<std::string_view>& strings = NewStrings();
    strings.assign(texts.begin(), texts.end());
    if (!column.is_tensor()) {
      to.AddBytesList(key, strings);
      return absl::OkStatus();
    }
    tensor = TensorView::OfStrings(strings, shape);
  } else {
    std::string& numbers = NewBytes();
    for (const std::string_view text : texts)
      TENWIRE_RETURN_IF_ERROR(AppendNumber(ReadNumber(text), column.dtype(), numbers));
    if (!column.is_tensor()) {
      if (column.dtype() == DType::kFloat) {
        texts.size() == 1 ? to.AddFloat(key, First<float>(numbers)) : to.AddRawFloats(key, numbers);
      } else {
        texts.size() == 1 ? to.AddInt64(key, First<int64_t>(numbers))
                          : to.AddRawInt64s(key, numbers);
      }
      return absl::OkStatus();
    }
    tensor = TensorView::OfBytes(column.dtype(), numbers, shape);
  }
  if (tensor.ok()) to.AddTensor(key, *tensor);
  return tensor.status();
}

absl::Status Row::AddFiles(std::string_view key, absl::Span<const std::string_view> names,
                           ExampleBuilder& to) {
  std::vector<std::string_view>& contents = NewStrings();
  std::vector<TensorView> tensors;
  for (const std::string_view name : names) {
    const std::string path = (folder_ / name).string();
    if (std::error_code absent; std::filesystem::is_other(path, absent))
      return Bad(path, ": not a regular file");
    TENWIRE_RETURN_IF_ERROR(CheckNotAnInput(arguments_.output, path));
    TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<InputFile> file, InputFile::Open(path));
    if (absl::EndsWithIgnoreCase(path, ".npy")) {
      NpyReader& array = *arrays_.emplace_back(
          std::make_unique<NpyReader>(std::move(file), path, arguments_.dtype, true));
      TENWIRE_RETURN_IF_ERROR(array.NextArray().status());
      TENWIRE_ASSIGN_OR_RETURN(tensors.emplace_back(), array.Whole());
    } else if (file->Remaining().value_or(0) > kMaxMessageBytes) {
      return Bad(path, ": a file in an Example must be smaller than 2 GiB");
    } else {
      TENWIRE_ASSIGN_OR_RETURN(files_.emplace_back(), ReadUpTo(*file, kMaxMessageBytes));
      contents.push_back(files_.back().view());
    }
  }
  if (!tensors.empty() && !contents.empty())
    return Bad("some of the files are .npy arrays and some are not");
  tensors.empty() ? to.AddBytesList(key, contents) : to.AddTensors(key, tensors);
  return absl::OkStatus();
}

absl::Status Row::Clear() {
  for (const std::unique_ptr<NpyReader>& array : arrays_)
    TENWIRE_RETURN_IF_ERROR(array->CheckEnd());
  record_.Clear();
  used_bytes_ = 0;
  used_strings_ = 0;
  arrays_.clear();
  files_.clear();
  return absl::OkStatus();
}

}  // namespace tenwire::tool
