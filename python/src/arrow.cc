#include "arrow.h"

#include <cstring>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "columns.h"
#include "errors.h"
#include "threads.h"

namespace tenwire::python {
namespace {

// The layout of these two is fixed by https://arrow.apache.org/docs/format/CDataInterface.html.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

std::string FormatOf(DType dtype) {
  switch (dtype) {
    case DType::kInt8:
    case DType::kQInt8:
      return "c";
    case DType::kUInt8:
    case DType::kQUInt8:
      return "C";
    case DType::kInt16:
    case DType::kQInt16:
      return "s";
    case DType::kUInt16:
    case DType::kQUInt16:
      return "S";
    case DType::kInt32:
    case DType::kQInt32:
      return "i";
    case DType::kUInt32:
      return "I";
    case DType::kInt64:
      return "l";
    case DType::kUInt64:
      return "L";
    case DType::kHalf:
      return "e";
    case DType::kFloat:
      return "f";
    case DType::kDouble:
      return "g";
    default:
      return absl::StrCat("w:", ElementSize(dtype));  // Arrow has no such numbers.
  }
}

// One export of a batch. A consumer may move any node out and release it by itself, so each holds a
// share of the whole.
class ArrowTree {
 public:
  struct Node {
    std::string format;
    int64_t length;
    std::vector<const void*> buffers;  // The first is the validity.
    std::vector<Node*> children = {};
    std::string name = "item";

    ArrowSchema schema = {};
    ArrowArray array = {};
    std::vector<ArrowSchema*> schemas = {};
    std::vector<ArrowArray*> arrays = {};
  };

  ArrowTree(absl::Span<const Column> columns, std::shared_ptr<void> owner)
      : owner_(std::move(owner)) {
    Node root = {"+s", columns.empty() ? 0 : static_cast<int64_t>(columns[0].rows()), {nullptr}};
    for (const Column& column : columns) root.children.push_back(AddColumn(column));
    Add(std::move(root))->name = "";
  }

  // Returns the capsules of the schema and of the array.
  static nb::tuple Export(const std::shared_ptr<ArrowTree>& tree) {
    constexpr int64_t kNullable = 2;
    for (Node& node : tree->nodes_) {
      for (Node* child : node.children) {
        node.schemas.push_back(&child->schema);
        node.arrays.push_back(&child->array);
      }
      const int64_t children = std::ssize(node.children);
      node.schema = {node.format.c_str(),
                     node.name.c_str(),
                     nullptr,
                     kNullable,
                     children,
                     node.schemas.data(),
                     nullptr,
                     Release<ArrowSchema>,
                     new Shared(tree)};
      node.array = {node.length,
                    node.buffers[0] == nullptr ? 0 : -1,
                    0,
                    std::ssize(node.buffers),
                    children,
                    node.buffers.data(),
                    node.arrays.data(),
                    nullptr,
                    Release<ArrowArray>,
                    new Shared(tree)};
    }
    const Node& root = tree->nodes_.back();
    return nb::make_tuple(ToCapsule(root.schema, "arrow_schema"),
                          ToCapsule(root.array, "arrow_array"));
  }

 private:
  using Shared = std::shared_ptr<ArrowTree>;

  template <typename Part>
  static void Release(Part* part) {
    const std::unique_ptr<Shared> share(static_cast<Shared*>(part->private_data));
    for (Part* child : absl::MakeSpan(part->children, static_cast<size_t>(part->n_children))) {
      if (child->release != nullptr) child->release(child);
    }
    part->release = nullptr;
  }

  template <typename Part>
  static nb::capsule ToCapsule(const Part& root, const char* name) {
    return {new Part(root), name, [](void* pointer) noexcept {
              const std::unique_ptr<Part> part(static_cast<Part*>(pointer));
              if (part->release != nullptr) part->release(part.get());
            }};
  }

  Node* Add(Node node) { return &nodes_.emplace_back(std::move(node)); }

  char* Allocate(uint64_t size) {
    return copies_.emplace_back(Take(Buffer::Allocate(size + 1))).data();  // Never null.
  }

  Node* AddStrings(const StringList& strings) {
    const auto count = static_cast<int64_t>(strings.size());
    if (!strings.offsets().empty() && strings.offsets()[0] == 0 && strings.bodies().size() != 0) {
      return Add({"Z", count, {nullptr, strings.offsets().data(), strings.bodies().view().data()}});
    }
    auto* offsets = reinterpret_cast<uint64_t*>(Allocate((strings.size() + 1) * sizeof(int64_t)));
    offsets[0] = 0;
    for (size_t i = 0; i < strings.size(); ++i) offsets[i + 1] = offsets[i] + strings[i].size();
    char* bodies = Allocate(offsets[count]);
    for (size_t i = 0; i < strings.size(); ++i) Check(strings[i].CopyTo(bodies + offsets[i]));
    return Add({"Z", count, {nullptr, offsets, bodies}});
  }

