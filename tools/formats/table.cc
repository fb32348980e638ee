#include "formats/table.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "tenwire/compression.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

using Kind = Number::Kind;

// Such as "1,5" and "1,234.5".
bool IsNumberWithCommas(std::string_view cell) {
  if (cell.size() > 40 || !cell.contains(',')) return false;
  std::string plain(cell);
  std::erase_if(plain, [](char letter) { return letter == ',' || letter == '.'; });
  return ReadNumber(plain).kind != Kind::kNone &&
         cell.find_first_of("0123456789") != std::string_view::npos;
}

}  // namespace

std::string Line::Describe() const { return Join(input->name(), ": line ", number); }

TableColumn::TableColumn(std::string key, const NamedType* named)
    : key_(std::move(key)), inferred_(named == nullptr || named->use == Use::kTensor) {
  if (named != nullptr) type_ = *named;
}

void TableColumn::SeeCell(std::string_view cell, const Number& number, const Line& line) {
  if (number.kind != Kind::kNone && number.kind != Kind::kLongInteger && !number.padded) {
    SeeNumber(number, line);
  } else if (!word_) {
    Note(number.kind != Kind::kNone ? word_
         : MeansAbsence(cell)       ? absence_
         : IsNumberWithCommas(cell) ? comma_
                                    : word_,
         cell, line);
  }
}

void TableColumn::SeeNumber(const Number& number, const Line& line) {
  Note(number.kind == Kind::kBool        ? bool_
       : number.kind == Kind::kNotFinite ? not_finite_
                                         : number_,
       number.text, line);
  if (number.kind == Kind::kLongInteger) Note(long_integer_, number.text, line);
  if (number.is_beyond_float64()) Note(inexact_, number.text, line);
  decimals_ = decimals_ || number.kind == Kind::kDecimal || number.kind == Kind::kOverflow;
  wide_ = wide_ || number.needs_float64();
}

absl::Status TableColumn::Place(const Line& line, const absl::Status& error) const {
  return tool::At(Join(line.Describe(), ", column ", Quoted(key_)), error);
}

absl::Status TableColumn::Ask(const Sighting& sighting, std::string_view question) const {
  return At(sighting->line,
            Bad(sighting->text, question, ", or keep the column as text with --type ",
                Quoted(key_ + "=text")));
}

absl::Status TableColumn::SettleNumbers() {
  const Sighting& plain = number_ ? number_ : bool_ ? bool_ : not_finite_;
  if (string_ && plain) {
    return Ask(string_, Join(" is a string, but line ", plain->line.number, " has ", plain->text,
                             " without quotes; name a type of number with --type"));
  }
  if (string_ || word_) return absl::OkStatus();
  if (comma_)
    return Ask(comma_,
               " may be a number; if its comma is the decimal point, say so with --decimal-comma");
  if (absence_ && (number_ || bool_)) {
    return Ask(absence_, Join(" is among numbers; leave it out with --missing ", absence_->text));
  }
  if (absence_ || !plain) return absl::OkStatus();
  if (long_integer_ && !decimals_)
    return Ask(long_integer_, " is beyond int64; name uint64 or float64 with --type");
  if (inexact_ && (decimals_ || not_finite_)) {
    return Ask(inexact_, Join(" would be rounded, since the column has floats; ",
                              decimals_ ? "allow it by naming float64 with --type"
                                        : "leave those out with --missing " + not_finite_->text));
  }
  type_.dtype = !decimals_ && !not_finite_ ? DType::kInt64 : wide_ ? DType::kDouble : DType::kFloat;
  return absl::OkStatus();
}

absl::Status TableColumn::Settle() {
  if (inferred_) TENWIRE_RETURN_IF_ERROR(SettleNumbers());
  const DType dtype = type_.dtype;
  tensor_ = empty_shape_.size() > 1 || type_.use == Use::kTensor ||
            (dtype != DType::kInt64 && dtype != DType::kFloat && dtype != DType::kString);
  if (type_.use == Use::kTensor) type_.use = Use::kValues;
  return absl::OkStatus();
}

std::string TableColumn::DescribeType() const {
  if (type_.use == Use::kSkip) return "";
  if (type_.use != Use::kValues)
    return type_.use == Use::kFile ? "the file's bytes, or its array as a tensor" : "bytes";
  if (inferred_ && !(bool_ || number_ || not_finite_ || string_ || word_ || absence_)) {
    return tagged_ ? "as tagged" : "no values";
  }
  const std::string name = dtype() == DType::kString ? "text" : std::string(DTypeName(dtype()));
  std::string type = Join(tensor_ ? "tensor of " : "", name, tagged_ ? ", or as tagged" : "");
  if (word_ && number_) type += Join(", since line ", word_->line.number, " has ", word_->text);
  if (inferred_ && dtype() == DType::kDouble)
    type += ", since float32 would round its large values";
  return type;
}

TableColumn& Table::operator()(std::string_view key, bool list) {
  auto& columns = columns_[list ? 1 : 0];
  auto place = columns.find(key);
  if (place == columns.end()) {
    const auto named = arguments_.types.find(std::string(key));
    place = columns
                .try_emplace(std::string(key), std::string(key),
                             named == arguments_.types.end() ? nullptr : &named->second)
                .first;
  }
  return place->second;
}

absl::Status Table::Settle() {
  for (const auto& [key, type] : arguments_.types) {
    if (!columns_[0].contains(key) && !columns_[1].contains(key)) {
      return Bad("--type names ", Quoted(key), ", but no input has that column");
    }
  }
  for (auto& columns : columns_) {
    for (auto& [key, column] : columns) TENWIRE_RETURN_IF_ERROR(column.Settle());
  }
  return absl::OkStatus();
}

bool Table::HasTypesOf(Table& other) const {
  for (const bool list : {false, true}) {
    for (const auto& [key, ours] : columns_[list ? 1 : 0]) {
      const TableColumn& theirs = other(key, list);
      if (theirs.dtype() != ours.dtype() || theirs.is_tensor() != ours.is_tensor() ||
          theirs.empty_shape() != ours.empty_shape()) {
        return false;
      }
    }
  }
  return true;
}

std::vector<std::string> Table::DescribeTypes() const {
  std::vector<std::string> lines;
  for (const auto& columns : columns_) {
    for (const auto& [key, column] : columns) {
      const std::string type = column.DescribeType();
      if (!type.empty())
        lines.push_back(Join(key, &columns == &columns_[1] ? ": steps of " : ": ", type));
    }
  }
  return lines;
}

bool MeansAbsence(std::string_view cell) {
  constexpr std::array kWords = {"na", "n/a", "<na>", "null", "none", "nil", "\\n", "-", "?", ""};
  const absl::string_view word = absl::StripAsciiWhitespace(ToAbsl(cell));
  // Spreadsheets have #N/A, #DIV/0!, #NAME? and more.
  if (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?') || cell == "#N/A"))
    return true;
  return std::ranges::any_of(
      kWords, [&](const char* known) { return absl::EqualsIgnoreCase(word, known); });
}

absl::StatusOr<std::unique_ptr<Source>> ReadAsText(Input& input) {
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<Source> file, input.Read());
  TENWIRE_ASSIGN_OR_RETURN(std::unique_ptr<Source> text, Gunzip(std::move(file), input.name()));
  TENWIRE_ASSIGN_OR_RETURN(std::string start, ReadText(*text, kByteOrderMark.size()));
  return Prepend(start == kByteOrderMark ? "" : std::move(start), std::move(text));
}

}  // namespace tenwire::tool
