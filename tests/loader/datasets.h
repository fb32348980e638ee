// Helpers for the tests of the loader.

#ifndef TENWIRE_TESTS_LOADER_DATASETS_H_
#define TENWIRE_TESTS_LOADER_DATASETS_H_

#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

#include "support/files.h"
#include "support/status.h"
#include "tenwire/example_builder.h"
#include "tenwire/loader.h"
#include "tenwire/record_writer.h"

namespace tenwire::test {

using Ids = std::vector<int64_t>;

inline Ids Iota(size_t count) {
  Ids ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

// Files of Examples with an "id" that counts through all of them, and "data" of some size.
class Dataset {
 public:
  Dataset(
      const std::vector<size_t>& records_in_files, Compression compression,
      const std::function<size_t(int64_t)>& size = [](int64_t id) { return id % 50; }) {
    for (const size_t records : records_in_files) {
      paths.push_back(scratch / std::to_string(paths.size()));
      RecordWriter writer =
          Ok(RecordWriter::Create(paths.back(), {.sync = false, .compression = compression}));
      ExampleBuilder example;
      for (size_t i = 0; i < records; ++i, ++total) {
        const auto id = static_cast<int64_t>(total);
        const std::string data(size(id), static_cast<char>('a' + (id % 26)));
        example.Clear();
        Ok(writer.Write(example.AddInt64("id", id).AddBytes("data", data)));
      }
      Ok(writer.Commit());
    }
  }

  Loader Open(LoaderOptions options) const {
    if (!options.schema) {
      options.schema = Ok(Schema::Create(
          {FeatureSpec::Fixed("id", DType::kInt64), FeatureSpec::Fixed("data", DType::kString)}));
    }
    return Ok(Loader::Open(paths, std::move(options)));
  }

  Scratch scratch;
  std::vector<std::filesystem::path> paths;
  size_t total = 0;
};

// The ids of up to `batches` batches. Checks that each row has its own data.
inline Ids Take(Loader& loader, size_t batches = SIZE_MAX) {
  Ids ids;
  for (; batches > 0; --batches) {
    const std::optional<Batch> batch = Ok(loader.Next());
    if (!batch) break;
    const StringList& data = batch->Find("data")->values.strings();
    size_t row = 0;
    for (const int64_t id : Ok(batch->Values<int64_t>("id"))) {
      const std::string_view bytes = data[row++].view();
      if (!bytes.empty() && (bytes.front() != 'a' + (id % 26) || bytes.back() != bytes.front())) {
        throw std::runtime_error("a row has the data of another");
      }
      ids.push_back(id);
    }
  }
  return ids;
}

inline Ids Load(const Dataset& dataset, const LoaderOptions& options) {
  Loader loader = dataset.Open(options);
  return Take(loader);
}

inline Ids Sorted(Ids ids) {
  std::ranges::sort(ids);
  return ids;
}

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_LOADER_DATASETS_H_
