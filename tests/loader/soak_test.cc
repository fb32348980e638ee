// Long runs in which memory, threads and descriptors must stay flat. Sanitizers keep freed memory,
// so their presets leave these out.

#include <sys/resource.h>

#include <chrono>
#include <cstring>
#include <iterator>
#include <thread>

#include "loader/datasets.h"
#include "oracle/checks.h"
#include "record/records.h"
#include "support/random.h"

namespace tenwire::test {
namespace {

constexpr int64_t kMiB = 1 << 20;

int64_t CountEntries(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

// Looks at the process now and then, and at the end compares the later half with the earlier.
class Watch {
 public:
  explicit Watch(int64_t budget) : budget_(budget) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  void Look() { samples_.push_back(Now()); }

  ~Watch() {
    EXPECT_LT(peak_.GrowthInBytes(), budget_ + (32 * kMiB));
    EXPECT_GE(samples_.size(), 20);
    const auto most = [&](size_t half, int64_t Sample::* field) {
      const auto part =
          absl::MakeSpan(samples_).subspan(half * samples_.size() / 2, samples_.size() / 2);
      return std::ranges::max(part, {}, field).*field;
    };
    EXPECT_LE(most(1, &Sample::resident), most(0, &Sample::resident) + std::min(budget_, 8 * kMiB));
    EXPECT_LE(most(1, &Sample::threads), most(0, &Sample::threads) + 1);
    EXPECT_LE(most(1, &Sample::descriptors),
              most(0, &Sample::descriptors) + 4);  // Lanes come and go.
    std::this_thread::sleep_for(
        std::chrono::milliseconds(20));  // A joined thread lingers in /proc.
    EXPECT_EQ(Now().threads, start_.threads);
    EXPECT_EQ(Now().descriptors, start_.descriptors);
    std::cout << "peak growth: " << peak_.GrowthInBytes() / kMiB << " MiB with a budget of "
              << budget_ / kMiB << "\n";
  }

 private:
  struct Sample {
    int64_t resident;
    int64_t threads;
    int64_t descriptors;
  };

  static Sample Now() {
    const std::string status = ReadFile("/proc/self/status");
    return {std::stoll(status.substr(status.find("VmRSS:") + 6)) * 1024,
            CountEntries("/proc/self/task"), CountEntries("/proc/self/fd")};
  }

  int64_t budget_;
  PeakMemory peak_;
  Sample start_ = Now();
  std::vector<Sample> samples_;
};

TEST(Soak, SixWorkersForFiftyEpochs) {
  for (const Compression compression : {Compression::kNone, Compression::kGzip}) {
    const Dataset dataset({60, 60, 60, 60}, compression,
                          [](int64_t id) { return id * 7919 % 500'000; });
    Watch watch(48 * kMiB);
    Loader loader = dataset.Open({.batch_size = 16,
                                  .epochs = 50,
                                  .workers = 6,
                                  .shuffle_seed = 1,
                                  .memory_budget = 48 * kMiB});
    for (int epoch = 0; epoch < 50; ++epoch) {
      ASSERT_EQ(Sorted(Take(loader, 15)), Iota(240));
      watch.Look();
    }
  }
}

TEST(Soak, AMillionSmallRecords) {
  Watch watch(4 * kMiB);
  const Dataset dataset({1'000'000}, Compression::kNone);
  Loader loader = dataset.Open({.batch_size = 4, .workers = 2, .memory_budget = 4 * kMiB});
  for (int64_t part = 1; part <= 50; ++part) {
    ASSERT_EQ(Take(loader, 5000).back(), (part * 20'000) - 1);
    watch.Look();
  }
}

TEST(Soak, BatchSizeOneWithAFastTransformAndASlowConsumer) {
  const Dataset dataset({50}, Compression::kNone);
  const auto enlarge = [](Batch& batch) -> absl::Status {
    TENWIRE_ASSIGN_OR_RETURN(Tensor image, Tensor::Allocate(DType::kUInt8, {1, 1024, 1024}));
    std::ranges::fill(image.mutable_bytes(), 1);
    return batch.Set("image", std::move(image));
  };
  Watch watch(8 * kMiB);
  Loader loader = dataset.Open({.epochs = LoaderOptions::kEndless,
                                .workers = 6,
                                .memory_budget = 8 * kMiB,
                                .transform = enlarge});
  for (int64_t i = 0; i < 1500; ++i) {
    ASSERT_EQ(Take(loader, 1), Ids{i % 50});
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (i % 10 == 0) watch.Look();
  }
  EXPECT_LE(loader.peak_memory(), 8 * kMiB);
}

TEST(Soak, SavingAndLoadingChangingParameters) {
  const Scratch scratch;
  Random random(8);
  Watch watch(4 * kMiB);
  std::vector<std::string> parameters(6);
  for (int round = 0; round < 10'000; ++round) {
    ExampleBuilder example;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const size_t rows = 1 + random.Below(64);
      parameters[i].assign(rows * 128 * sizeof(float), static_cast<char>(round));
      parameters[i].replace(0, 8, random.Bytes(8));
      example.AddTensor(
          "layer" + std::to_string(i),
          Ok(TensorView::OfBytes(DType::kFloat, parameters[i], {static_cast<int64_t>(rows), 128})));
    }
    RecordWriter writer =
        Ok(RecordWriter::Create(scratch / "model", {.overwrite = true, .sync = false}));
    Ok(writer.Write(example));
    Ok(writer.Commit());
    Loader loader =
        Ok(Loader::Open({scratch / "model"}, {.workers = 2, .memory_budget = 4 * kMiB}));
    const Batch batch = *Ok(loader.Next());
    for (size_t i = 0; i < parameters.size(); ++i) {
      ASSERT_TRUE(batch.columns()[i].values.bytes() == parameters[i]);
    }
    if (round % 100 == 0) watch.Look();
  }
}

TEST(Soak, LoadersDroppedMidway) {
  const Dataset plain({300, 300}, Compression::kNone);
  const Dataset compressed({300, 300}, Compression::kGzip);
  Watch watch(4 * kMiB);
  for (size_t round = 0; round < 10'000; ++round) {
    LoaderOptions options = {.batch_size = 8,
                             .epochs = LoaderOptions::kEndless,
                             .workers = static_cast<int>(1 + (round % 4)),
                             .memory_budget = round % 5 == 0 ? 1 : uint64_t{4 * kMiB}};
    if (round % 3 != 0) options.shuffle_seed = round;
    Loader loader = (round % 2 == 0 ? plain : compressed).Open(options);
    ASSERT_EQ(Take(loader, round % 7).size(), round % 7 * 8);
    if (round % 101 == 0) watch.Look();
  }
}

// Exits with 0 if a loader refuses tiny protos that each claim `floats`, in a process of 1 GiB.
void LoadClaimsCapped(int64_t floats, size_t rows, const std::string& cause) {
  oracle::TensorProto proto = Head(DType::kFloat, {floats});
  proto.add_float_val(1);
  const Scratch folder;
  WriteFile(folder / "in", Frames({rows, proto.SerializeAsString()}));
  const rlimit cap = {1024 * kMiB, 1024 * kMiB};
  setrlimit(RLIMIT_DATA, &cap);
  const absl::Status status =
      Ok(Loader::Open({folder / "in"}, {.batch_size = rows})).Next().status();
  std::filesystem::remove_all(folder / "");
  std::_Exit(Fails(status, Code::kResourceExhausted, cause) ? 0 : 1);
}

TEST(Soak, ClaimsPastTheLimitOrTheMemoryAreErrors) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(LoadClaimsCapped(50 * kMiB, 256, "fill limit"), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(LoadClaimsCapped(255 * kMiB, 1, "out of memory"), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tenwire::test
