#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>

#include "fuzz/targets.h"

namespace tenwire::test {
namespace {

using Target = void (*)(const std::string&);

Target ChooseTarget() {
  GTEST_FLAG_SET(throw_on_failure, true);
  const std::map<std::string, Target> targets = {
      {"tensor", FuzzTensor}, {"example", FuzzExample},   {"sequence", FuzzSequenceExample},
      {"batch", FuzzBatch},   {"response", FuzzResponse}, {"records", FuzzRecords},
      {"index", FuzzIndex},   {"npy", FuzzNpy},           {"safetensors", FuzzSafetensors}};
  const char* name = std::getenv("TENWIRE_FUZZ");
  return targets.at(name == nullptr ? "" : name);
}

}  // namespace
}  // namespace tenwire::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = tenwire::test::ChooseTarget();
  target(std::string(data, data + size));
  return 0;
}
