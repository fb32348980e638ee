#include "io/paths.h"

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "base/text.h"
#include "tenwire/file.h"

namespace tenwire {
namespace {

constexpr const char* kErrnoPayload = "tenwire/errno";

}  // namespace

int ErrnoOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kErrnoPayload);
  int number = 0;
  return payload && absl::SimpleAtoi(std::string(*payload), &number) ? number : 0;
}

namespace internal {

std::string NameOf(const std::filesystem::path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

std::filesystem::path PathOf(std::string_view name) {
  return std::u8string(name.begin(), name.end());
}

absl::Status CheckPath(const std::filesystem::path& path) {
  if (path.empty()) return absl::InvalidArgumentError("the path is empty");
  if (!path.native().contains('\0')) return absl::OkStatus();
  return absl::InvalidArgumentError("the path has a zero byte");
}

absl::Status ErrnoError(int number, const char* action) {
  absl::Status status = absl::ErrnoToStatus(number, action);
  status.SetPayload(kErrnoPayload, absl::Cord(absl::string_view(Cat(number))));
  return status;
}

absl::Status ToStatus(const std::error_code& error, const char* action) {
  if (!error) return absl::OkStatus();
  const std::error_condition cause = error.default_error_condition();
  if (cause.category() == std::generic_category()) return ErrnoError(cause.value(), action);
  return absl::UnknownError(Cat(action, ": ", error.message(), " (error ", error.value(), ")"));
}

}  // namespace internal
}  // namespace tenwire
