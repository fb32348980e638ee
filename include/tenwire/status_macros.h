// Early returns for functions that return absl::Status or absl::StatusOr.

#ifndef TENWIRE_STATUS_MACROS_H_
#define TENWIRE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

// Returns the status of `expression` from the enclosing function unless it is OK.
#define TENWIRE_RETURN_IF_ERROR(expression) \
  TENWIRE_RETURN_IF_ERROR_AS(TENWIRE_JOIN(tenwire_status_, __COUNTER__), expression)

#define TENWIRE_RETURN_IF_ERROR_AS(status, expression)                 \
  do {                                                                 \
    if (absl::Status status = (expression); !status.ok()) [[unlikely]] \
      return status;                                                   \
  } while (false)

// Moves the value of the StatusOr `expression` into `target`, or returns its error.
#define TENWIRE_ASSIGN_OR_RETURN(target, expression) \
  TENWIRE_ASSIGN_OR_RETURN_AS(TENWIRE_JOIN(tenwire_result_, __COUNTER__), target, expression)

#define TENWIRE_ASSIGN_OR_RETURN_AS(result, target, expression) \
  auto result = (expression);                                   \
  if (!result.ok()) [[unlikely]]                                \
    return std::move(result).status();                          \
  target = *std::move(result)

#define TENWIRE_JOIN(a, b) TENWIRE_JOIN_EXPANDED(a, b)
#define TENWIRE_JOIN_EXPANDED(a, b) a##b

#endif  // TENWIRE_STATUS_MACROS_H_
