// The inputs and the timing that all benchmark programs share. Each program registers its own way
// to do a workload under the same name, and report.py sets them side by side.

#ifndef TENWIRE_BENCHMARKS_WORKLOADS_H_
#define TENWIRE_BENCHMARKS_WORKLOADS_H_

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace workloads {

inline constexpr int64_t kKiB = 1024;
inline constexpr int64_t kMiB = kKiB * kKiB;
inline constexpr int64_t kVolume = 512 * kMiB;

inline void Require(bool condition, const char* what) {
  if (condition) return;
  std::cerr << "benchmark failed: " << what << "\n";
  std::abort();
}

inline std::mt19937_64& Random() {
  static std::mt19937_64 random(std::random_device{}());
  return random;
}

inline void FillRandom(float* values, size_t count) {
  std::uniform_real_distribution<float> uniform(-1, 1);
  const size_t drawn = std::min<size_t>(count, 100'003);
  std::generate_n(values, drawn, [&] { return uniform(Random()); });
  for (size_t i = drawn; i < count; ++i) values[i] = values[i - drawn] * 1.0001F;
}

inline std::vector<float> RandomFloats(int64_t bytes) {
  std::vector<float> values(static_cast<size_t>(bytes) / sizeof(float));
  FillRandom(values.data(), values.size());
  return values;
}

// The shape of a float tensor with this payload.
inline std::vector<int64_t> ShapeFor(int64_t bytes) {
  if (bytes == kVolume) return {512, 512, 512};
  return {bytes / 4};
}

// How many records of this payload make one file.
inline int64_t RecordsPerFile(int64_t bytes) {
  return std::clamp<int64_t>(128 * kMiB / bytes, 1, 1'000'000);
}

// Room for the payload and the header of a serialized tensor.
inline size_t RoomFor(int64_t bytes) { return static_cast<size_t>(bytes) + 64; }

// 100,000 strings of up to 31 bytes.
inline std::vector<std::string> RandomStrings() {
  std::vector<std::string> strings(100'000);
  for (std::string& string : strings) string.assign(Random()() % 32, 'x');
  return strings;
}

// 100,000 token ids.
inline std::vector<int64_t> RandomIds() {
  std::vector<int64_t> ids(100'000);
  for (int64_t& id : ids) id = static_cast<int64_t>(Random()() % 50'000);
  return ids;
}

// A row of 13 floats and 27 integers.
struct Row {
  Row() {
    for (int i = 0; i < 13; ++i) floats.emplace_back("dense_" + std::to_string(i), Random()() % 99);
    for (int i = 0; i < 27; ++i) ints.emplace_back("sparse_" + std::to_string(i), Random()() >> 40);
  }

  std::vector<std::pair<std::string, float>> floats;
  std::vector<std::pair<std::string, int64_t>> ints;
};

// What the gzip workloads compress: 64 MiB in records of 64 KiB, the same in every program.
enum Content : uint8_t { kFloats, kText };

inline std::vector<std::string> RecordsToCompress(int64_t content) {
  std::mt19937_64 random(1);
  std::normal_distribution<float> normal;
  // Made-up words that follow Zipf's law, as those of a language do.
  std::vector<std::string> words(20'000);
  std::vector<double> weights;
  for (std::string& word : words) {
    weights.push_back(1.0 / static_cast<double>(weights.size() + 1));
    word.resize(2 + (random() % 8));
    for (char& letter : word) letter = "eeetttaaooiinnsshhrdlucmfwypvbgk"[random() % 32];
  }
  std::discrete_distribution<size_t> zipf(weights.begin(), weights.end());
  std::vector<std::string> records(1024);
  for (std::string& record : records) {
    while (std::ssize(record) < 64 * kKiB) {
      if (content == kText) {
        record.append(words[zipf(random)]).append(" ");
      } else {
        const float value = normal(random);
        record.append(reinterpret_cast<const char*>(&value), sizeof(value));
      }
    }
    record.resize(64 * kKiB);
  }
  return records;
}

// The random reads pick among this many records of 1 KiB.
inline constexpr uint64_t kRandomRecords = 262'144;

inline std::vector<uint64_t> RandomIndices() {
  std::vector<uint64_t> indices(100'000);
  for (uint64_t& index : indices) index = Random()() % kRandomRecords;
  return indices;
}

// A path in the folder that TMPDIR names, removed at the end.
class ScratchFile {
 public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { Remove(); }

  const std::string& path() const { return path_; }
  double size() const { return static_cast<double>(std::filesystem::file_size(path_)); }
  void Remove() const {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::string path_ =
      std::filesystem::temp_directory_path() / ("tenwire-bench-" + std::to_string(getpid()));
};

// Times `job` and then runs `tidy` off the clock, after one round to warm up. `job` handles
// `items` things, and the report divides by that.
template <typename Job, typename Tidy>
void TimeJob(benchmark::State& state, int64_t items, Job job, Tidy tidy) {
  job();
  tidy();
  for ([[maybe_unused]] auto iteration : state) {
    const auto start = std::chrono::steady_clock::now();
    job();
    state.SetIterationTime(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    tidy();
  }
  state.counters["items"] = static_cast<double>(items);
}

// Times an operation on about `bytes` of memory, with enough calls between two looks at the clock.
// What `operation` returns is destroyed on the clock.
template <typename Operation>
void TimeCalls(benchmark::State& state, int64_t bytes, Operation operation) {
  const int64_t calls = std::clamp<int64_t>(16 * kMiB / bytes, 1, 10'000);
  const auto job = [&] {
    for (int64_t i = 0; i < calls; ++i) {
      auto result = operation();
      benchmark::DoNotOptimize(&result);
      benchmark::ClobberMemory();
    }
  };
  TimeJob(state, calls, job, [] {});
}

// The payload sizes of each workload.
using Registration = benchmark::internal::Benchmark;
inline void Once(Registration* bench) { bench->UseManualTime(); }
inline void Volume(Registration* bench) { bench->UseManualTime()->Arg(kVolume); }
inline void BothContents(Registration* bench) { bench->UseManualTime()->Arg(kFloats)->Arg(kText); }
inline void AllSizes(Registration* bench) {
  bench->UseManualTime()->Arg(64)->Arg(4 * kKiB)->Arg(kMiB)->Arg(kVolume);
}

}  // namespace workloads

#endif  // TENWIRE_BENCHMARKS_WORKLOADS_H_
