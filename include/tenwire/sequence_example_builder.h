#ifndef TENWIRE_SEQUENCE_EXAMPLE_BUILDER_H_
#define TENWIRE_SEQUENCE_EXAMPLE_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenwire/encodable.h"
#include "tenwire/example_builder.h"

namespace tenwire {

// Builds a tf.train.SequenceExample: a context, and named lists with a feature for each step.
//
//   SequenceExampleBuilder clip;
//   clip.context().AddBytes("speaker", name);
//   for (const Frame& frame : frames) {
//     clip.steps().AddFloats("mfcc", frame.mfcc).AddInt64("phone", frame.phone);
//   }
//
// Borrows and copies as ExampleBuilder does. Move-only. Not thread-safe, even to write.
class SequenceExampleBuilder final : public Encodable {
 public:
  ExampleBuilder& context() { return context_; }

  // Each feature that is added here is the next step of the list with its key.
  ExampleBuilder& steps() { return steps_; }

  // Makes the list `key` exist even if it gets no step.
  SequenceExampleBuilder& AddList(std::string_view key);

  // Removes the context and all lists, and keeps the memory.
  void Clear();

  absl::StatusOr<uint64_t> EncodedSize() const override;

 private:
  struct Item {
    std::string_view key;
    size_t step;             // In steps_; past its end for a call of AddList.
    uint64_t list_size = 0;  // Set in the first item of each list.
  };

  absl::Status MeasureLists() const;
  bool StartsList(size_t item) const;
  void EncodeTo(internal::Output& out) const override;

  ExampleBuilder context_;
  ExampleBuilder steps_;
  std::vector<std::string> list_keys_;

  // Set by EncodedSize for EncodeTo.
  mutable std::vector<Item> items_;  // By key, and then by step.
  mutable uint64_t lists_size_ = 0;
};

}  // namespace tenwire

#endif  // TENWIRE_SEQUENCE_EXAMPLE_BUILDER_H_
