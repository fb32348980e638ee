#include "support/corpus.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "support/files.h"

namespace tenwire::test {

std::vector<CorpusCase> CorpusCase::LoadAll(const std::string& folder) {
  const std::filesystem::path root = std::filesystem::path(TENWIRE_CORPUS) / folder;
  const std::vector<std::string> lines =
      absl::StrSplit(ReadFile(root / "manifest.tsv"), '\n', absl::SkipEmpty());
  const std::vector<std::string> columns = absl::StrSplit(lines.at(0), '\t');
  std::vector<CorpusCase> cases(lines.size() - 1);
  for (size_t row = 0; row < cases.size(); ++row) {
    const std::vector<std::string> cells = absl::StrSplit(lines[row + 1], '\t');
    cases[row].folder_ = root;
    for (size_t i = 0; i < columns.size(); ++i) cases[row].cells_[columns[i]] = cells.at(i);
  }
  return cases;
}

std::string CorpusCase::Bytes(const std::string& column) const {
  const std::string& cell = Text(column);
  if (cell.starts_with('@')) return ReadFile(folder_ / cell.substr(1));
  return cell == "-" ? "" : Unhex(cell);
}

std::string Hex(std::string_view bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

std::string Unhex(std::string_view hex) {
  return absl::HexStringToBytes(absl::StrReplaceAll({hex.data(), hex.size()}, {{" ", ""}}));
}

}  // namespace tenwire::test
