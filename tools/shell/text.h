// Words and numbers for messages.

#ifndef TENWIRE_TOOLS_SHELL_TEXT_H_
#define TENWIRE_TOOLS_SHELL_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace tenwire::tool {

// Some builds of Abseil have a string_view of their own.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

template <typename Part>
decltype(auto) ToPiece(const Part& part) {
  if constexpr (std::is_same_v<Part, std::string_view>) {
    return ToAbsl(part);
  } else {
    return (part);
  }
}

template <typename... Parts>
std::string Join(const Parts&... parts) {
  return absl::StrCat(ToPiece(parts)...);
}

// The error for bad input.
template <typename... Parts>
[[gnu::cold, gnu::noinline]] absl::Status Bad(const Parts&... parts) {
  return absl::InvalidArgumentError(Join(parts...));
}

// `status` with "`place`: " before its message, or "; `advice`" after it, unless it is OK.
absl::Status At(std::string_view place, const absl::Status& status);
absl::Status Advise(const absl::Status& status, std::string_view advice);

// Such as "`action`: Permission denied".
absl::Status SystemError(const std::error_code& error, std::string_view action);

bool IsUtf8(std::string_view text);

// `text` with its control characters and invalid bytes escaped, so that a name or a value from a
// file cannot steer the terminal.
std::string Printable(std::string_view text);

// The start of `text`, of at most `size` bytes, that ends between two characters.
std::string_view Shortened(std::string_view text, size_t size);

// The user's `text` in quotes, shortened if long.
std::string Quoted(std::string_view text);

// Such as "1 record" and "2 records".
std::string Plural(uint64_t count, const char* noun);

// Such as "1.5 GiB".
std::string HumanBytes(uint64_t bytes);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_SHELL_TEXT_H_
