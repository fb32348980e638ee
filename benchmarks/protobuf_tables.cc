#include <google/protobuf/arena.h>

#include "oracle/messages.pb.h"
#include "tables.h"

namespace workloads {
namespace {

using google::protobuf::Arena;
using tenwire::oracle::Example;

void FillRow(const Table& table, size_t row, Example& example) {
  auto& features = *example.mutable_features()->mutable_feature();
  for (const TableColumn& column : table.columns) {
    if (!column.Has(row)) continue;
    tenwire::oracle::Feature& feature = features[column.key];
    if (column.kind == TableColumn::kBytes) {
      feature.mutable_bytes_list()->add_value(column.strings[row]);
    } else if (column.kind == TableColumn::kFloat) {
      feature.mutable_float_list()->add_value(column.floats[row]);
    } else if (column.offsets.empty()) {
      feature.mutable_int64_list()->add_value(column.ints[row]);
    } else {
      feature.mutable_int64_list()->mutable_value()->Add(
          column.ints.data() + column.Begin(row), column.ints.data() + column.Begin(row + 1));
    }
  }
}

void EncodeTable(benchmark::State& state) {
  const Table table(state.range(0));
  std::vector<char> block(kMiB);
  std::vector<char> out(kMiB);
  const auto encode = [&] {
    for (size_t row = 0; row < table.rows; ++row) {
      Arena arena(block.data(), block.size());
      Example& example = *Arena::CreateMessage<Example>(&arena);
      FillRow(table, row, example);
      Require(example.SerializeToArray(out.data(), static_cast<int>(out.size())), "encode");
    }
  };
  TimeJob(state, static_cast<int64_t>(table.rows), encode, [] {});
}

BENCHMARK(EncodeTable)->Apply(WrittenTables);

}  // namespace
}  // namespace workloads
