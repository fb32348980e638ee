// The inputs that sweep.py has left in the folder TENWIRE_SWEEP.

#ifndef TENWIRE_BENCHMARKS_SWEEP_H_
#define TENWIRE_BENCHMARKS_SWEEP_H_

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "workloads.h"

namespace workloads {

inline constexpr int64_t kMixedRecords = 10'000;

inline std::filesystem::path SweepPath(const std::string& name) {
  const char* folder = std::getenv("TENWIRE_SWEEP");
  Require(folder != nullptr, "TENWIRE_SWEEP is not set");
  return std::filesystem::path(folder) / name;
}

inline std::string SweepProto(const std::string& name) {
  std::ifstream file(SweepPath(name + ".pb"), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline std::vector<std::filesystem::path> TinyFiles() {
  return {std::filesystem::directory_iterator(SweepPath("tiny")), {}};
}

// The shape of an array whose axes are then reversed.
inline std::vector<int64_t> ShapeToTranspose(const std::string& name) {
  if (name == "rank6") return {7, 19, 5, 23, 9, 17};
  return name == "small" ? std::vector<int64_t>{13, 6} : std::vector<int64_t>{1531, 677};
}

using SweepWorkload = void (*)(benchmark::State&, const std::string&);

// Registers those of the workloads that are not null, for each of their inputs.
inline bool RegisterSweep(SweepWorkload parse, SweepWorkload serialize, SweepWorkload transposed) {
  const auto add = [](const std::string& kind, SweepWorkload workload, const std::string& name) {
    if (workload == nullptr) return;
    benchmark::RegisterBenchmark(("Sweep" + kind + "/" + name).c_str(), workload, name)
        ->Apply(Once);
  };
  for (const char* name : {"few_strings", "many_strings", "float16", "rank6"}) {
    add("Parse", parse, name);
    add("Serialize", serialize, name);
  }
  for (const char* name : {"few_floats", "few_ints", "many_floats", "many_longs", "many_halves"}) {
    add("Parse", parse, name);
  }
  for (const char* name : {"small", "matrix", "rank6"}) add("Transposed", transposed, name);
  return true;
}

}  // namespace workloads

#endif  // TENWIRE_BENCHMARKS_SWEEP_H_
