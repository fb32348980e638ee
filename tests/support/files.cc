#include "support/files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace tenwire::test {
namespace {

int64_t PeakBytes() {
  const std::string status = ReadFile("/proc/self/status");
  return std::stoll(status.substr(status.find("VmHWM:") + 6)) * 1024;
}

int64_t ResetPeak() {
  WriteFile("/proc/self/clear_refs", "5");
  return PeakBytes();
}

}  // namespace

std::string ReadFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "tenwire-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::vector<std::string> Scratch::Names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(root_)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

FileSizeLimit::FileSizeLimit(uint64_t bytes) {
  getrlimit(RLIMIT_FSIZE, &previous_);
  const rlimit limit = {.rlim_cur = bytes, .rlim_max = previous_.rlim_max};
  if (setrlimit(RLIMIT_FSIZE, &limit) != 0) throw std::runtime_error("cannot limit the file size");
}

FileSizeLimit::~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &previous_); }

PeakMemory::PeakMemory() : start_(ResetPeak()) {}

int64_t PeakMemory::GrowthInBytes() const { return PeakBytes() - start_; }

}  // namespace tenwire::test
