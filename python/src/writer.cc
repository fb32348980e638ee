#include <algorithm>
#include <climits>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "arrays.h"
#include "columns.h"
#include "errors.h"
#include "lists.h"
#include "rows.h"
#include "schema.h"
#include "tenwire/record_writer.h"
#include "threads.h"

namespace tenwire::python {
namespace {

// Passes on bytes objects, which the callee may keep. Is called without the GIL.
class CallbackSink final : public Sink {
 public:
  CallbackSink(nb::object write, nb::object flush)
      : write_(std::move(write)), flush_(std::move(flush)) {}

  absl::Status Write(std::string_view bytes) override {
    constexpr size_t kLargestPiece = size_t{1} << 20;
    const WithGil gil;
    for (size_t at = 0; at < bytes.size(); at += kLargestPiece) {
      write_(ToBytes(bytes.substr(at, kLargestPiece)));
    }
    return absl::OkStatus();
  }

  absl::Status Flush() override {
    const WithGil gil;
    flush_();
    return absl::OkStatus();
  }

 private:
  nb::object write_;
  nb::object flush_;
};

std::optional<Compression> ToCompression(nb::handle given) {
  if (given.is_none()) return std::nullopt;
  const auto name = nb::cast<std::string>(given);
  if (const auto known = CompressionFromName(absl::AsciiStrToLower(name))) return known;
  Raise(PyExc_ValueError, R"(compression must be None, "none", "gzip" or "zlib")");
}

WriteOptions ToWriteOptions(const nb::dict& given) {
  const auto small = [&](const char* name) {
    return static_cast<int>(ToCount(nb::object(given[name]), name, INT_MAX));
  };
  return {.overwrite = nb::cast<bool>(given["overwrite"]),
          .sync = nb::cast<bool>(given["sync"]),
          .compression = ToCompression(nb::object(given["compression"])),
          .level = small("level"),
          .threads = small("threads"),
          .shards = small("shards"),
          .shard_bytes = ToCount(nb::object(given["shard_bytes"]), "shard_bytes"),
          .suffix = nb::cast<std::string>(given["suffix"]),
          .index = nb::cast<bool>(given["index"])};
}

// A RecordWriter that is only ever called without the GIL, since any call may wait for a disk or a
// pipe. Small records are gathered until that is worth it.
class GatheringWriter {
 public:
  explicit GatheringWriter(RecordWriter writer)
      : writer_(std::move(writer)), gathered_(Take(Buffer::Allocate(2 * kRealWork))) {}

  absl::Status Write(const Encodable& message) {
    TENWIRE_RETURN_IF_ERROR(writer_.status());
    const absl::StatusOr<size_t> size = SerializeTo(message, Room());
    if (size.ok()) return Add(*size);
    return Run([&](RecordWriter& writer) { return writer.Write(message); });
  }

  absl::Status Write(std::string_view record) {
    TENWIRE_RETURN_IF_ERROR(writer_.status());
    if (record.size() > Room().size()) {
      return Run([&](RecordWriter& writer) { return writer.Write(Bytes(record)); });
    }
    std::ranges::copy(record, Room().data());
    return Add(record.size());
  }

  // Calls `step` with the writer, after it has taken all records so far.
  absl::Status Run(absl::FunctionRef<absl::Status(RecordWriter&)> step) {
    const WithoutGil released;
    const absl::Cleanup clear = [&] { ends_.resize(1); };
    for (size_t i = 1; i < ends_.size(); ++i) {
      TENWIRE_RETURN_IF_ERROR(
          writer_.Write(Bytes(gathered_.data() + ends_[i - 1], ends_[i] - ends_[i - 1])));
    }
    return step(writer_);
  }

  void Abort() {
    ends_.resize(1);
    Released([&] { writer_.Abort(); });
  }

  uint64_t records() const { return writer_.records() + ends_.size() - 1; }

 private:
  absl::Span<char> Room() { return gathered_.span().subspan(ends_.back()); }

  absl::Status Add(size_t size) {
    ends_.push_back(ends_.back() + size);
    if (ends_.back() + (ends_.size() * sizeof(size_t)) < kRealWork) return absl::OkStatus();
    return Run([](RecordWriter& /*writer*/) { return absl::OkStatus(); });
  }

  RecordWriter writer_;
  Buffer gathered_;
  std::vector<size_t> ends_ = {0};
};

class Writer {
 public:
  static Writer Create(const std::filesystem::path& path, const nb::dict& given,
                       const PreparedSchema* schema) {
    const WriteOptions options = ToWriteOptions(given);
    return {nullptr, Released([&] { return RecordWriter::Create(path, options); }), schema};
  }

  static Writer Append(const std::filesystem::path& path, bool sync, nb::handle on_cut,
                       const PreparedSchema* schema) {
    const AppendOptions options = {.sync = sync, .cut_incomplete_tail = ToSkipHandler(on_cut)};
    return {nullptr, Released([&] { return RecordWriter::Append(path, options); }), schema};
  }

