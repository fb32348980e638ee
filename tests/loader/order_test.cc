#include <map>
#include <set>

#include "loader/datasets.h"
#include "loader/permutation.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;

struct Mode {
  const char* name;
  Compression compression;
  std::optional<uint64_t> seed;
};

// In order, an exact shuffle, and a shuffle through a buffer that holds about 300 records.
class LoaderOrder : public testing::TestWithParam<Mode> {
 protected:
  static LoaderOptions Options() {
    return {
        .batch_size = 7, .workers = 2, .shuffle_seed = GetParam().seed, .shuffle_bytes = 30'000};
  }

  Dataset dataset_{{700, 0, 300, 1, 900, 45, 250, 2, 120}, GetParam().compression};
};

void PrintTo(const Mode& mode, std::ostream* out) { *out << mode.name; }

INSTANTIATE_TEST_SUITE_P(Modes, LoaderOrder,
                         testing::Values(Mode{"InOrder", Compression::kNone, {}},
                                         Mode{"Exact", Compression::kNone, 1},
                                         Mode{"Buffered", Compression::kGzip, 1}));

TEST_P(LoaderOrder, GivesEachRecordOnceAnEpoch) {
  LoaderOptions options = Options();
  options.epochs = 2;
  Loader loader = dataset_.Open(options);
  const size_t batches = (dataset_.total + 6) / 7;
  const Ids first = Take(loader, batches);
  EXPECT_EQ(loader.epoch(), 0);
  const Ids second = Take(loader);
  EXPECT_EQ(loader.epoch(), 1);
  EXPECT_EQ(Sorted(first), Iota(dataset_.total));
  EXPECT_EQ(Sorted(second), Iota(dataset_.total));
  EXPECT_EQ(first != Iota(dataset_.total), GetParam().seed.has_value());
  EXPECT_EQ(first != second, GetParam().seed.has_value());
  EXPECT_FALSE(Ok(loader.Next()).has_value());

  options.drop_remainder = true;
  EXPECT_EQ(Load(dataset_, options).size(), dataset_.total / 7 * 7 * 2);
}

TEST_P(LoaderOrder, DoesNotDependOnWorkersBatchesOrBudget) {
  LoaderOptions options = Options();
  options.epochs = 2;
  const Ids expected = Load(dataset_, options);
  for (const int workers : {0, 1, 6}) {
    options.workers = workers;
    options.batch_size = 1 + (static_cast<size_t>(workers) * 99);
    options.memory_budget = workers == 1 ? 1 << 30 : 60'000;
    EXPECT_EQ(Load(dataset_, options), expected) << workers;
  }
}

TEST_P(LoaderOrder, ShardsAreDisjointAndComplete) {
  const Dataset single({1000}, GetParam().compression);
  for (const Dataset* dataset : {&single, &std::as_const(dataset_)}) {
    for (const uint64_t shards : {2U, 3U, 6U, 25U}) {
      LoaderOptions options = Options();
      options.shards = shards;
      Ids all;
      for (options.shard = 0; options.shard < shards; ++options.shard) {
        const Ids ids = Load(*dataset, options);
        all.insert(all.end(), ids.begin(), ids.end());
        if (dataset == &single) {
          EXPECT_LE(ids.size() - (1000 / shards), 1);
        }
      }
      EXPECT_EQ(Sorted(all), Iota(dataset->total)) << shards;
    }
  }
}

TEST_P(LoaderOrder, ResumesAnywhere) {
  LoaderOptions options = Options();
  options.epochs = 2;
  options.shard = 1;
  options.shards = 2;
  const Ids expected = Load(dataset_, options);
  Ids resumed;
  for (size_t step = 0; resumed.size() < expected.size() && step < 1000; ++step) {
    options.batch_size = 1 + (step % 37);
    options.workers = static_cast<int>(step % 3);
    Loader loader = dataset_.Open(options);
    const Ids ids = Take(loader, step % 4);
    resumed.insert(resumed.end(), ids.begin(), ids.end());
    options.position = loader.position();
  }
  EXPECT_EQ(resumed, expected);
  EXPECT_THAT(Load(dataset_, options), testing::IsEmpty());
}

TEST_P(LoaderOrder, RefusesAPositionFromElsewhere) {
  LoaderOptions options = Options();
  options.position = dataset_.Open(options).position();
  const auto refuses = [&](const LoaderOptions& changed, size_t files, const char* cause) {
    return Fails(Loader::Open(absl::MakeSpan(dataset_.paths).subspan(0, files), changed),
                 Code::kInvalidArgument, cause);
  };
  EXPECT_TRUE(refuses(options, 3, "other files"));
  LoaderOptions changed = options;
  changed.shuffle_seed = 2;
  EXPECT_TRUE(refuses(changed, 9, "another seed"));
  changed = options;
  changed.position.pop_back();
  EXPECT_TRUE(refuses(changed, 9, "not a loader's position"));
}

// Users store positions, so what one stands for may never change.
TEST(LoaderPosition, MeansWhatItDidInFormat1) {
  const auto resume = [](Compression compression, std::optional<uint64_t> seed, const char* saved) {
    const Scratch scratch;
    std::vector<std::filesystem::path> paths;
    for (int file = 0; file < 6; ++file) {
      // Sizes are part of a position, and zlib's are stable.
      const WriteOptions writing = {.compression = compression,
                                    .level = compression == Compression::kNone ? 0 : 1};
      auto writer =
          Ok(RecordWriter::Create(paths.emplace_back(scratch / std::to_string(file)), writing));
      for (int i = 0; i < 400; ++i) Ok(writer.Write(std::to_string((file * 400) + i)));
      Ok(writer.Commit());
    }
    Loader loader = Ok(Loader::Open(paths, {.schema = Schema::Raw(),
                                            .batch_size = 3,
                                            .epochs = 3,
                                            .shuffle_seed = seed,
                                            .shuffle_bytes = 9000,
                                            .shard = 1,
                                            .shards = 4,
                                            .position = saved}));
    const Batch batch = *Ok(loader.Next());
    const StringList& records = batch.columns()[0].values.strings();
    return std::array{std::string(records[0].view()), std::string(records[2].view())};
  };
  EXPECT_THAT(
      resume(Compression::kNone, {}, "tenwire-position-1:1:0:399:4023739683023453263:3951402142"),
      ElementsAre("999", "1001"));
  EXPECT_THAT(
      resume(Compression::kNone, 5, "tenwire-position-1:1:0:399:1895898738607288968:2977501484"),
      ElementsAre("1907", "1172"));
  EXPECT_THAT(
      resume(Compression::kGzip, 5, "tenwire-position-1:1:0:399:43458111346717343:1690554513"),
      ElementsAre("272", "284"));
}

TEST(Permutation, MakesAllOrdersOfASmallSetEquallyLikely) {
  constexpr int kDraws = 120'000;
  std::map<std::array<uint64_t, 5>, int> counts;
  for (uint64_t seed = 0; seed < kDraws; ++seed) {
    const internal::Permutation order(5, seed);
    ++counts[{order[0], order[1], order[2], order[3], order[4]}];
  }
  ASSERT_EQ(counts.size(), 120);
  double chi_square = 0;
  for (const auto& [order, count] : counts)
    chi_square += (count - 1000.0) * (count - 1000.0) / 1000;
  EXPECT_LT(chi_square, 173);  // One in a thousand fair runs is above, at 119 degrees of freedom.
}

TEST(Permutation, LeavesNoTraceOfTheFirstOrder) {
  constexpr uint64_t kSize = 100'003;
  const internal::Permutation order(kSize, 9);
  std::set<uint64_t> seen;
  std::array<int, 100> pairs = {};  // By the tenths in which two neighbours land.
  for (uint64_t i = 0; i < kSize; ++i) {
    seen.insert(order[i]);
    ++pairs[(order[i] * 10 / kSize * 10) + (order[(i + 1) % kSize] * 10 / kSize)];
  }
  EXPECT_EQ(seen.size(), kSize);
  EXPECT_THAT(pairs, testing::Each(testing::AllOf(testing::Gt(870), testing::Lt(1130))));
}

}  // namespace
}  // namespace tenwire::test