  Node* AddElements(const TensorView& values) {
    if (values.dtype() == DType::kString) return AddStrings(values.strings());
    const uint64_t count = values.num_elements();
    const char* elements = values.bytes().value_or(std::string_view()).data();
    if (elements == nullptr ||
        reinterpret_cast<uintptr_t>(elements) % ComponentSize(values.dtype()) != 0) {
      char* copy = Allocate(values.byte_size());
      Check(values.CopyBytesTo({copy, values.byte_size()}));
      elements = copy;
    }
    if (values.dtype() != DType::kBool) {
      return Add({FormatOf(values.dtype()), static_cast<int64_t>(count), {nullptr, elements}});
    }
    auto* bits = reinterpret_cast<uint8_t*>(Allocate(count / 8));
    std::memset(bits, 0, (count / 8) + 1);
    for (uint64_t i = 0; i < count; ++i) {
      if (elements[i] != 0) bits[i / 8] |= static_cast<uint8_t>(1U << (i % 8));
    }
    return Add({"b", static_cast<int64_t>(count), {nullptr, bits}});
  }

  Node* AddLists(Node* items, absl::Span<const int64_t> offsets) {
    if (offsets.empty()) return items;
    return Add({"+L", std::ssize(offsets) - 1, {nullptr, offsets.data()}, {items}});
  }

  Node* AddColumn(const Column& column) {
    Node* node = AddElements(column.values);
    const Shape shape = column.values.shape();
    for (size_t axis = shape.size() - 1; axis > 0; --axis) {
      const auto lists = static_cast<int64_t>(Take(CountElements(shape.first(axis))));
      node = Add({absl::StrCat("+w:", shape[axis]), lists, {nullptr}, {node}});
    }
    node = AddLists(node, column.offsets);
    if (!column.shape_offsets.empty()) {
      Node* shapes =
          AddLists(AddElements(*TensorView::Of(column.shapes, {std::ssize(column.shapes)})),
                   column.shape_offsets);
      node->name = "data";
      shapes->name = "shape";
      node = Add({"+s", node->length, {nullptr}, {node, shapes}});
    }
    node = AddLists(node, column.step_offsets);
    if (!column.validity.empty()) node->buffers[0] = column.validity.data();
    node->name = column.key;
    return node;
  }

  std::shared_ptr<void> owner_;
  std::deque<Node> nodes_;  // The root is last.
  std::vector<Buffer> copies_;
};

struct ArrowBatch {
  absl::Span<const Column> columns;
  std::shared_ptr<void> owner;
};

nb::object DictToArrow(nb::handle batch) {
  const std::shared_ptr<Columns> columns = Share(Columns(batch, BatchEncoder()));
  for (const Column& column : columns->get()) {
    At("feature", column.key, [&] {
      Check(column.Check());
      if (column.rows() == columns->get()[0].rows()) return;
      Raise(PyExc_ValueError, absl::StrCat("expected ", columns->get()[0].rows(),
                                           " rows, but found ", column.rows()));
    });
  }
  if (columns->get().size() != nb::len(batch)) {
    Raise(PyExc_ValueError, "a column has no values that would tell its type");
  }
  return ToArrow(columns->get(), columns);
}

}  // namespace

nb::object ToArrow(absl::Span<const Column> columns, std::shared_ptr<void> owner) {
  return nb::cast(ArrowBatch{columns, std::move(owner)});
}

std::optional<absl::Span<const Column>> GetArrowColumns(nb::handle batch) {
  if (PyDict_CheckExact(batch.ptr()) || !nb::isinstance<ArrowBatch>(batch)) return std::nullopt;
  return nb::cast<const ArrowBatch&>(batch).columns;
}

void DefineArrow(nb::module_& module) {
  nb::class_<ArrowBatch>(module, "ArrowBatch",
                         "A batch for pyarrow.record_batch, or any other user of the Arrow C data "
                         "interface.")
      .def(
          "__arrow_c_array__",
          [](const ArrowBatch& batch, nb::handle /*requested_schema*/) {
            return ArrowTree::Export(std::make_shared<ArrowTree>(batch.columns, batch.owner));
          },
          nb::arg("requested_schema") = nb::none());
  module.def("to_arrow", DictToArrow, nb::arg("batch").none());
}

}  // namespace tenwire::python
