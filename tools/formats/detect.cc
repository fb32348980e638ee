#include "formats/detect.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "formats/table.h"
#include "shell/terminal.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

namespace fs = std::filesystem;

std::optional<Format> FormatByName(const std::string& path) {
  constexpr std::array<std::pair<std::string_view, Format>, 8> kEndings = {
      {{".npy", Format::kNpy},
       {".npz", Format::kNpz},
       {".safetensors", Format::kSafetensors},
       {".csv", Format::kCsv},
       {".tsv", Format::kCsv},
       {".jsonl", Format::kJsonLines},
       {".ndjson", Format::kJsonLines},
       {".json", Format::kJsonLines}}};
  const std::string name = absl::AsciiStrToLower(path);
  for (const auto& [ending, format] : kEndings) {
    if (name.ends_with(ending) || (IsText(format) && name.ends_with(Join(ending, ".gz"))))
      return format;
  }
  return std::nullopt;
}

absl::StatusOr<Format> FormatByContent(Input& input) {
  TENWIRE_ASSIGN_OR_RETURN(const std::string_view start, input.Peek());
  if (start.empty()) return EmptyInputError(input);
  if (start.starts_with("\x93NUM")) return Format::kNpy;
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return Format::kNpz;
  if (start.size() > 8 && start.substr(4, 5) == std::string_view("\0\0\0\0{", 5))
    return Format::kSafetensors;
  TENWIRE_RETURN_IF_ERROR(input.Keep());
  TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<Source> source, ReadAsText(input));
  TENWIRE_ASSIGN_OR_RETURN(const std::string text, ReadText(*source, 512));
  if (text.contains('\0')) {
    return Bad(input.name(),
               ": not .npy, .npz, .safetensors, or CSV or JSON Lines in UTF-8; for "
               "TFRecord files, use `tenwire convert`");
  }
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string::npos && (text[first] == '{' || text[first] == '[')
             ? Format::kJsonLines
             : Format::kCsv;
}

// In the order of their names, without hidden ones.
absl::StatusOr<std::vector<std::string>> ListFolder(const std::string& folder) {
  std::vector<std::string> files;
  uint64_t others = 0;
  std::error_code error;
  const fs::recursive_directory_iterator end;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code unknown; entry->is_directory(unknown)) {
      if (entry->is_symlink(unknown))
        Tell(entry->path().string() + ": leaving out a linked folder; to take it, name it too");
    } else if (FormatByName(entry->path().string())) {
      files.push_back(entry->path().string());
    } else {
      ++others;
    }
  }
  if (error) return SystemError(error, folder + ": cannot list");
  if (files.empty()) {
    return Bad(
        folder,
        ": the folder has no .npy, .npz, .safetensors, CSV or JSON Lines file; to store other "
        "files, name them in a column of a CSV file and use --type COLUMN=file");
  }
  // Beside data of another ending, .json describes it.
  const auto is_json = [](const std::string& name) {
    return absl::EndsWithIgnoreCase(name, ".json");
  };
  if (!std::ranges::all_of(files, is_json)) others += std::erase_if(files, is_json);
  if (others != 0) Tell(Join(folder, ": leaving out ", Plural(others, "file"), " of other kinds"));
  std::ranges::sort(files);
  return files;
}

absl::Status CheckAlike(const DataInputs& data) {
  const auto kind = [&](size_t i) {
    return std::tuple(data.keys[i].has_value(), IsText(data.formats[i]),
                      data.formats[i] == Format::kNpy);
  };
  for (size_t i = 0; i < data.inputs.size(); ++i) {
    if (data.keys[i] && data.formats[i] != Format::kNpy) {
      return Bad(*data.keys[i], "=", data.inputs[i].path(),
                 ": there is no such file, and only a .npy file can be given a name");
    }
    if (kind(i) == kind(0)) continue;
    return Bad(data.inputs[0].name(), " and ", data.inputs[i].name(),
               " would give different kinds of record; "
               "give only one kind, and use --type COLUMN=file if a table names the other files");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status EmptyInputError(const Input& input) {
  return Bad(input.name(), ": the file is empty; to write no records, use --format jsonl");
}

absl::StatusOr<DataInputs> ListDataInputs(const Arguments& arguments) {
  DataInputs data;
  for (const std::string& argument : arguments.inputs) {
    std::error_code absent;
    std::vector<std::string> paths = {argument};
    std::optional<std::string> key;
    if (const size_t equals = argument.find('=');
        equals != std::string::npos && !fs::exists(argument, absent)) {
      key = argument.substr(0, equals);
      paths = {argument.substr(equals + 1)};
    } else if (argument != "-" && fs::is_directory(argument, absent)) {
      TENWIRE_ASSIGN_OR_RETURN(paths, ListFolder(argument));
    } else {
      TENWIRE_ASSIGN_OR_RETURN(paths, ExpandPattern(argument));
    }
    for (const std::string& path : paths) {
      Input& input = data.inputs.emplace_back(path);
      const std::optional<Format> named = arguments.format ? arguments.format : FormatByName(path);
      TENWIRE_ASSIGN_OR_RETURN(data.formats.emplace_back(),
                               named ? *named : FormatByContent(input));
      data.keys.push_back(key);
    }
  }
  TENWIRE_RETURN_IF_ERROR(CheckAlike(data));
  return data;
}

}  // namespace tenwire::tool
