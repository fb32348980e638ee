#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arrays.h"
#include "batches.h"
#include "errors.h"
#include "schema.h"
#include "tenwire/batch_reader.h"
#include "tenwire/random_access_reader.h"
#include "tenwire/record_files.h"
#include "tenwire/record_reader.h"
#include "tenwire/sample.h"
#include "threads.h"

namespace tenwire::python {
namespace {

using Paths = std::vector<std::filesystem::path>;

// Asks `read(size)` for bytes. Is called without the GIL.
class CallbackSource final : public Source {
 public:
  explicit CallbackSource(nb::object read) : read_(Share(std::move(read))) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    const size_t wanted = std::min(out.size(), size_t{1} << 20);
    const WithGil gil;
    const InputBytes input((*read_)(nb::int_(wanted)));
    if (input.view().size() > wanted) {
      Raise(PyExc_OSError, "the file's read() returned more than it was asked for");
    }
    std::ranges::copy(input.view(), out.data());
    return input.view().size();
  }

 private:
  std::shared_ptr<nb::object> read_;
};

class SpanSink final : public Sink {
 public:
  explicit SpanSink(absl::Span<char> room) : room_(room) {}

  absl::Status Write(std::string_view bytes) override {
    if (bytes.size() > room_.size()) return absl::InternalError("a record outgrew its size");
    std::ranges::copy(bytes, room_.data());
    room_.remove_prefix(bytes.size());
    return absl::OkStatus();
  }

 private:
  absl::Span<char> room_;
};

uint64_t ToRecordLimit(nb::handle limit) {
  return limit.is_none() ? kMaxMessageBytes : ToCount(limit, "max_record_bytes");
}

// The files have been found already, so no shard is looked for again.
ReadOptions ToReadOptions(nb::handle max_record_bytes, nb::handle salvage, bool follow) {
  return {ToRecordLimit(max_record_bytes), ToSkipHandler(salvage), follow, true, {}};
}

SampleOptions ToSampleOptions(nb::handle records) {
  return records.is_none() ? SampleOptions()
                           : SampleOptions::OfRecords(ToCount(records, "records"));
}

PreparedSchema ToSchema(const Summary& summary,
                        const std::optional<std::vector<std::string>>& keys) {
  absl::StatusOr<Schema> schema = keys ? summary.ToSchema(*keys) : summary.ToSchema();
  if (!schema.ok()) Raise(PyExc_ValueError, std::string(schema.status().message()));
  return PreparedSchema(*std::move(schema));
}

// One pass over records. Only one generator has it, so only one thread uses it at a time.
class Pass {
 public:
  static Pass OfFiles(const Paths& paths, nb::handle limit, nb::handle salvage, bool follow) {
    const ReadOptions options = ToReadOptions(limit, salvage, follow);
    return Pass(Released([&] { return RecordReader::OpenAll(paths, options); }));
  }

  static Pass OfStream(nb::object read, const std::string& name, nb::handle limit,
                       nb::handle salvage, bool follow) {
    const ReadOptions options = ToReadOptions(limit, salvage, follow);
    auto source = std::make_unique<CallbackSource>(std::move(read));
    return Pass(Released([&] { return RecordReader::Open(std::move(source), name, options); }));
  }

  // The next few records; none at the end.
  nb::object Read() {
    RecordReader& reader = state_->reader;
    std::array<std::string_view, 1024> records;
    uint64_t size = 0;
    const size_t count = Take(Released([&]() -> absl::StatusOr<size_t> {
      TENWIRE_ASSIGN_OR_RETURN(const std::optional<uint64_t> next, reader.PeekSize());
      size = next.value_or(0);
      return !next || size > kLongRecord ? 0
                                         : reader.NextBatch(absl::MakeSpan(records), kLongRecord);
    }));
    if (size > kLongRecord) return nb::make_tuple(ReadLong(size));
    nb::object tuple = Own(PyTuple_New(static_cast<Py_ssize_t>(count)));
    for (size_t i = 0; i < count; ++i) {
      PyTuple_SET_ITEM(tuple.ptr(), static_cast<Py_ssize_t>(i),
                       ToBytes(records[i]).release().ptr());
    }
    return tuple;
  }

  // The next batch, or None at the end.
  nb::object ReadBatch(const PreparedSchema& schema, nb::handle size, bool arrow,
                       nb::handle max_fill_bytes) {
    const uint64_t rows = ToCount(size, "batch_size");
    if (rows == 0) Raise(PyExc_ValueError, "the batch size must be at least 1");
    if (!state_->batches) state_->batches.emplace(schema.get(), ToDecodeOptions(max_fill_bytes));
    std::optional<Batch> batch =
        Take(Released([&] { return state_->batches->Next(state_->reader, rows); }));
    return batch ? SharedBatch(*std::move(batch)).Convert(schema, arrow) : nb::none();
  }

