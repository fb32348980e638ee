#ifndef TENWIRE_TESTS_SUPPORT_FILES_H_
#define TENWIRE_TESTS_SUPPORT_FILES_H_

#include <sys/resource.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tenwire::test {

std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, std::string_view bytes);

// A new folder, removed at the end.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::filesystem::path operator/(const std::string& name) const { return root_ / name; }

  // The names in the folder, hidden ones too, sorted.
  std::vector<std::string> Names() const;

 private:
  std::filesystem::path root_;
};

// Makes the disk look full once a file has `bytes`.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(uint64_t bytes);
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit();

 private:
  rlimit previous_{};
};

// Measures how far the resident memory of this process rises above its level at construction.
class PeakMemory {
 public:
  PeakMemory();
  int64_t GrowthInBytes() const;

 private:
  int64_t start_;
};

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_SUPPORT_FILES_H_
