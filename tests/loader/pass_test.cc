#include <random>
#include <set>

#include "loader/datasets.h"
#include "record/records.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct LoadedBatch {
  bool operator==(const LoadedBatch&) const = default;

  Ids ids;
  uint64_t seed;
};
using LoadedPass = std::vector<LoadedBatch>;

absl::Status AttachSeed(Batch& batch, uint64_t seed) {
  batch.Attach(std::make_shared<uint64_t>(seed), sizeof(seed));
  return absl::OkStatus();
}

// Requires AttachSeed as the random_transform.
LoadedPass TakeBatches(Loader& loader, size_t max_count = SIZE_MAX) {
  LoadedPass batches;
  while (batches.size() < max_count) {
    const std::optional<Batch> batch = Ok(loader.Next());
    if (!batch) break;
    const absl::Span<const int64_t> ids = Ok(batch->Values<int64_t>("id"));
    batches.push_back(
        {{ids.begin(), ids.end()}, *static_cast<uint64_t*>(batch->attachment().get())});
  }
  return batches;
}

// Runs `pass_count` passes, and opens a new loader from the position after a random number of
// calls.
std::vector<LoadedPass> LoadWithResumes(const Dataset& dataset, LoaderOptions options,
                                        size_t pass_count, std::mt19937& random) {
  std::vector<LoadedPass> passes(1);
  while (passes.size() <= pass_count) {
    options.workers = static_cast<int>(random() % 3);
    Loader loader = dataset.Open(options);
    for (size_t calls = random() % 12; calls > 0 && passes.size() <= pass_count; --calls) {
      if (passes.back().empty()) loader.StartNextPass();
      const LoadedPass next = TakeBatches(loader, 1);
      next.empty() ? void(passes.emplace_back()) : passes.back().push_back(next[0]);
    }
    options.position = loader.position();
    options.metadata = random() % 2 == 0 ? loader.metadata() : nullptr;
  }
  passes.pop_back();
  return passes;
}

TEST(LoaderPass, IsCompleteBalancedAndResumableForRandomDatasets) {
  constexpr size_t kPassCount = 2;
  for (unsigned trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    std::mt19937 random(trial);
    std::vector<size_t> file_sizes(1 + (random() % 6));
    for (size_t& size : file_sizes) size = random() % std::array{3U, 40U, 700U}[random() % 3];
    const Dataset dataset(file_sizes, std::array{Compression::kNone, Compression::kGzip,
                                                 Compression::kZlib}[trial % 4 % 3]);
    LoaderOptions options = {
        .batch_size = dataset.total > 200 ? 16 + (random() % 50) : 1 + (random() % 5),
        .drop_remainder = random() % 3 == 0,
        .shuffle_bytes = 10'000,
        .shards = 1 + (random() % 5),
        .equal_shards = random() % 5 != 0,
        .random_transform = AttachSeed};
    if (random() % 3 != 0) options.shuffle_seed = random();

    std::array<Ids, kPassCount> all_ids;
    std::array<std::set<size_t>, kPassCount> batch_counts;
    std::array<std::set<size_t>, kPassCount> record_counts;
    std::multiset<uint64_t> seeds;
    bool can_be_equal = true;
    for (options.shard = 0; options.shard < options.shards; ++options.shard) {
      Loader loader = dataset.Open(options);
      can_be_equal = loader.CheckEqualBatchCounts().ok();
      std::vector<LoadedPass> passes;
      for (size_t pass = 0; pass < kPassCount; ++pass, loader.StartNextPass()) {
        const uint64_t expected_count = Ok(loader.CountBatches());
        passes.push_back(TakeBatches(loader));
        EXPECT_EQ(passes.back().size(), expected_count);
        const size_t old_size = all_ids[pass].size();
        for (const LoadedBatch& batch : passes.back()) {
          EXPECT_LE(batch.ids.size(), options.batch_size);
          EXPECT_GE(batch.ids.size(), options.drop_remainder ? options.batch_size : 1);
          all_ids[pass].insert(all_ids[pass].end(), batch.ids.begin(), batch.ids.end());
          seeds.insert(batch.seed);
        }
        batch_counts[pass].insert(passes.back().size());
        record_counts[pass].insert(all_ids[pass].size() - old_size);
      }
      EXPECT_EQ(LoadWithResumes(dataset, options, kPassCount, random), passes);
    }

    EXPECT_EQ(std::set(seeds.begin(), seeds.end()).size(), seeds.size());
    EXPECT_TRUE(can_be_equal || options.batch_size == 1 || dataset.total < options.shards);
    for (size_t pass = 0; pass < kPassCount; ++pass) {
      const Ids sorted = Sorted(all_ids[pass]);
      EXPECT_EQ(std::ranges::adjacent_find(sorted), sorted.end());
      if (!options.drop_remainder) {
        EXPECT_EQ(sorted, Iota(dataset.total));
      }
      if (!options.equal_shards) continue;
      EXPECT_LT(dataset.total - sorted.size(), options.shards * options.batch_size);
      EXPECT_EQ(batch_counts[pass].size(), can_be_equal ? 1 : 2);
      EXPECT_LE(*record_counts[pass].rbegin() - *record_counts[pass].begin(), 1);
    }
    if (options.shuffle_seed && all_ids[0].size() > 20) {
      EXPECT_NE(all_ids[0], all_ids[1]);
    }
  }
}

