#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <format>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "commands/extract.h"
#include "formats/npy_writer.h"
#include "formats/value_json.h"
#include "shell/output.h"
#include "shell/record_input.h"
#include "shell/terminal.h"
#include "tenwire/sequence_example_view.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

// Windows takes these for devices, in any folder and with any ending.
bool NamesDevice(std::string_view name) {
  const std::string stem = absl::AsciiStrToLower(
      absl::StripTrailingAsciiWhitespace(ToAbsl(name.substr(0, name.find('.')))));
  const bool port = stem.starts_with("com") || stem.starts_with("lpt");
  return stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" || stem == "conin$" ||
         stem == "conout$" || (port && stem.size() == 4 && stem[3] >= '0' && stem[3] <= '9');
}

// A name that stays in its folder on every system: no separator, no dot at either end, and not
// long.
std::string SafeName(std::string_view text) {
  constexpr size_t kLongest = 200;
  const bool unicode = Printable(text) == text;
  std::string name(Shortened(text, kLongest));
  for (char& letter : name) {
    const auto byte = static_cast<uint8_t>(letter);
    if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !unicode) ||
        std::string_view("/\\:*?\"<>|").contains(letter))
      letter = '_';
  }
  if (name.starts_with('.') || name.starts_with('-')) name.front() = '_';
  if (name.ends_with('.')) name.back() = '_';
  return NamesDevice(name) ? '_' + name : name;
}

class NewFile final : public Sink {
 public:
  // Fails if anything, a link included, has that name.
  explicit NewFile(const std::filesystem::path& path)
      : file_(std::fopen(path.string().c_str(), "wbx"), std::fclose) {}

  bool is_open() const { return file_ != nullptr; }

