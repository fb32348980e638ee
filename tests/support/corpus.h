#ifndef TENWIRE_TESTS_SUPPORT_CORPUS_H_
#define TENWIRE_TESTS_SUPPORT_CORPUS_H_

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tenwire::test {

// One line of a manifest in tests/corpus.
class CorpusCase {
 public:
  static std::vector<CorpusCase> LoadAll(const std::string& folder);

  const std::string& Text(const std::string& column) const { return cells_.at(column); }

  // The bytes of a cell that is hex, "-" or "@file".
  std::string Bytes(const std::string& column) const;

  // The file that a cell names.
  std::filesystem::path Path(const std::string& column) const { return folder_ / Text(column); }

 private:
  std::filesystem::path folder_;
  std::map<std::string, std::string> cells_;
};

std::string Hex(std::string_view bytes);

// Spaces are ignored.
std::string Unhex(std::string_view hex);

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_SUPPORT_CORPUS_H_
