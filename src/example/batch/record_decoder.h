#ifndef TENWIRE_SRC_EXAMPLE_BATCH_RECORD_DECODER_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_RECORD_DECODER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/block_pool.h"
#include "example/batch/column_decoder.h"
#include "example/batch/key_table.h"
#include "tenwire/batch.h"
#include "tenwire/batch_decoder.h"
#include "tenwire/schema.h"

namespace tenwire::internal {

// Finds each feature of the schema in each record, and has the columns decode what was found.
// Going by columns makes every loop see one type, so its branches are predictable.
class RecordDecoder {
 public:
  // Says where the record with an index came from.
  using Namer = absl::FunctionRef<std::string(size_t)>;

  // Is told of each block before it is taken, and may wait or refuse.
  using Gate = absl::FunctionRef<absl::Status(uint64_t)>;

  // With no pool, it has one of its own.
  RecordDecoder(const Schema& schema, const DecodeOptions& options,
                std::shared_ptr<BlockPool> pool = nullptr);
  RecordDecoder(const RecordDecoder&) = delete;
  RecordDecoder& operator=(const RecordDecoder&) = delete;
  ~RecordDecoder();

  // See BatchDecoder::View.
  void set_borrows_strings(bool borrows) { state_.borrows_strings = borrows; }

  absl::StatusOr<Batch> Decode(absl::Span<const std::string_view> records, Namer name);
  absl::StatusOr<Batch> Decode(absl::Span<const std::string_view> records, Namer name, Gate gate);

 private:
  // Where a column's cell for a row is: cells[row & mask].
  struct Target {
    std::string_view* cells = nullptr;
    size_t mask = 0;
  };

  // What the maps of the record being located contain.
  struct EntryFlags {
    bool has_entry = false;     // Some entry has a key and a value, as in an Example.
    bool may_misplace = false;  // A skipped entry may have a key that the other map should have.
  };

  absl::StatusOr<Batch> DecodeOrThrow(absl::Span<const std::string_view> records, Namer name,
                                      Gate gate);
  template <typename Divide>
  absl::StatusOr<Block> Allocate(Gate gate, Divide divide);
  absl::Status ScanRows(absl::Span<const std::string_view> records, size_t first, Namer name);
  absl::Status Locate(std::string_view record, size_t row);
  void LocateEntries(std::string_view map, bool lists, size_t row, Fault& fault);
  const char* LocateAnyEntry(std::string_view rest, bool lists, size_t row, Fault& fault);
  void NoteUnknown(std::string_view key, std::string_view value, bool lists);
  absl::Status RefuseUnknown(std::string_view record);
  absl::Status CheckRecordType(std::string_view record, size_t row) const;
  absl::Status AddSuggestion(const absl::Status& error, std::string_view key, bool in_steps,
                             std::string_view record) const;

  Schema schema_;
  std::shared_ptr<BlockPool> pool_;
  bool owns_pool_;
  bool whole_records_;
  bool complete_;
  bool check_record_type_;
  bool has_list_specs_ = false;
  SpecSyntax spec_syntax_;
  size_t stride_;  // The rows that are located before the columns scan them.
  Rewriter defaults_;
  DecodeState state_;
  KeyTable features_;
  KeyTable lists_;
  std::vector<ColumnDecoder> columns_;
  std::vector<Target> targets_;
  std::vector<std::string_view> parts_;
  EntryFlags entry_flags_;
  absl::Status refusal_;                                 // Of the record being located.
  std::set<std::pair<bool, std::string_view>> unknown_;  // Its keys that a complete schema lacks.
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_RECORD_DECODER_H_