TEST(LoaderPass, ShortShardSplitsItsLastBatch) {
  const Dataset dataset({12, 5}, Compression::kGzip);
  const auto get_batch_sizes = [&](uint64_t shard) {
    Loader loader = dataset.Open(
        {.batch_size = 4, .shard = shard, .shards = 2, .random_transform = AttachSeed});
    std::vector<size_t> sizes;
    for (const LoadedBatch& batch : TakeBatches(loader)) sizes.push_back(batch.ids.size());
    return sizes;
  };
  EXPECT_THAT(get_batch_sizes(0), ElementsAre(4, 4, 1));
  EXPECT_THAT(get_batch_sizes(1), ElementsAre(4, 2, 2));
}

TEST(LoaderPass, SetEpochKeepsOnlyARestoredPositionOfThatEpoch) {
  const Dataset dataset({50}, Compression::kNone);
  const Ids expected = Load(dataset, {.batch_size = 10, .shuffle_seed = 1, .first_epoch = 3});
  Loader loader = dataset.Open({.batch_size = 10, .shuffle_seed = 1});
  loader.SetEpoch(3);
  Take(loader, 2);
  const std::string position = loader.position();
  EXPECT_EQ(loader.next_pass_epoch(), 4);
  loader.SetEpoch(3);
  EXPECT_EQ(Take(loader), expected);

  Ok(loader.Seek(position));
  loader.SetEpoch(3);
  EXPECT_EQ(Take(loader), Ids(expected.begin() + 20, expected.end()));
  Ok(loader.Seek(position));
  loader.SetEpoch(4);
  EXPECT_EQ(Take(loader).size(), 50);
}

TEST(LoaderPass, StridedLoadersInterleaveToOneSequence) {
  for (const Compression compression : {Compression::kNone, Compression::kGzip}) {
    const Dataset dataset({31, 70}, compression);
    LoaderOptions options = {.batch_size = 5,
                             .epochs = 2,
                             .shuffle_seed = 2,
                             .shard = 1,
                             .shards = 2,
                             .random_transform = AttachSeed};
    Loader whole = dataset.Open(options);
    const LoadedPass expected = TakeBatches(whole);
    LoadedPass interleaved(expected.size());
    options.batch_stride = 3;
    for (options.batch_offset = 0; options.batch_offset < 3; ++options.batch_offset) {
      Loader loader = dataset.Open(options);
      const LoadedPass batches = TakeBatches(loader);
      EXPECT_EQ(Ok(loader.CountBatches()), batches.size());
      for (size_t i = 0; i < batches.size(); ++i)
        interleaved.at((3 * i) + options.batch_offset) = batches[i];
    }
    EXPECT_EQ(interleaved, expected);
  }
}

TEST(LoaderPosition, SurvivesACopyButNotOtherContentOfTheSameSize) {
  const Dataset dataset({1000, 1000}, Compression::kNone, [](int64_t /*id*/) { return 20; });
  const Scratch copy;
  const std::string content = ReadFile(dataset.paths[1]);
  WriteFile(copy / "renamed", content);
  Loader loader = Ok(Loader::Open({dataset.paths[1]}));
  Take(loader, 5);
  const LoaderOptions options = {.position = loader.position()};
  Loader resumed = Ok(Loader::Open({copy / "renamed"}, options));
  EXPECT_THAT(Take(resumed, 1), ElementsAre(1005));

  const size_t middle = content.size() / 2;  // All records have one size.
  WriteFile(copy / "rotated", content.substr(middle) + content.substr(0, middle));
  EXPECT_TRUE(
      Fails(Loader::Open({copy / "rotated"}, options), Code::kInvalidArgument, "other files"));
}

