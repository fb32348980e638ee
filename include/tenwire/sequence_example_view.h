#ifndef TENWIRE_SEQUENCE_EXAMPLE_VIEW_H_
#define TENWIRE_SEQUENCE_EXAMPLE_VIEW_H_

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/example_view.h"

namespace tenwire {

// One feature list of a SequenceExampleView. Valid until that view is reset or destroyed.
class FeatureListView {
 public:
  std::string_view key() const { return key_; }

  // Each has the key of the list. Their kinds need not agree.
  absl::Span<const FeatureView> steps() const { return {steps_, num_steps_}; }

 private:
  friend class internal::ExampleParser;

  std::string_view key_;
  const FeatureView* steps_ = nullptr;
  uint32_t first_step_ = 0;
  uint32_t num_steps_ = 0;
  uint32_t position_ = 0;  // Among the entries of the input.
};

// A parsed tf.train.SequenceExample that points into its input, which must outlive it. An Example
// parses as a context with no lists.
//
// Follows the rules of ExampleView. Move-only, and safe to read from several threads.
class SequenceExampleView {
 public:
  static absl::StatusOr<SequenceExampleView> Parse(std::string_view example,
                                                   const ExampleParseOptions& options = {});

  // Parses another; once warm, without allocating. After an error the view is empty.
  absl::Status Reset(std::string_view example, const ExampleParseOptions& options = {});

  // A temporary string would be gone before the view is used.
  template <std::same_as<std::string> Temporary>
  static void Parse(Temporary&& example, const ExampleParseOptions& options = {}) = delete;
  template <std::same_as<std::string> Temporary>
  void Reset(Temporary&& example, const ExampleParseOptions& options = {}) = delete;

  const ExampleView& context() const { return context_; }

  // All feature lists, in ascending byte order of their keys.
  absl::Span<const FeatureListView> lists() const { return lists_; }

  // The list with this key, or null.
  const FeatureListView* FindList(std::string_view key) const;

 private:
  friend class internal::ExampleParser;

  ExampleView context_;  // Also holds the runs of the steps.
  std::vector<FeatureListView> lists_;
  std::vector<FeatureView> steps_;
};

}  // namespace tenwire

#endif  // TENWIRE_SEQUENCE_EXAMPLE_VIEW_H_
