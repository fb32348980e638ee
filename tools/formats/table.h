// The columns of CSV and JSON Lines. All rows are read twice: first to see each column's values,
// and then to write them, so that no late row can contradict a type.

#ifndef TENWIRE_TOOLS_FORMATS_TABLE_H_
#define TENWIRE_TOOLS_FORMATS_TABLE_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/numbers.h"
#include "shell/arguments.h"
#include "shell/input.h"
#include "shell/text.h"
#include "tenwire/tensor.h"

namespace tenwire::tool {

struct Line {
  std::string Describe() const;

  const Input* input = nullptr;
  uint64_t number = 0;
};

class TableColumn {
 public:
  using Use = NamedType::Use;

  TableColumn(std::string key, const NamedType* named);

  const std::string& key() const { return key_; }

  // Whether the values decide the type, and so have to be seen.
  bool is_inferred() const { return inferred_; }

  // The first pass. A cell of CSV may be anything; JSON says what a value is.
  void SeeCell(std::string_view cell, const Number& number, const Line& line);
  void SeeNumber(const Number& number, const Line& line);
  void SeeString(std::string_view text, const Line& line) { Note(string_, text, line); }
  // Takes the shape of a list of lists.
  void SeeNesting(Shape shape) {
    if (empty_shape_.size() > 1) return;
    empty_shape_.insert(empty_shape_.end(), shape.begin() + 1, shape.end());
  }
  void SeeTag() { tagged_ = true; }

  // Chooses the type, or says why that takes a flag.
  absl::Status Settle();

  Use use() const { return type_.use; }
  DType dtype() const { return type_.dtype; }
  bool is_tensor() const { return tensor_; }

  // The shape of an empty list: 0, and then the inner dimensions of the first list of lists.
  Shape empty_shape() const { return empty_shape_; }

  // Empty if the column gives no feature.
  std::string DescribeType() const;

  absl::Status At(const Line& line, absl::Status status) const {
    return status.ok() ? std::move(status) : Place(line, status);
  }

 private:
  // The first value of some sort.
  struct Sight {
    Line line;
    std::string text;
  };
  using Sighting = std::optional<Sight>;

  static void Note(Sighting& sighting, std::string_view text, const Line& line) {
    if (!sighting) [[unlikely]]
      sighting = Sight{line, Quoted(text)};
  }

  absl::Status Place(const Line& line, const absl::Status& error) const;
  absl::Status SettleNumbers();
  absl::Status Ask(const Sighting& sighting, std::string_view question) const;

  std::string key_;
  NamedType type_;
  bool inferred_;
  bool tensor_ = false;

  Sighting bool_;
  Sighting number_;
  Sighting not_finite_;
  Sighting long_integer_;
  Sighting inexact_;  // An int64 that float64 cannot hold.
  Sighting string_;   // In JSON.
  Sighting word_;     // In CSV, like the next two.
  Sighting absence_;  // Such as "N/A".
  Sighting comma_;    // Such as "1,5".
  bool decimals_ = false;
  bool wide_ = false;
  std::vector<int64_t> empty_shape_ = {0};
  bool tagged_ = false;
};

// The columns of all inputs, by key.
class Table {
 public:
  // The first pass ends with kCancelled after `rows`.
  explicit Table(const Arguments& arguments, uint64_t rows = UINT64_MAX)
      : arguments_(arguments), rows_left_(rows) {}

  const Arguments& arguments() const { return arguments_; }

  // Makes the column if it is new. A feature list is another column than a feature of its name.
  TableColumn& operator()(std::string_view key, bool list = false);

  absl::Status EndSeenRow() {
    return --rows_left_ == 0 ? absl::CancelledError() : absl::OkStatus();
  }
  void SeeBlankRows(uint64_t count) { blank_rows_ += count; }
  absl::Status Settle();

  uint64_t blank_rows() const { return blank_rows_; }

  // Whether `other` would have written every column of this table as this does.
  bool HasTypesOf(Table& other) const;

  // A line for each feature.
  std::vector<std::string> DescribeTypes() const;

 private:
  const Arguments& arguments_;
  uint64_t rows_left_;
  uint64_t blank_rows_ = 0;
  std::array<std::map<std::string, TableColumn, std::less<>>, 2> columns_;
};

// Whether a cell is a usual word for no value, such as "N/A".
bool MeansAbsence(std::string_view cell);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Starts reading text, without its gzip compression and its byte-order mark.
absl::StatusOr<std::unique_ptr<Source>> ReadAsText(Input& input);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_TABLE_H_
