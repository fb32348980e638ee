#include "formats/json_lines.h"

#include <algorithm>
#include <string>
#include <vector>

#include "formats/json_tags.h"
#include "formats/json_value.h"
#include "formats/row.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

using Type = JsonValue::Type;

constexpr size_t kJsonChunk = size_t{256} << 10;
constexpr size_t kLongestLine = (size_t{1} << 32) - 1;  // simdjson's limit.

absl::Status Explain(std::string_view line, const absl::Status& error) {
  if (!IsUtf8(line) || line.contains('\0')) {
    return Bad("not UTF-8 text; save the file as UTF-8, or convert it with iconv");
  }
  line.remove_prefix(line.find_first_not_of(" \t\r"));
  const char last = line[line.find_last_not_of(" \t\r")];
  if (line[0] == '[')
    return Advise(error,
                  "JSON Lines has an object on each line, which `jq -c '.[]'` makes of a list");
  if (last == '{' || last == '[' || last == ',')
    return Advise(error, "JSON Lines has a whole object on each line, which `jq -c` makes");
  return error;
}

template <typename UseObject>
absl::Status ForEachObject(Input& input, UseObject use) {
  TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<Source> source, ReadAsText(input));
  JsonParser parser;
  Line line = {&input, 0};
  const auto take = [&](std::string_view text) {
    ++line.number;
    if (text.find_first_not_of(" \t\r") == std::string_view::npos) return absl::OkStatus();
    const absl::StatusOr<const JsonValue*> object = parser.ParseObject(text);
    return object.ok() ? use(**object, line) : At(line.Describe(), Explain(text, object.status()));
  };
  std::string begun;
  TENWIRE_ASSIGN_OR_RETURN(Buffer chunk, Buffer::Allocate(kJsonChunk));
  while (true) {
    TENWIRE_ASSIGN_OR_RETURN(const size_t size, source->Read(chunk.span()));
    if (size == 0) return take(begun);
    std::string_view rest = chunk.view().substr(0, size);
    for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      TENWIRE_RETURN_IF_ERROR(
          take(begun.empty() ? rest.substr(0, end) : begun.append(rest, 0, end)));
      begun.clear();
      rest.remove_prefix(end + 1);
    }
    if (begun.append(rest).size() > kLongestLine)
      return Bad(input.name(), ": line ", line.number + 1, " is longer than 4 GiB");
  }
}

// A word or a string, or lists of them that form a box.
class Box {
 public:
  absl::Status Read(const JsonValue& value) {
    leaves_.clear();
    shape_.clear();
    for (const JsonValue* first = &value; first->type == Type::kArray; ++first) {
      shape_.push_back(first->size);
      if (first->size == 0) break;
    }
    return Add(value, 0);
  }

  const std::vector<const JsonValue*>& leaves() const { return leaves_; }
  Shape shape() const { return shape_; }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth.
  absl::Status Add(const JsonValue& value, size_t axis) {
    if (value.type == Type::kNull) return Bad("a list holds null, which a feature cannot");
    if (value.type == Type::kObject)
      return Bad("a list holds objects whose keys differ or are missing, or in a list of lists");
    if (value.type == Type::kArray ? axis == shape_.size() || value.size != shape_[axis]
                                   : axis != shape_.size()) {
      return Bad(
          "lists in a list differ in length, which fits a feature list under \"$lists\" but no "
          "tensor");
    }
    if (value.type != Type::kArray) leaves_.push_back(&value);
    for (const JsonValue& item : value.children()) TENWIRE_RETURN_IF_ERROR(Add(item, axis + 1));
    return absl::OkStatus();
  }

  std::vector<const JsonValue*> leaves_;
  std::vector<int64_t> shape_;
};

// Goes through the features of a line. With no Row, it is the first pass.
class Walker {
 public:
  Walker(Table& table, Row* row) : table_(table), row_(row) {}

  absl::Status Walk(const JsonValue& object, const Line& line) {
    line_ = line;
    visited_ = 0;
    const bool special = object.size != 0 && (*object.children()).key.starts_with('$');
    const JsonValue* lists = special ? object.Find("$lists") : nullptr;
    const JsonValue* context = special ? object.Find("$context") : nullptr;
    if (special && lists == nullptr && context == nullptr) {
      for (const char* tag : {"$base64", "$bytes", "$tensor"}) {
        const JsonValue* member = object.Find(tag);
        const bool shown = object.Find("$fields") != nullptr || object.Find("$message") != nullptr;
        if (member != nullptr && object.size == (shown ? 2U : 1U)) return WriteWhole(*member);
      }
    }
    if (lists == nullptr && context == nullptr) {
      TENWIRE_RETURN_IF_ERROR(VisitMembers(object));
    } else if (object.size != (lists == nullptr ? 0U : 1U) + (context == nullptr ? 0U : 1U)) {
      return Bad(line.Describe(),
                 ": beside \"$context\" and \"$lists\", a line can have no other key");
    }
    if (context != nullptr) TENWIRE_RETURN_IF_ERROR(VisitMembers(*context));
    if (lists != nullptr) TENWIRE_RETURN_IF_ERROR(VisitLists(*lists));
    if (row_ == nullptr) return table_.EndSeenRow();
    return lists != nullptr ? row_->Write(row_->record(), line)
                            : row_->Write(row_->record().context(), line);
  }

