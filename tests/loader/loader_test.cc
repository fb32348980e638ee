#include <sys/stat.h>

#include <atomic>
#include <chrono>
#include <latch>
#include <thread>

#include "loader/datasets.h"
#include "record/records.h"
#include "tenwire/batch_reader.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;
using namespace std::chrono_literals;

int64_t FirstId(const Batch& batch) { return Ok(batch.Values<int64_t>("id"))[0]; }

TEST(Loader, InfersASchemaThatMissesNothing) {
  const Dataset dataset({20'000}, Compression::kNone);
  RecordWriter log = Ok(RecordWriter::Append(dataset.paths[0]));
  Ok(log.Write(ExampleBuilder().AddInt64("id", 0).AddBytes("data", "").AddFloat("late", 1)));
  Ok(log.Commit());
  Loader loader = Ok(Loader::Open(dataset.paths, {.batch_size = 1000}));
  EXPECT_EQ(loader.schema().features().size(), 2);
  EXPECT_EQ(Take(loader, 20).size(), 20'000);
  EXPECT_TRUE(Fails(loader.Next(), Code::kInvalidArgument,
                    dataset.paths[0].string() + ": record 20000: feature \"late\""));
}

TEST(Loader, TransformsOnTheWorkersAndKeepsTheOrder) {
  const Dataset dataset({100}, Compression::kNone);
  std::atomic<int> entered = 0;
  const std::thread::id caller = std::this_thread::get_id();
  const auto transform = [&](Batch& batch) -> absl::Status {
    EXPECT_NE(std::this_thread::get_id(), caller);
    if (FirstId(batch) % 30 == 0) std::this_thread::sleep_for(5ms);
    TENWIRE_ASSIGN_OR_RETURN(Tensor twice, Tensor::CopyOf(batch.Find("id")->values));
    TENWIRE_RETURN_IF_ERROR(batch.Set("twice", std::move(twice)));
    for (int64_t& value : Ok(batch.MutableValues<int64_t>("twice"))) value *= 2;
    batch.Remove("data");
    return absl::OkStatus();
  };
  const auto around = [&](absl::FunctionRef<void()> work) {
    ++entered;
    work();
  };
  Loader loader = dataset.Open(
      {.batch_size = 2, .workers = 4, .transform = transform, .around_worker = around});
  for (int64_t id = 0; id < 100; id += 2) {
    const Batch batch = *Ok(loader.Next());
    EXPECT_THAT(Ok(batch.Values<int64_t>("twice")), ElementsAre(2 * id, (2 * id) + 2));
    EXPECT_EQ(batch.Find("data"), nullptr);
  }
  EXPECT_FALSE(Ok(loader.Next()).has_value());
  EXPECT_EQ(entered, 4);
}

TEST(Loader, GivesErrorsAndExceptionsInTheirTurn) {
  const Dataset dataset({100}, Compression::kNone);
  for (const bool throws : {false, true}) {
    const auto transform = [&](Batch& batch) {
      const int64_t id = FirstId(batch);
      if (id == 40) std::this_thread::sleep_for(20ms);  // So that the later failure is first.
      if (id == 40 && throws) throw std::domain_error("40");
      return id < 40 ? absl::OkStatus() : absl::UnknownError(std::to_string(id));
    };
    Loader loader = dataset.Open({.batch_size = 5, .workers = 4, .transform = transform});
    EXPECT_EQ(Take(loader, 8), Iota(40));
    for (int again = 0; again < 2; ++again) {
      if (throws) {
        EXPECT_THROW(loader.Next().IgnoreError(), std::domain_error);
      } else {
        EXPECT_EQ(loader.Next().status(), absl::UnknownError("40"));
      }
    }
    EXPECT_EQ(Load(dataset, {.position = loader.position()}).front(), 40);
  }
}

TEST(Loader, GivesTheBatchesBeforeDamage) {
  const Dataset dataset({50, 50}, Compression::kNone, [](int64_t /*id*/) { return 100; });
  const std::string intact = ReadFile(dataset.paths[1]);
  WriteFile(dataset.paths[1], Flipped(intact, 8 * ((intact.size() / 2) + 50)));
  Loader loader = dataset.Open({.batch_size = 10});
  EXPECT_EQ(Take(loader, 7), Iota(70));
  EXPECT_TRUE(Fails(loader.Next(), Code::kDataLoss, "/1: record 25 at byte"));
  Loader shuffled = dataset.Open({.batch_size = 100, .shuffle_seed = 1});
  EXPECT_TRUE(Fails(shuffled.Next(), Code::kDataLoss, "/1: record 25 at byte"));
}

TEST(Loader, TakesNoMemoryForAFalseLength) {
  const Scratch scratch;
  std::string file = Written({std::string(100, 'x')}, {.compression = Compression::kNone});
  WriteFile(scratch / "a", file + Header(1 << 30));
  Loader loader = Ok(Loader::Open({scratch / "a"}, {.schema = Schema::Raw()}));
  EXPECT_EQ(Ok(loader.Next())->columns()[0].values.strings().bodies().size(), 100);
  EXPECT_TRUE(Fails(loader.Next(), Code::kDataLoss, "record 1"));
  EXPECT_LT(loader.peak_memory(), 1 << 20);
}

TEST(Loader, StaysInItsBudget) {
  constexpr uint64_t kBudget = 1 << 20;
  for (const Compression compression : {Compression::kNone, Compression::kGzip}) {
    const Dataset dataset({150, 150}, compression, [](int64_t id) { return id * 7919 % 30'000; });
    for (const std::optional<uint64_t> seed : {std::optional<uint64_t>(), {1}}) {
      Loader loader = dataset.Open(
          {.batch_size = 4, .workers = 6, .shuffle_seed = seed, .memory_budget = kBudget});
      Take(loader, 2);
      std::this_thread::sleep_for(20ms);
      EXPECT_EQ(Take(loader).size(), 292);
      EXPECT_THAT(loader.peak_memory(),
                  testing::AllOf(testing::Gt(kBudget / 2), testing::Le(kBudget)));
    }
  }
}

TEST(Loader, HoldsOneShuffleBufferAtATime) {
  constexpr uint64_t kBudget = 8 << 20;
  const Dataset dataset({200, 200, 200, 200}, Compression::kGzip,
                        [](int64_t /*id*/) { return 20'000; });
  Loader loader = dataset.Open({.batch_size = 60,
                                .workers = 2,
                                .shuffle_seed = 1,
                                .shuffle_bytes = kBudget / 2,
                                .memory_budget = kBudget});
  EXPECT_EQ(Sorted(Take(loader)), Iota(800));
  EXPECT_LE(loader.peak_memory(), kBudget);
}

TEST(Loader, RemembersARareLargeResult) {
  const Dataset dataset({1200}, Compression::kNone);
  const auto transform = [](Batch& batch) {
    if (FirstId(batch) % 600 < 12) batch.Attach(nullptr, 40 << 20);
    return absl::OkStatus();
  };
  Loader loader = dataset.Open({.workers = 6, .memory_budget = 64 << 20, .transform = transform});
  EXPECT_EQ(Take(loader).size(), 1200);
  EXPECT_LE(loader.peak_memory(), 64 << 20);
}

TEST(Loader, GoesOnAfterAnEpochInWhichItsShardHasNoBatch) {
  const Dataset dataset({40, 0, 3, 40}, Compression::kGzip);
  Loader loader = dataset.Open({.batch_size = 32,
                                .drop_remainder = true,
                                .epochs = LoaderOptions::kEndless,
                                .shuffle_seed = 1,
                                .shards = 4,
                                .equal_shards = false});
  EXPECT_EQ(Take(loader, 20).size(), 640);
  EXPECT_GT(loader.epoch(), 20);
}

TEST(Loader, CountsWhatATransformAdds) {
  const Dataset dataset({100}, Compression::kNone);
  std::atomic<int> alive = 0;
  const auto transform = [&](Batch& batch) {
    EXPECT_LE(++alive, 4);  // Three fit, and the caller has one.
    batch.Attach(std::shared_ptr<void>(nullptr, [&](void* /*none*/) { --alive; }), 30 << 20);
    return absl::OkStatus();
  };
  Loader loader = dataset.Open({.workers = 6, .memory_budget = 100 << 20, .transform = transform});
  Take(loader, 1);
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(Take(loader).size(), 99);
}

TEST(Loader, PassesWhatIsLargerThanItsBudgetAlone) {
  constexpr size_t kLarge = 2 << 20;
  for (const Compression compression : {Compression::kNone, Compression::kGzip}) {
    const Dataset dataset({30}, compression, [](int64_t id) { return id % 5 > 2 ? kLarge : 10; });
    for (const std::optional<uint64_t> seed : {std::optional<uint64_t>(), {1}}) {
      for (const uint64_t budget : {1U, 100'000U}) {
        Loader loader = dataset.Open({.workers = 6, .shuffle_seed = seed, .memory_budget = budget});
        EXPECT_EQ(Sorted(Take(loader)), Iota(30));
        EXPECT_LT(loader.peak_memory(), 2.5 * kLarge);  // The record, and its batch.
      }
    }
  }
}

TEST(Loader, CanBeWaitedForAndDroppedWhileItWorks) {
  const Dataset dataset({100}, Compression::kGzip);
  std::latch release(1);
  std::optional<Batch> kept;
  {
    const auto transform = [&](Batch& /*batch*/) {
      release.wait();
      return absl::OkStatus();
    };
    Loader loader = dataset.Open({.epochs = LoaderOptions::kEndless, .transform = transform});
    EXPECT_FALSE(loader.WaitFor(5ms));
    release.count_down();
    EXPECT_TRUE(loader.WaitFor(std::chrono::milliseconds::max()));
    kept = Ok(loader.Next());
  }
  EXPECT_EQ(FirstId(*kept), 0);
}

TEST(Loader, RefusesWhatCouldHangOrMislead) {
  const Dataset dataset({3}, Compression::kNone);
  const auto refuses = [&](const LoaderOptions& options, const char* cause) {
    return Fails(Loader::Open(dataset.paths, options), Code::kInvalidArgument, cause);
  };
  EXPECT_TRUE(refuses({.batch_size = 0}, "batch size"));
  EXPECT_TRUE(refuses({.workers = -1}, "workers"));
  EXPECT_TRUE(refuses({.shard = 2, .shards = 2}, "no shard 2 of 2"));
  EXPECT_TRUE(refuses({.memory_budget = 0}, "budget"));
  EXPECT_TRUE(refuses({.shuffle_bytes = 1 << 30}, "twice that"));
  Loader endless =
      dataset.Open({.batch_size = 4, .drop_remainder = true, .epochs = LoaderOptions::kEndless});
  EXPECT_TRUE(Fails(endless.Next(), Code::kFailedPrecondition, "3 records"));
  ASSERT_EQ(mkfifo((dataset.scratch / "pipe").c_str(), 0600), 0);
  EXPECT_TRUE(
      Fails(Loader::Open({dataset.scratch / "pipe"}), Code::kFailedPrecondition, "regular"));
  EXPECT_TRUE(Fails(Loader::Open({dataset.scratch / "absent"}), Code::kNotFound, "absent"));
}

TEST(Loader, NoticesAFileThatWasReplaced) {
  const Dataset dataset({3}, Compression::kNone);
  Loader loader = dataset.Open({.epochs = 2, .workers = 0});
  Take(loader, 3);
  Ok(WriteAll(RecordWriter::Create(dataset.paths[0], {.overwrite = true}), {""}));
  EXPECT_TRUE(Fails(loader.Next(), Code::kFailedPrecondition, "replaced"));
}

TEST(BatchReader, ReadsAcrossFilesAndNamesTheOneAtFault) {
  const Dataset dataset({5, 4}, Compression::kGzip);
  WriteFile(dataset.scratch / "2", Frames({"\x0a\x05"}));
  RecordReader reader = Ok(RecordReader::Open(dataset.scratch / "*"));
  BatchReader batches(Ok(Schema::Create({FeatureSpec::Fixed("id", DType::kInt64)})));
  EXPECT_EQ(Ok(batches.Next(reader, 9, 1))->rows(), 1);
  const Batch batch = *Ok(batches.Next(reader, 6));
  EXPECT_THAT(Ok(batch.Values<int64_t>("id")), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_TRUE(Fails(batches.Next(reader, 6), Code::kInvalidArgument, "/2: record 0: not a valid"));
  EXPECT_FALSE(Ok(batches.Next(reader, 6)).has_value());
}

TEST(BatchReader, GivesTheRecordsBeforeDamage) {
  RecordReader reader = FromPipe(Frames(Numbered(3)) + "cut");
  BatchReader batches(Schema::Raw());
  EXPECT_EQ(Ok(batches.Next(reader, 9))->rows(), 3);
  EXPECT_TRUE(Fails(batches.Next(reader, 9), Code::kDataLoss, "record 3"));
}

}  // namespace
}  // namespace tenwire::test
