// Checks that records have the expected message type, and that a schema describes them. Protocol
// Buffers skips unknown fields, so without these almost any message is a valid, empty Example.

#ifndef TENWIRE_SRC_EXAMPLE_RECORD_CHECKS_H_
#define TENWIRE_SRC_EXAMPLE_RECORD_CHECKS_H_

#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tenwire/schema.h"
#include "tenwire/sequence_example_view.h"

namespace tenwire::internal {

// Returns an error that names the type of `record`, unless it is an Example or a SequenceExample.
// Reads the whole record, so callers use it only after they have found no feature.
absl::Status CheckIsExample(std::string_view record);

// Returns an error if `record` lacks a feature of `schema` but has a feature list with its key, or
// the reverse.
absl::Status CheckFeaturePlacement(const Schema& schema, std::string_view record);

// Searches a sample of records for any feature of a schema.
class SchemaMatcher {
 public:
  explicit SchemaMatcher(const Schema& schema);

  // Whether no more records are needed. True from the start for a schema that was inferred, has no
  // features or describes whole records.
  bool done() const { return done_; }

  // Returns the error of CheckIsExample or CheckFeaturePlacement. Requires !done().
  absl::Status Add(std::string_view record);

  // Returns an error if the sample has features, but none that the schema names.
  absl::Status Finish() const;

 private:
  void AddFoundName(std::string_view key, bool is_list);

  Schema schema_;
  bool done_;
  uint64_t record_count_ = 0;
  std::set<std::string> found_names_;  // The first few, for the error message.
  SequenceExampleView view_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_RECORD_CHECKS_H_