 private:
  absl::Status WriteWhole(const JsonValue& member) {
    if (row_ == nullptr) return table_.EndSeenRow();
    const absl::StatusOr<std::string_view> record = ReadTaggedBytes(member, *row_);
    return record.ok() ? row_->Write(Bytes(*record), line_) : At(line_.Describe(), record.status());
  }

  absl::Status CheckIsObject(const JsonValue& value) const {
    return value.type == Type::kObject
               ? absl::OkStatus()
               : Bad(line_.Describe(), ": ", Quoted(value.key), " must be an object");
  }

  // The keys of nested objects are joined with "/", and a list of objects becomes a list for each
  // key, as in TensorFlow Datasets.
  // NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth.
  absl::Status VisitMembers(const JsonValue& object, const std::string& prefix = {}) {
    TENWIRE_RETURN_IF_ERROR(CheckIsObject(object));
    for (const JsonValue& member : object.children()) {
      const std::string joined = prefix.empty() ? "" : Join(prefix, member.key);
      const std::string_view key = prefix.empty() ? member.key : joined;
      const bool listed = member.type == Type::kArray && member.size != 0;
      const JsonValue& first = listed ? *member.children() : member;
      if (first.type == Type::kObject && !IsTagged(first) &&
          !table_.arguments().types.contains(std::string(key))) {
        const std::vector<JsonValue> lists = listed ? Transpose(member) : std::vector<JsonValue>();
        if (!listed || !lists.empty()) {
          TENWIRE_RETURN_IF_ERROR(VisitMembers(listed ? lists[0] : member, Join(key, "/")));
          continue;
        }
      }
      TableColumn& column = ColumnOf(key);
      if (member.type == Type::kNull ||
          (member.type < Type::kArray && table_.arguments().IsMissing(member.text)))
        continue;
      TENWIRE_RETURN_IF_ERROR(column.At(line_, Visit(column, member, false)));
    }
    return absl::OkStatus();
  }

  absl::Status VisitLists(const JsonValue& lists) {
    TENWIRE_RETURN_IF_ERROR(CheckIsObject(lists));
    for (const JsonValue& list : lists.children()) {
      TableColumn& column = table_(list.key, true);
      if (list.type == Type::kNull || column.use() == NamedType::Use::kSkip) continue;
      if (list.type != Type::kArray)
        return column.At(line_, Bad("a feature list must be a list of steps"));
      if (row_ != nullptr) row_->record().AddList(column.key());
      for (const JsonValue& step : list.children())
        TENWIRE_RETURN_IF_ERROR(column.At(line_, Visit(column, step, true)));
    }
    return absl::OkStatus();
  }

  // Lines nearly always have the keys of the line before, in the same order.
  TableColumn& ColumnOf(std::string_view key) {
    if (visited_ == recent_.size()) recent_.push_back(nullptr);
    TableColumn*& column = recent_[visited_++];
    if (column == nullptr || column->key() != key) column = &table_(key);
    return *column;
  }

  absl::Status Visit(TableColumn& column, const JsonValue& value, bool step) {
    if (column.use() == NamedType::Use::kSkip) return absl::OkStatus();
    ExampleBuilder* to = row_ == nullptr ? nullptr
                         : step          ? &row_->record().steps()
                                         : &row_->record().context();
    if (IsTagged(value)) {
      if (!column.is_inferred() && !TagFits(value, column.dtype())) {
        return Bad("the tag ", Quoted((*value.children()).key), " contradicts --type");
      }
      column.SeeTag();
      return to == nullptr ? absl::OkStatus() : AddTagged(column.key(), value, *row_, *to);
    }
    if (const absl::Status box = box_.Read(value); !box.ok()) {
      return Advise(box, "to leave it out, use --type " + Quoted(column.key() + "=skip"));
    }
    if (to == nullptr) return See(column);
    texts_.clear();
    for (const JsonValue* leaf : box_.leaves()) texts_.push_back(leaf->text);
    const bool is_empty_list = texts_.empty() && box_.shape().size() == 1;
    return row_->Add(column, texts_, is_empty_list ? column.empty_shape() : box_.shape(), *to);
  }

  absl::Status See(TableColumn& column) const {
    if (box_.shape().size() > 1) column.SeeNesting(box_.shape());
    for (const JsonValue* leaf : box_.leaves()) {
      if (leaf->type == Type::kString) {
        column.SeeString(leaf->text, line_);
        continue;
      }
      const Number number = ReadNumber(leaf->text);
      if (number.kind == Number::Kind::kNone || number.padded) {
        return Bad(Quoted(leaf->text), " is not valid JSON; text needs quotes");
      }
      column.SeeNumber(number, line_);
    }
    return absl::OkStatus();
  }

  Table& table_;
  Row* row_;
  Line line_;
  std::vector<TableColumn*> recent_;
  size_t visited_ = 0;
  Box box_;
  std::vector<std::string_view> texts_;
};

absl::Status WalkAll(Input& input, Table& table, Row* row) {
  Walker walker(table, row);
  return ForEachObject(
      input, [&](const JsonValue& object, const Line& line) { return walker.Walk(object, line); });
}

}  // namespace

absl::Status SeeJsonLines(Input& input, Table& table) { return WalkAll(input, table, nullptr); }

absl::Status WriteJsonLines(Input& input, Table& table, RecordWriter& writer) {
  Row row(input, table.arguments(), writer);
  return WalkAll(input, table, &row);
}

}  // namespace tenwire::tool
