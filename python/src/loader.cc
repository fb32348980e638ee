#include "tenwire/loader.h"

#include <chrono>
#include <climits>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "arrays.h"
#include "batches.h"
#include "errors.h"
#include "schema.h"
#include "threads.h"

namespace tenwire::python {
namespace {

using namespace std::chrono_literals;

// Above 0 on a thread that a loader waits for when it ends.
thread_local int awaited = 0;

auto BeAwaited() {
  ++awaited;
  return absl::Cleanup([] { --awaited; });
}

struct MetadataHandle {
  std::shared_ptr<const LoaderMetadata> metadata;
};

bool IsTrue(const nb::object& value) { return static_cast<bool>(nb::bool_(value)); }

LoaderOptions ToLoaderOptions(const nb::dict& given) {
  const auto has = [&](const char* name) { return !given[name].is_none(); };
  const auto count = [&](const char* name, uint64_t most = UINT64_MAX) {
    return ToCount(nb::object(given[name]), name, most);
  };
  LoaderOptions options;
  options.batch_size = count("batch_size");
  options.drop_remainder = IsTrue(given["drop_remainder"]);
  options.epochs = has("epochs") ? count("epochs") : LoaderOptions::kEndless;
  if (has("workers")) options.workers = static_cast<int>(count("workers", INT_MAX));
  if (has("shuffle_seed")) options.shuffle_seed = count("shuffle_seed");
  options.shuffle_bytes = count("shuffle_bytes");
  options.shard = count("shard");
  options.shards = count("shards");
  options.equal_shards = IsTrue(given["equal_shards"]);
  options.first_epoch = count("first_epoch");
  options.batch_stride = count("batch_stride");
  options.batch_offset = count("batch_offset");
  if (has("metadata")) options.metadata = nb::cast<MetadataHandle>(given["metadata"]).metadata;
  options.memory_budget = count("memory_budget");
  options.position = nb::cast<std::string>(given["position"]);
  options.decoding = ToDecodeOptions(nb::object(given["max_fill_bytes"]));
  if (has("max_record_bytes")) options.max_record_bytes = count("max_record_bytes");
  options.allow_missing_shards = true;  // The files have been found already.
  return options;
}

// A running loader. Python must Stop it and then Close it; if it cannot, the loader is left as it
// is, since its end could wait for a transform for good.
class LoaderRun {
 public:
  // `transform` is None, or takes a batch and a seed, and returns its result and the bytes that the
  // result holds, or None if those are unknown.
  LoaderRun(const std::vector<std::filesystem::path>& paths, const nb::dict& given,
            const PreparedSchema& schema, nb::object transform, nb::handle salvage)
      : state_(
            std::make_unique<State>(schema.get(), std::move(transform), IsTrue(given["arrow"]))) {
    State& state = *state_;
    LoaderOptions options = ToLoaderOptions(given);
    options.schema = schema.get();
    options.salvage = ToSkipHandler(salvage);
    options.check_interrupt = [&state] {
      const WithGil gil;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return state.stopped ? absl::CancelledError("the loader was closed") : absl::OkStatus();
    };
    if (!state.transform.is_none()) {
      options.random_transform = [&state](Batch& batch, uint64_t seed) {
        return Transform(state, batch, seed);
      };
      // Each worker gets one thread state for its life, not one for each call.
      options.around_worker = [](absl::FunctionRef<void()> work) {
        const auto marked = BeAwaited();
        const WithGil attached;
        Released(work);
      };
    }
    state.loader = Take(Released([&] { return Loader::Create(paths, std::move(options)); }));
    NoteProgress();
  }

  LoaderRun(const LoaderRun&) = delete;
  LoaderRun& operator=(const LoaderRun&) = delete;
  ~LoaderRun() {
    if (state_->loader) state_.Abandon();
  }

