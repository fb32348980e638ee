// The tables that the batch workloads encode and decode, the same in every program.

#ifndef TENWIRE_BENCHMARKS_TABLES_H_
#define TENWIRE_BENCHMARKS_TABLES_H_

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "workloads.h"

namespace workloads {

// report.py has these in the same order.
enum TableKind : uint8_t {
  kForty,
  kThousand,
  kShuffledKeys,
  kMissing,
  kLongLists,
  kShortStrings,
  kImages,
  kFewSelected,
};

inline void AllTables(Registration* bench) { bench->UseManualTime()->DenseRange(0, kFewSelected); }
inline void WrittenTables(Registration* bench) {
  bench->UseManualTime()->Arg(kForty)->Arg(kThousand)->DenseRange(kMissing, kImages);
}

struct TableColumn {
  enum Kind : uint8_t { kBytes = 1, kFloat = 2, kInt64 = 3 };

  bool Has(size_t row) const {
    return validity.empty() || (validity[row / 8] >> (row % 8) & 1) != 0;
  }
  size_t Begin(size_t row) const {
    return offsets.empty() ? row : static_cast<size_t>(offsets[row]);
  }

  std::string key;
  Kind kind = kFloat;
  bool selected = true;
  std::vector<float> floats;
  std::vector<int64_t> ints;
  std::vector<std::string> strings;
  std::vector<int64_t> offsets;   // Empty for one value in each row.
  std::vector<uint8_t> validity;  // Empty if every row has the feature.
};

class Table {
 public:
  explicit Table(int64_t kind) : kind_(kind) {
    const size_t features = kind == kThousand ? 1000 : kind == kFewSelected ? 200 : 40;
    if (kind == kLongLists) {
      rows = 1024;
      AddLists("input_ids", 50'000);
      AddLists("positions", 2048);
    } else if (kind == kImages) {
      rows = 512;
      batch_size = 32;
      AddStrings("image/encoded", 90'000, 20'000);
      AddScalars("image/label", TableColumn::kInt64);
    } else if (kind == kShortStrings) {
      for (int i = 0; i < 20; ++i) AddStrings("word_" + std::to_string(i), 2, 14);
    } else {
      rows = 655'360 / features / batch_size * batch_size;
      for (size_t i = 0; i < features; ++i) {
        const bool dense = i < features * 13 / 40;
        AddScalars((dense ? "dense_" : "sparse_") + std::to_string(i),
                   dense ? TableColumn::kFloat : TableColumn::kInt64);
        columns.back().selected = kind != kFewSelected || i % 40 == 7;
      }
    }
  }

  // The rows as Examples, written without any of the libraries that are compared.
  std::vector<std::string> Records() {
    std::vector<const TableColumn*> order;
    order.reserve(columns.size());
    for (const TableColumn& column : columns) order.push_back(&column);
    std::vector<std::string> records;
    for (size_t row = 0; row < rows; ++row) {
      if (kind_ == kShuffledKeys) std::ranges::shuffle(order, random_);
      std::string entries;
      for (const TableColumn* column : order) {
        if (!column->Has(row)) continue;
        entries += Field(1, Field(1, column->key) + Field(2, Feature(*column, row)));
      }
      records.push_back(Field(1, entries));
    }
    return records;
  }

  size_t rows = 16'384;
  size_t batch_size = 256;
  std::vector<TableColumn> columns;

 private:
  static std::string Varint(uint64_t value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    return bytes + static_cast<char>(value);
  }

  static std::string Field(int number, const std::string& value) {
    return static_cast<char>(number << 3 | 2) + Varint(value.size()) + value;
  }

  static std::string Feature(const TableColumn& column, size_t row) {
    std::string values;
    if (column.kind == TableColumn::kBytes) {
      values = column.strings[row];
    } else if (column.kind == TableColumn::kFloat) {
      values.assign(reinterpret_cast<const char*>(&column.floats[row]), sizeof(float));
    } else {
      for (size_t i = column.Begin(row); i < column.Begin(row + 1); ++i) {
        values += Varint(static_cast<uint64_t>(column.ints[i]));
      }
    }
    return Field(column.kind, Field(1, values));
  }

  TableColumn& Add(const std::string& key, TableColumn::Kind kind) {
    TableColumn& column = columns.emplace_back();
    column.key = key;
    column.kind = kind;
    return column;
  }

  // Integers have from 1 to 32 bits, so their lengths cannot be predicted.
  void AddScalars(const std::string& key, TableColumn::Kind kind) {
    TableColumn& column = Add(key, kind);
    if (kind_ == kMissing) column.validity.resize(rows / 8);
    for (size_t row = 0; row < rows; ++row) {
      const uint64_t bits = random_() >> (32 + (random_() % 32));
      if (kind == TableColumn::kFloat) column.floats.push_back(static_cast<float>(bits) / 7);
      if (kind == TableColumn::kInt64) column.ints.push_back(static_cast<int64_t>(bits));
      if (kind_ == kMissing && random_() % 10 >= 3) {
        column.validity[row / 8] |= static_cast<uint8_t>(1 << (row % 8));
      }
    }
  }

  void AddLists(const std::string& key, uint64_t limit) {
    TableColumn& column = Add(key, TableColumn::kInt64);
    column.offsets = {0};
    for (size_t row = 0; row < rows; ++row) {
      for (size_t left = 512 + (random_() % 1024); left > 0; --left) {
        column.ints.push_back(static_cast<int64_t>(random_() % limit));
      }
      column.offsets.push_back(std::ssize(column.ints));
    }
  }

  void AddStrings(const std::string& key, size_t least, size_t spread) {
    TableColumn& column = Add(key, TableColumn::kBytes);
    for (size_t row = 0; row < rows; ++row) {
      column.strings.emplace_back(least + (random_() % spread),
                                  static_cast<char>('a' + (row % 26)));
    }
  }

  int64_t kind_;
  std::mt19937_64 random_{1};
};

}  // namespace workloads

#endif  // TENWIRE_BENCHMARKS_TABLES_H_