  static Writer Stream(nb::object write, nb::object flush, const nb::dict& given,
                       const PreparedSchema* schema) {
    auto sink = std::make_unique<CallbackSink>(std::move(write), std::move(flush));
    WriteOptions options = ToWriteOptions(given);
    // A named pipe that Python has opened.
    if (const nb::object path = given["path"]; !path.is_none()) {
      options.compression = ResolveCompression(nb::cast<std::filesystem::path>(path), options);
    }
    auto writer = Released([&] { return RecordWriter::Create(*sink, options); });
    return {std::move(sink), std::move(writer), schema};
  }

  void Write(nb::handle record) {
    if (PyDict_CheckExact(record.ptr())) return WriteExample(record, nb::none());
    if (IsRaw(record)) {
      const InputBytes input(record);
      return Check(Use([&](State& state) { return state.output.Write(input.view()); }));
    }
    if (nb::hasattr(record, "keys")) return WriteExample(record, nb::none());
    if (!PyArray_CheckExact(record.ptr())) Helper("check_is_array")(record);
    const Value value = ToValue(record, Purpose::Alone());
    Check(Use([&](State& state) { return state.output.Write(value.view); }));
  }

  void WriteExample(nb::handle features, nb::handle lists) {
    Use([&](State& state) {
      state.encoder.Encode(features, lists,
                           [&](const Encodable& record) { return state.output.Write(record); });
    });
  }

  void WriteBatch(nb::handle batch) {
    Use([&](State& state) {
      BatchEncoder& encoder = state.encoder.columns();
      Columns columns(batch, encoder);
      columns.KeepRowCount();
      Check(state.output.Run(
          [&](RecordWriter& writer) { return encoder.Write(columns.get(), writer); }));
    });
  }

  void Flush() { Run(&RecordWriter::Flush); }
  void Commit() { Run(&RecordWriter::Commit); }

  std::filesystem::path Keep() {
    absl::StatusOr<std::filesystem::path> kept;
    Run([&](RecordWriter& writer) { return (kept = writer.Keep()).status(); });
    return *kept;
  }

  void Abort() {
    Use([](State& state) { state.output.Abort(); });
  }

  uint64_t records() {
    return Use([](State& state) { return state.output.records(); });
  }

  bool inherited() const { return state_.inherited(); }

 private:
  struct State {
    State(std::unique_ptr<Sink> given_sink, RecordWriter writer, const Schema& schema)
        : sink(std::move(given_sink)), output(std::move(writer)), encoder(schema) {}

    std::unique_ptr<Sink> sink;
    GatheringWriter output;
    DictEncoder encoder;
    Turns turns;
  };

  Writer(std::unique_ptr<Sink> sink, absl::StatusOr<RecordWriter> writer,
         const PreparedSchema* schema)
      : state_(std::make_unique<State>(std::move(sink), Take(std::move(writer)),
                                       SchemaOrNone(schema))) {}

  // Whether it is a flat buffer of bytes, and so a record as it is.
  static bool IsRaw(nb::handle record) {
    if (PyBytes_Check(record.ptr())) return true;
    if (PyArray_Check(record.ptr())) {
      return PyArray_TYPE(AsArray(record)) == NPY_UBYTE && PyArray_NDIM(AsArray(record)) == 1;
    }
    if (PyObject_CheckBuffer(record.ptr()) == 0 || nb::hasattr(record, "__dlpack__")) return false;
    return IsByteBuffer(Own(PyMemoryView_FromObject(record.ptr())));
  }

  template <typename Step>
  std::invoke_result_t<Step, State&> Use(Step step) {
    if (state_.inherited()) [[unlikely]] {
      Raise(PyExc_RuntimeError, "a writer cannot be used after a fork; open one in each process");
    }
    const Turns::Turn turn(state_->turns);
    return step(*state_);
  }

  void Run(absl::FunctionRef<absl::Status(RecordWriter&)> step) {
    Check(Use([&](State& state) { return state.output.Run(step); }));
  }

  ProcessLocal<State> state_;
};

}  // namespace

void DefineWriter(nb::module_& module) {
  nb::class_<Writer>(module, "Writer")
      .def_static("create", Writer::Create, nb::arg(), nb::arg(), nb::arg().none())
      .def_static("append", Writer::Append, nb::arg(), nb::arg(), nb::arg().none(),
                  nb::arg().none())
      .def_static("stream", Writer::Stream, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("write", &Writer::Write, nb::arg().none())
      .def("write_example", &Writer::WriteExample, nb::arg().none(), nb::arg().none())
      .def("write_batch", &Writer::WriteBatch, nb::arg().none())
      .def("flush", &Writer::Flush)
      .def("commit", &Writer::Commit)
      .def("keep", &Writer::Keep)
      .def("abort", &Writer::Abort)
      .def("records", &Writer::records)
      .def("inherited", &Writer::inherited);
}

}  // namespace tenwire::python