  // The next batch, or `end`.
  nb::object Next(nb::handle end) {
    State& state = *state_;
    const Turns::Turn turn(state.turns);
    std::optional<absl::StatusOr<std::optional<Batch>>> next;
    while (!state.stopped && !next) {
      Released([&] {
        if (state.loader->WaitFor(50ms)) next = state.loader->Next();
      });
      if (!next && PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    if (state.stopped) Raise(PyExc_ValueError, "the loader was closed");
    std::optional<Batch> batch = Take(*std::move(next));
    NoteProgress();
    if (!batch) return nb::borrow(end);
    if (batch->attachment()) return *std::static_pointer_cast<nb::object>(batch->attachment());
    return SharedBatch(*std::move(batch)).Convert(state.schema, state.arrow);
  }

  // Returns the new position.
  std::string SetEpoch(nb::handle epoch) {
    state_->loader->SetEpoch(ToCount(epoch, "epoch", INT64_MAX));
    return state_->loader->position();
  }

  uint64_t CountBatches() {
    const uint64_t count = Take(Released([&] { return state_->loader->CountBatches(); }));
    NoteProgress();
    return count;
  }

  void Prepare(bool require_equal_batch_counts) {
    Loader& loader = *state_->loader;
    Check(Released([&] { return loader.Prepare(); }));
    if (require_equal_batch_counts) Check(loader.CheckEqualBatchCounts());
    NoteProgress();
  }

  // Starts no more transforms, and waits a moment for those that run. Says whether they ended.
  bool Stop() {
    State& state = *state_;
    state.stopped = true;
    if (awaited > 0 || Py_IsInitialized() == 0) return false;
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    while (state.transforms > 0 && std::chrono::steady_clock::now() < deadline) {
      Released([] { std::this_thread::sleep_for(1ms); });
    }
    return state.transforms == 0;
  }

  void Close() {
    const Turns::Turn turn(state_->turns);
    Released([&] { state_->loader.reset(); });
  }

  bool inherited() const { return state_.inherited(); }
  nb::tuple progress() const {
    return nb::make_tuple(position_, epoch_, peak_memory_, skipped_range_count_);
  }
  uint64_t next_pass_epoch() const { return next_pass_epoch_; }
  MetadataHandle metadata() const { return metadata_; }

 private:
  struct State {
    State(const Schema& given_schema, nb::object given_transform, bool given_arrow)
        : schema(given_schema), transform(std::move(given_transform)), arrow(given_arrow) {}

    PreparedSchema schema;
    nb::object transform;
    bool arrow;
    bool stopped = false;  // The GIL guards this and the next.
    int transforms = 0;
    Turns turns;
    std::optional<Loader> loader;
  };

  static absl::Status Transform(State& state, Batch& batch, uint64_t seed) {
    const auto marked = BeAwaited();
    const WithGil gil;
    if (state.stopped) return absl::CancelledError("the loader was closed");
    ++state.transforms;
    const absl::Cleanup done = [&] { --state.transforms; };
    const SharedBatch shared(std::exchange(batch, Batch()));
    const nb::object result = state.transform(shared.Convert(state.schema, state.arrow), seed);
    std::optional<uint64_t> bytes;
    if (!result[1].is_none()) bytes = nb::cast<uint64_t>(result[1]) + shared.MemoryInUse();
    batch.Attach(Share(nb::object(result[0])), bytes);
    return absl::OkStatus();
  }

  // These are copied, so that any thread may ask for them at any time.
  void NoteProgress() {
    position_ = state_->loader->position();
    epoch_ = state_->loader->epoch();
    peak_memory_ = state_->loader->peak_memory();
    skipped_range_count_ = state_->loader->skipped_range_count();
    next_pass_epoch_ = state_->loader->next_pass_epoch();
    metadata_ = {state_->loader->metadata()};
  }

  ProcessLocal<State> state_;
  std::string position_;
  uint64_t epoch_ = 0;
  uint64_t peak_memory_ = 0;
  uint64_t skipped_range_count_ = 0;
  uint64_t next_pass_epoch_ = 0;
  MetadataHandle metadata_;
};

}  // namespace

void DefineLoader(nb::module_& module) {
  nb::class_<MetadataHandle>(module, "LoaderMetadata")
      .def("serialize",
           [](const MetadataHandle& handle) {
             return ToBytes(SerializeLoaderMetadata(*handle.metadata));
           })
      .def_static("parse", [](nb::handle bytes) {
        MetadataHandle handle = {ParseLoaderMetadata(InputBytes(bytes).view())};
        return handle.metadata ? nb::cast(std::move(handle)) : nb::none();
      });
  nb::class_<LoaderRun>(module, "LoaderRun")
      .def(nb::init<const std::vector<std::filesystem::path>&, const nb::dict&,
                    const PreparedSchema&, nb::object, nb::handle>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
      .def("next", &LoaderRun::Next)
      .def("set_epoch", &LoaderRun::SetEpoch, nb::arg().none())
      .def("count_batches", &LoaderRun::CountBatches)
      .def("prepare", &LoaderRun::Prepare)
      .def("stop", &LoaderRun::Stop)
      .def("close", &LoaderRun::Close)
      .def("inherited", &LoaderRun::inherited)
      .def("progress", &LoaderRun::progress)
      .def("next_pass_epoch", &LoaderRun::next_pass_epoch)
      .def("metadata", &LoaderRun::metadata);
}

}  // namespace tenwire::python
