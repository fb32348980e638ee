// Text for error messages, and the check that Protocol Buffers makes of string fields.

#ifndef TENWIRE_SRC_BASE_TEXT_H_
#define TENWIRE_SRC_BASE_TEXT_H_

#include <string>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace tenwire::internal {

// Some builds of Abseil have a string_view of their own, which the standard one does not convert
// to.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }

// absl::StrCat that also takes std::string_view. Out of line, to keep error paths out of hot code.
template <typename... Parts>
[[gnu::cold, gnu::noinline]] std::string Cat(const Parts&... parts) {
  const auto convert = []<typename Part>(const Part& part) -> decltype(auto) {
    if constexpr (std::is_same_v<Part, std::string_view>) {
      return ToAbsl(part);
    } else {
      return (part);
    }
  };
  return absl::StrCat(convert(parts)...);
}

// `status` with "`place`: " before its message.
absl::Status At(std::string_view place, const absl::Status& status);

// `status` with "; `more`" after its message.
absl::Status Adding(const absl::Status& status, std::string_view more);

// The user's `text` in quotes, escaped, and shortened if long.
std::string Quote(std::string_view text);

// Whether `text` is well-formed UTF-8: no overlong forms, surrogates or code points past U+10FFFF.
bool IsUtf8(std::string_view text);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_TEXT_H_