  absl::Status Write(std::string_view bytes) override {
    return Check(bytes.empty() ||
                 std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
  }
  absl::Status Close() { return Check(std::fclose(file_.release()) == 0); }
  static absl::Status Check(bool done) {
    return done ? absl::OkStatus() : absl::ErrnoToStatus(errno, "cannot write its file");
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

class Extractor {
 public:
  Extractor(const Arguments& arguments, std::filesystem::path folder)
      : arguments_(arguments), folder_(std::move(folder)) {}

  absl::Status Add(std::string_view record) {
    number_ = std::format("{:06}", arguments_.skip + records_++);
    name_ = number_;
    if (!arguments_.features.empty() || arguments_.name_feature) {
      if (DetectRecordType(record) > RecordType::kSequenceExample)
        return Bad("it is not an Example, so it has no features");
      TENWIRE_RETURN_IF_ERROR(view_.Reset(record));
    }
    if (arguments_.name_feature) TENWIRE_RETURN_IF_ERROR(ChooseName(*arguments_.name_feature));
    if (arguments_.features.empty()) return WriteBytes(record, "");
    const std::string& key = arguments_.features[0];
    if (const FeatureView* feature = view_.context().Find(key);
        feature != nullptr && feature->kind() != FeatureKind::kUnset) {
      return WriteFeature(*feature, "");
    }
    const FeatureListView* list = view_.FindList(key);
    if (list == nullptr) ++lacking_;
    for (size_t step = 0; list != nullptr && step < list->steps().size(); ++step) {
      TENWIRE_RETURN_IF_ERROR(WriteFeature(list->steps()[step], std::format("-{:04}", step)));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Sum() const {
    if (lacking_ != 0 && lacking_ == records_)
      return Bad("no record has the feature ", Quoted(arguments_.features[0]));
    return Join(
        "wrote ", Plural(files_, "file"), " to ", arguments_.output,
        lacking_ == 0 ? "" : Join("; the feature is missing in ", Plural(lacking_, "record")));
  }

 private:
  absl::Status ChooseName(const std::string& key) {
    const FeatureView* feature = view_.context().Find(key);
    if (feature != nullptr && feature->kind() == FeatureKind::kInt64) {
      TENWIRE_ASSIGN_OR_RETURN(const int64_t number, view_.context().GetInt64(key));
      name_ = SafeName(Join(number));
    } else {
      TENWIRE_ASSIGN_OR_RETURN(const std::string_view text, view_.context().GetBytes(key));
      if (!text.empty()) name_ = SafeName(text);
    }
    return absl::OkStatus();
  }

  template <typename T>
  absl::Status WriteNumbers(const FeatureView& feature, const std::string& part) {
    std::vector<T> values(feature.size());
    TENWIRE_RETURN_IF_ERROR(feature.CopyTo(absl::MakeSpan(values)));
    return WriteArray(*TensorView::Of(absl::MakeConstSpan(values), {std::ssize(values)}), part);
  }

  absl::Status WriteFeature(const FeatureView& feature, const std::string& part) {
    if (feature.kind() == FeatureKind::kUnset) return absl::OkStatus();
    if (feature.kind() == FeatureKind::kInt64) return WriteNumbers<int64_t>(feature, part);
    if (feature.kind() == FeatureKind::kFloat) return WriteNumbers<float>(feature, part);
    std::vector<std::string_view> values(feature.size());
    TENWIRE_RETURN_IF_ERROR(feature.CopyTo(absl::MakeSpan(values)));
    for (size_t i = 0; i < values.size(); ++i) {
      TENWIRE_RETURN_IF_ERROR(
          WriteBytes(values[i], values.size() == 1 ? part : std::format("{}-{:04}", part, i)));
    }
    return absl::OkStatus();
  }

  absl::Status WriteArray(const TensorView& tensor, const std::string& part) {
    TENWIRE_RETURN_IF_ERROR(CheckFitsNpy(tensor, arguments_.max_fill_bytes));
    if (files_ == 0) NoteRawItems(tensor.dtype());
    return WriteOne(part, ".npy", [&](Sink& file) { return WriteNpy(tensor, file); });
  }

  absl::Status WriteBytes(std::string_view bytes, const std::string& part) {
    if (DetectRecordType(bytes) == RecordType::kTensor) {
      Tensor storage;
      TENWIRE_ASSIGN_OR_RETURN(
          const TensorView tensor,
          ViewOrParseTensor(bytes, storage, {.max_fill_bytes = arguments_.max_fill_bytes}));
      return WriteArray(tensor, part);
    }
    const std::string_view image = ImageFormatOf(bytes);
    const char* ending = image == "JPEG"      ? ".jpg"
                         : image == "PNG"     ? ".png"
                         : IsPlainText(bytes) ? ".txt"
                                              : ".bin";
    return WriteOne(part, ending, [&](Sink& file) { return file.Write(bytes); });
  }

  // A name that has the right ending keeps it; so does any ending of content that is not known. A
  // name that is taken gets the record's number.
  absl::Status WriteOne(const std::string& part, std::string ending,
                        absl::FunctionRef<absl::Status(Sink&)> fill) {
    std::string stem = name_;
    const std::string own = std::filesystem::path(name_).extension().string();
    const std::string lower = absl::AsciiStrToLower(own);
    if (lower == ending || (ending == ".jpg" && lower == ".jpeg") ||
        ((ending == ".bin" || ending == ".txt") && !own.empty())) {
      stem.resize(stem.size() - own.size());
      ending = own;
    }
    for (stem += part;; stem += "-" + number_) {
      NewFile file(folder_ / (stem + ending));
      if (!file.is_open() && errno == EEXIST) continue;
      TENWIRE_RETURN_IF_ERROR(NewFile::Check(file.is_open()));
      TENWIRE_RETURN_IF_ERROR(fill(file));
      ++files_;
      return file.Close();
    }
  }

  const Arguments& arguments_;
  std::filesystem::path folder_;
  SequenceExampleView view_;
  std::string number_;
  std::string name_;
  uint64_t records_ = 0;
  uint64_t lacking_ = 0;
  uint64_t files_ = 0;
};

}  // namespace

absl::Status ExtractFiles(std::vector<Input>& inputs, const Arguments& arguments) {
  std::string sum;
  TENWIRE_RETURN_IF_ERROR(WriteFolder(arguments, inputs, [&](const std::filesystem::path& folder) {
    const Progress progress("extracting", TotalSize(inputs));
    Extractor extractor(arguments, folder);
    TENWIRE_RETURN_IF_ERROR(ForEachRecord(inputs, arguments.skip, arguments.limit, {},
                                          [&](std::string_view record, const RecordReader& reader) {
                                            const absl::Status status = extractor.Add(record);
                                            return status.ok() ? status
                                                               : At(LastRecordOf(reader), status);
                                          }));
    TENWIRE_ASSIGN_OR_RETURN(sum, extractor.Sum());
    return absl::OkStatus();
  }));
  Tell(sum);
  return absl::OkStatus();
}

}  // namespace tenwire::tool
