#include <deque>
#include <string_view>

#include "tables.h"
#include "tenwire/batch_decoder.h"
#include "tenwire/batch_encoder.h"
#include "tenwire/loader.h"
#include "tenwire/record_writer.h"

namespace workloads {
namespace {

using benchmark::State;
using tenwire::DType;
using tenwire::FeatureSpec;
using tenwire::TensorView;

class NullSink final : public tenwire::Sink {
  absl::Status Write(std::string_view /*bytes*/) override { return absl::OkStatus(); }
};

tenwire::Schema SchemaOf(const Table& table) {
  static constexpr int64_t kZero = 0;
  std::vector<FeatureSpec> specs;
  for (const TableColumn& column : table.columns) {
    if (!column.selected) continue;
    const DType dtype = column.kind == TableColumn::kBytes   ? DType::kString
                        : column.kind == TableColumn::kFloat ? DType::kFloat
                                                             : DType::kInt64;
    specs.push_back(column.offsets.empty() ? FeatureSpec::Fixed(column.key, dtype)
                                           : FeatureSpec::Variable(column.key, dtype));
    if (!column.validity.empty()) {
      specs.back().default_value = TensorView::Of(absl::MakeConstSpan(&kZero, 1), {}).value();
    }
  }
  return tenwire::Schema::Create(specs).value();
}

tenwire::Column Slice(const TableColumn& column, size_t first, size_t rows) {
  const TensorView values =
      (column.kind == TableColumn::kBytes
           ? TensorView::OfStrings(column.strings, {std::ssize(column.strings)})
       : column.kind == TableColumn::kFloat
           ? TensorView::Of(absl::MakeConstSpan(column.floats), {std::ssize(column.floats)})
           : TensorView::Of(absl::MakeConstSpan(column.ints), {std::ssize(column.ints)}))
          .value();
  tenwire::Column slice = {.key = column.key, .values = values};
  if (column.offsets.empty()) {
    slice.values = values.Rows(static_cast<int64_t>(first), static_cast<int64_t>(rows)).value();
  } else {
    slice.offsets = absl::MakeConstSpan(column.offsets).subspan(first, rows + 1);
  }
  if (!column.validity.empty())
    slice.validity = absl::MakeConstSpan(column.validity).subspan(first / 8);
  return slice;
}

// Unlike the peer, this also frames the records and computes their checksums.
void EncodeTable(State& state) {
  const Table table(state.range(0));
  NullSink sink;
  tenwire::RecordWriter writer = tenwire::RecordWriter::Create(sink).value();
  tenwire::BatchEncoder encoder;
  std::vector<tenwire::Column> columns;
  const auto encode = [&] {
    for (size_t first = 0; first < table.rows; first += table.batch_size) {
      columns.clear();
      for (const TableColumn& column : table.columns) {
        columns.push_back(Slice(column, first, table.batch_size));
      }
      Require(encoder.Write(columns, writer).ok(), "encode");
    }
  };
  TimeJob(state, static_cast<int64_t>(table.rows), encode, [] {});
}

template <auto kDecode>
void TimeDecoder(State& state) {
  Table table(state.range(0));
  const std::vector<std::string> records = table.Records();
  const std::vector<std::string_view> views(records.begin(), records.end());
  tenwire::BatchDecoder decoder(SchemaOf(table));
  const auto decode = [&] {
    for (size_t first = 0; first < table.rows; first += table.batch_size) {
      Require((decoder.*kDecode)(absl::MakeSpan(views).subspan(first, table.batch_size)).ok(),
              "decode");
    }
  };
  TimeJob(state, static_cast<int64_t>(table.rows), decode, [] {});
}

void DecodeTable(State& state) { TimeDecoder<&tenwire::BatchDecoder::Decode>(state); }
void ViewTable(State& state) { TimeDecoder<&tenwire::BatchDecoder::View>(state); }

// report.py has these in the same order.
enum Loading : uint8_t { kInOrder, kShuffled, kShuffledGzip };

// Four shards of 40-feature rows, from opening the loader to its end.
void Load(State& state) {
  constexpr int kCopies = 16;
  Table table(kForty);
  const ScratchFile folder;
  std::filesystem::create_directory(folder.path());
  const tenwire::WriteOptions writing = {.sync = false,
                                         .compression = state.range(0) == kShuffledGzip
                                                            ? tenwire::Compression::kGzip
                                                            : tenwire::Compression::kNone,
                                         .shards = 4,
                                         .index = state.range(0) == kShuffled};
  auto writer = tenwire::RecordWriter::Create(folder.path() + "/rows", writing).value();
  for (const std::string& record : table.Records()) {
    for (int i = 0; i < kCopies; ++i) Require(writer.Write(record).ok(), "write");
  }
  Require(writer.Commit().ok(), "commit");
  tenwire::LoaderOptions options = {.schema = SchemaOf(table),
                                    .batch_size = table.batch_size,
                                    .epochs = 3,
                                    .workers = static_cast<int>(state.range(1))};
  if (state.range(0) != kInOrder) options.shuffle_seed = 1;
  const uint64_t all = writer.records() * options.epochs;
  const auto load = [&] {
    tenwire::Loader loader = tenwire::Loader::Open({folder.path() + "/rows-*"}, options).value();
    uint64_t rows = 0;
    while (const std::optional<tenwire::Batch> batch = loader.Next().value()) rows += batch->rows();
    Require(rows == all, "load");
  };
  TimeJob(state, static_cast<int64_t>(all), load, [] {});
}

BENCHMARK(EncodeTable)->Apply(WrittenTables);
BENCHMARK(DecodeTable)->Apply(AllTables);
BENCHMARK(ViewTable)->UseManualTime()->Arg(kImages);
BENCHMARK(Load)->UseManualTime()->ArgsProduct({{kInOrder, kShuffled, kShuffledGzip}, {1, 2}});

}  // namespace
}  // namespace workloads
