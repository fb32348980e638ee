// FastParseExample is what tf.io.parse_example runs.

#include "tables.h"
#include "tensorflow/core/util/example_proto_fast_parsing.h"

namespace workloads {
namespace {

namespace tf = tensorflow;
using tf::example::FastParseExampleConfig;

FastParseExampleConfig ConfigOf(const Table& table) {
  FastParseExampleConfig config;
  for (const TableColumn& column : table.columns) {
    if (!column.selected) continue;
    const tf::DataType dtype = column.kind == TableColumn::kBytes   ? tf::DT_STRING
                               : column.kind == TableColumn::kFloat ? tf::DT_FLOAT
                                                                    : tf::DT_INT64;
    if (!column.offsets.empty()) {
      config.ragged.emplace_back(column.key, dtype, tf::DT_INT64);
      continue;
    }
    tf::Tensor fallback(dtype, tf::TensorShape({0}));
    if (!column.validity.empty()) {
      fallback = dtype == tf::DT_FLOAT ? tf::Tensor(0.0F) : tf::Tensor(int64_t{0});
    }
    config.dense.emplace_back(column.key, dtype, tf::PartialTensorShape(tf::TensorShape({})),
                              fallback, false, 1);
  }
  return config;
}

void DecodeTable(benchmark::State& state) {
  Table table(state.range(0));
  const std::vector<std::string> strings = table.Records();
  const std::vector<tf::tstring> records(strings.begin(), strings.end());
  const FastParseExampleConfig config = ConfigOf(table);
  const auto decode = [&] {
    for (size_t first = 0; first < table.rows; first += table.batch_size) {
      tf::example::Result result;
      const auto batch = absl::MakeConstSpan(records).subspan(first, table.batch_size);
      Require(tf::example::FastParseExample(config, batch, {}, nullptr, &result).ok(), "decode");
    }
  };
  TimeJob(state, static_cast<int64_t>(table.rows), decode, [] {});
}

BENCHMARK(DecodeTable)->Apply(AllTables);

}  // namespace
}  // namespace workloads