  // Passes over records until `total` have been read or there are no more. Ctrl-C gets through.
  void SkipTo(uint64_t total) {
    constexpr uint64_t kBytesBetweenChecks = uint64_t{32} << 20;
    RecordReader& reader = state_->reader;
    const auto skip_some = [&]() -> absl::StatusOr<bool> {
      // The offset starts again in each file, which ends the step too.
      for (const uint64_t start = reader.offset(); reader.offset() - start < kBytesBetweenChecks;) {
        if (reader.records() >= total) return false;
        TENWIRE_ASSIGN_OR_RETURN(const bool more, reader.Skip());
        if (!more) return false;
      }
      return true;
    };
    while (Take(Released(skip_some))) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  }

  PreparedSchema Infer(nb::handle records, const std::optional<std::vector<std::string>>& keys) {
    const SampleOptions options = ToSampleOptions(records);
    Summarizer sample;
    Check(Released([&] { return AddToSample(state_->reader, 1, options, sample); }));
    return ToSchema(sample.Finish(), keys);
  }

  uint64_t records() const { return state_->reader.records(); }
  bool inherited() const { return state_.inherited(); }

 private:
  // A longer one goes straight to its bytes object, not through the reader's buffer.
  static constexpr size_t kLongRecord = size_t{256} << 10;

  struct State {
    RecordReader reader;
    std::optional<BatchReader> batches = std::nullopt;
  };

  explicit Pass(absl::StatusOr<RecordReader> reader)
      : state_(std::make_unique<State>(State{Take(std::move(reader))})) {}

  nb::object ReadLong(uint64_t size) {
    absl::Span<char> content;
    nb::object bytes = NewBytes(size, content);
    SpanSink sink(content);
    Take(Released([&] { return state_->reader.CopyNextTo(sink); }));
    return bytes;
  }

  ProcessLocal<State> state_;
};

PreparedSchema InferFromFiles(const Paths& paths, nb::handle records,
                              const std::optional<std::vector<std::string>>& keys, nb::handle limit,
                              nb::handle salvage) {
  const SampleOptions sampling = ToSampleOptions(records);
  const ReadOptions reading = ToReadOptions(limit, salvage, false);
  return ToSchema(Take(Released([&] { return SummarizeFiles(paths, sampling, reading); })), keys);
}

// A RandomAccessReader has no locks and reads at offsets, so a forked child can go on with it.
void InitIndex(RandomAccessReader* self, const Paths& paths,
               const std::optional<std::filesystem::path>& index, nb::handle limit) {
  const RandomAccessOptions options = {index.value_or(""), ToRecordLimit(limit), true};
  new (self) RandomAccessReader(
      Take(Released([&] { return RandomAccessReader::OpenAll(paths, options); })));
}

nb::object ReadOne(const RandomAccessReader& reader, uint64_t index) {
  Buffer storage;
  return ToBytes(Take(Released([&] { return reader.Read(index, storage); })));
}

nb::list ReadMany(const RandomAccessReader& reader, const std::vector<uint64_t>& indices) {
  Buffer storage;
  nb::list records;
  for (const std::string_view record :
       Take(Released([&] { return reader.ReadBatch(indices, storage); }))) {
    records.append(ToBytes(record));
  }
  return records;
}

// As bytes, since pathlib would take longer than reading small files does.
nb::list FindFiles(const Paths& patterns, bool allow_missing_shards) {
  nb::list names;
  for (const std::filesystem::path& path :
       Take(Released([&] { return FindRecordFiles(patterns, allow_missing_shards); }))) {
    names.append(ToBytes(path.string()));
  }
  return names;
}

}  // namespace

void DefineReader(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Pass>(module, "Pass")
      .def_static("of_files", Pass::OfFiles, nb::arg(), any, any, nb::arg())
      .def_static("of_stream", Pass::OfStream, nb::arg(), nb::arg(), any, any, nb::arg())
      .def("read", &Pass::Read)
      .def("read_batch", &Pass::ReadBatch, nb::arg(), any, nb::arg(), any)
      .def("skip_to", &Pass::SkipTo)
      .def("infer", &Pass::Infer, any, any)
      .def("records", &Pass::records)
      .def("inherited", &Pass::inherited);
  nb::class_<RandomAccessReader>(module, "Index")
      .def("__init__", InitIndex, nb::arg(), any, any)
      .def("size", &RandomAccessReader::size)
      .def("read", ReadOne)
      .def("read_many", ReadMany);
  module.def("find_files", FindFiles);
  module.def("infer_schema", InferFromFiles, nb::arg(), any, any, any, any);
}

}  // namespace tenwire::python
