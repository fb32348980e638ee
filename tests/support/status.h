// Assertions about Status and StatusOr.

#ifndef TENWIRE_TESTS_SUPPORT_STATUS_H_
#define TENWIRE_TESTS_SUPPORT_STATUS_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tenwire::test {

using Code = absl::StatusCode;

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value of a result; an error fails the test.
template <typename T>
T Ok(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline void Ok(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

// Whether `result` is an error with this code whose message contains `text`.
template <typename Result>
testing::AssertionResult Fails(const Result& result, Code code, const std::string& text) {
  const absl::Status status = StatusOf(result);
  if (status.code() == code && std::string(status.message()).contains(text)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the status is " << status;
}

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_SUPPORT_STATUS_H_
