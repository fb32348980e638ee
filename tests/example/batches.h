// Helpers for the tests of columns.

#ifndef TENWIRE_TESTS_EXAMPLE_BATCHES_H_
#define TENWIRE_TESTS_EXAMPLE_BATCHES_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "example/text.h"
#include "tenwire/batch_decoder.h"
#include "tenwire/batch_encoder.h"

namespace tenwire::test {

// Borrows the values, so in an expression it lasts to the semicolon.
template <typename T>
TensorView View(const std::vector<T>& values, Shape shape) {
  return Ok(TensorView::Of(absl::MakeConstSpan(values), shape));
}

template <typename T>
TensorView View(const std::vector<T>& values) {
  return View(values, {std::ssize(values)});
}

template <typename T>
std::vector<T> ToVector(absl::Span<const T> values) {
  return {values.begin(), values.end()};
}

inline std::string Record(const Encodable& message) { return Ok(SerializeToString(message)); }

// Each record is copied to memory of its exact size, so that ASan sees an overread.
inline absl::StatusOr<Batch> Decode(const Schema& schema, const std::vector<std::string>& records,
                                    const DecodeOptions& options = {}) {
  std::vector<std::vector<char>> exact;
  std::vector<std::string_view> views;
  exact.reserve(records.size());
  views.reserve(records.size());
  for (const std::string& record : records) {
    views.emplace_back(exact.emplace_back(record.begin(), record.end()).data(), record.size());
  }
  return BatchDecoder(schema, options).Decode(views);
}

inline absl::StatusOr<std::vector<std::string>> Encode(BatchEncoder& encoder,
                                                       absl::Span<const Column> columns) {
  std::vector<std::string> records;
  absl::Status status = encoder.Encode(columns, [&](const Encodable& record) {
    records.push_back(Record(record));
    return absl::OkStatus();
  });
  if (status.ok()) return records;
  EXPECT_EQ(records.size(), 0) << "a batch must be refused whole";
  return status;
}

inline absl::StatusOr<std::vector<std::string>> Encode(absl::Span<const Column> columns,
                                                       const Schema& schema = {}) {
  BatchEncoder encoder(schema);
  return Encode(encoder, columns);
}

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_EXAMPLE_BATCHES_H_