TEST(LoaderMetadata, AvoidsCountingUnchangedFilesAgain) {
  const Dataset dataset({30, 20}, Compression::kNone);
  LoaderOptions options = {.shuffle_seed = 1, .shards = 2};
  const Ids expected = Load(dataset, options);
  const std::string bytes = SerializeLoaderMetadata(*dataset.Open(options).metadata());
  EXPECT_EQ(ParseLoaderMetadata(Flipped(bytes, 70)), nullptr);
  EXPECT_EQ(ParseLoaderMetadata(bytes.substr(0, 5)), nullptr);

  options.metadata = ParseLoaderMetadata(bytes);
  Loader loader = Ok(Loader::Create(dataset.paths, options));
  const std::shared_ptr<const LoaderMetadata> before = loader.metadata();
  EXPECT_EQ(Take(loader), expected);
  EXPECT_EQ(loader.metadata(), before);  // Counting would have replaced it.

  WriteFile(dataset.paths[1], ReadFile(dataset.paths[0]));
  EXPECT_EQ(Load(dataset, options).size(), 30);
}

TEST(LoaderMetadata, CountsFromAnIndexAndIgnoresAStaleOne) {
  const Scratch scratch;
  Ok(WriteAll(RecordWriter::Create(scratch / "a", {.index = true}), Numbered(10)));
  const auto count_batches = [&] {
    return Ok(Loader::Create({scratch / "a"}, {.schema = Schema::Raw()})).CountBatches();
  };
  // A header scan stops at this bit, so only the index can give the count.
  const std::string intact = ReadFile(scratch / "a");
  WriteFile(scratch / "a", Flipped(intact, size_t{8} * 9));
  EXPECT_EQ(Ok(count_batches()), 10);
  WriteFile(scratch / "a", intact + intact);
  EXPECT_EQ(Ok(count_batches()), 20);
}

TEST(LoaderSalvage, SkipsCorruptRecordsAndReportsEachOnce) {
  const Dataset dataset({100, 100}, Compression::kNone, [](int64_t /*id*/) { return 100; });
  std::string content = ReadFile(dataset.paths[0]);
  const size_t frame_size = content.size() / 100;
  for (const size_t offset : {size_t{2}, (50 * frame_size) + 40, content.size() - 9}) {
    content = Flipped(content, 8 * offset);
  }
  WriteFile(dataset.paths[0], content);
  Ids expected = Iota(200);
  std::erase_if(expected, [](int64_t id) { return id == 0 || id == 50 || id == 99; });

  for (const std::optional<uint64_t> seed : {std::optional<uint64_t>(), {1}}) {
    for (const uint64_t shards : {1U, 3U}) {
      Ids all_ids;
      std::set<uint64_t> batch_counts;
      for (uint64_t shard = 0; shard < shards; ++shard) {
        std::vector<uint64_t> offsets;
        const auto report = [&](const SkippedRange& range) {
          offsets.push_back(range.offset);
          return absl::OkStatus();
        };
        Loader loader = Ok(Loader::Open(dataset.paths, {.batch_size = 13,
                                                        .shuffle_seed = seed,
                                                        .shard = shard,
                                                        .shards = shards,
                                                        .salvage = report}));
        const Ids ids = Take(loader);
        all_ids.insert(all_ids.end(), ids.begin(), ids.end());
        batch_counts.insert(Ok(loader.CountBatches()));
        EXPECT_THAT(offsets, ElementsAre(0, 50 * frame_size, 99 * frame_size));
        EXPECT_EQ(loader.skipped_range_count(), 3);
      }
      EXPECT_EQ(Sorted(all_ids), expected);
      EXPECT_EQ(batch_counts.size(), 1);
    }
  }
  Loader stopped =
      dataset.Open({.salvage = [](const SkippedRange&) { return absl::AbortedError("stop"); }});
  EXPECT_TRUE(Fails(stopped.Next(), Code::kAborted, "stop"));
}

TEST(LoaderPass, EmptyDatasetGivesEmptyPasses) {
  const Dataset dataset({0, 0}, Compression::kNone);
  Loader loader = dataset.Open({.shuffle_seed = 1, .shards = 2});
  EXPECT_EQ(Ok(loader.CountBatches()), 0);
  EXPECT_THAT(Take(loader), IsEmpty());
  EXPECT_EQ(loader.next_pass_epoch(), 1);
}

}  // namespace
}  // namespace tenwire::test
