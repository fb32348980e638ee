#include "io/glob.h"

#include <algorithm>
#include <cwctype>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "io/paths.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

namespace fs = std::filesystem;

bool HasAnyOf(const fs::path& path, std::string_view letters) {
  return NameOf(path.relative_path()).find_first_of(letters) != std::string::npos;
}

bool NeedsMatching(const fs::path& path) {
  return HasAnyOf(path, fs::path::preferred_separator == '/' ? "*?[\\" : "*?[");
}

// Takes one character of UTF-8 from a text that is not empty. Their bytes compare in the order of
// their code points.
std::string_view TakeLetter(std::string_view& text) {
  size_t size = 1;
  const bool leads = static_cast<uint8_t>(text[0]) >= 0xC0;
  while (leads && size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  const std::string_view letter = text.substr(0, size);
  text.remove_prefix(size);
  return letter;
}

std::string_view TakeEscapedLetter(std::string_view& text) {
  if (text.size() > 1 && text[0] == '\\') text.remove_prefix(1);
  return TakeLetter(text);
}

// Takes a letter, a range, or a class such as [:digit:], and tells whether `letter` is in it.
bool TakeMember(std::string_view& set, std::string_view letter) {
  if (const size_t end = set.find(":]", 2);
      set.starts_with("[:") && end != std::string_view::npos) {
    const std::wctype_t kind = std::wctype(std::string(set.substr(2, end - 2)).c_str());
    set.remove_prefix(end + 2);
    return letter.size() == 1 && std::iswctype(static_cast<uint8_t>(letter[0]), kind) != 0;
  }
  const std::string_view low = TakeEscapedLetter(set);
  if (!set.starts_with('-') || set.starts_with("-]") || set.size() == 1) return letter == low;
  set.remove_prefix(1);
  return letter <= TakeEscapedLetter(set) && letter >= low;
}

// Takes one element of `pattern` other than a star, and tells whether it matches.
bool TakeElement(std::string_view& pattern, std::string_view letter) {
  if (pattern.starts_with('?')) return !TakeLetter(pattern).empty();
  if (pattern.starts_with('[')) {
    const bool negated = pattern.starts_with("[!") || pattern.starts_with("[^");
    std::string_view set = pattern.substr(negated ? 2 : 1);
    for (bool found = false; !set.empty();) {
      found = TakeMember(set, letter) || found;
      if (!set.starts_with(']')) continue;
      pattern = set.substr(1);
      return found != negated;
    }
  }
  return TakeEscapedLetter(pattern) == letter;
}

// Only the last star is ever tried again, which bounds the time by the product of the sizes.
bool NameMatches(std::string_view pattern, std::string_view name) {
  if (name.starts_with('.') && !pattern.starts_with('.') && !pattern.starts_with("\\."))
    return false;
  std::string_view after_star, not_starred;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = pattern;
      not_starred = name;
    } else if (pattern.empty() || !TakeElement(pattern, TakeLetter(name))) {
      if (not_starred.empty()) return false;
      TakeLetter(not_starred);
      pattern = after_star;
      name = not_starred;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

// Adds them in order. Names sort far faster than paths, and a listing tells folders without a call.
absl::Status AddMatches(const fs::path& folder, const fs::path& part, bool folders,
                        std::vector<fs::path>& found) {
  const std::string pattern = NameOf(part);
  std::error_code error;
  if (!NeedsMatching(part)) {
    if (std::error_code unreadable; fs::exists(fs::symlink_status(folder / part, error)) &&
                                    (folders || !fs::is_directory(folder / part, unreadable))) {
      found.push_back(folder / part);
    }
  } else {
    std::vector<fs::path::string_type> names;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
         !error && entry != fs::directory_iterator(); entry.increment(error)) {
      const fs::path name = entry->path().filename();
      if (std::error_code unreadable;
          NameMatches(pattern, NameOf(name)) && (folders || !entry->is_directory(unreadable))) {
        names.push_back(name.native());
      }
    }
    std::ranges::sort(names);
    for (const fs::path::string_type& name : names) found.push_back(folder / name);
  }
  // A folder that cannot be listed may hold matches; one that is absent does not.
  if (std::error_code unknown; error == std::errc::no_such_file_or_directory ||
                               error == std::errc::not_a_directory ||
                               (error && fs::is_regular_file(folder, unknown))) {
    return absl::OkStatus();
  }
  return ToStatus(error, "cannot list a folder");
}

}  // namespace

bool IsPattern(const fs::path& path) { return HasAnyOf(path, "*?["); }

absl::StatusOr<std::vector<fs::path>> Glob(const fs::path& pattern) {
  TENWIRE_RETURN_IF_ERROR(CheckPath(pattern));
  // The folders before the first pattern stay whole, since Windows has roots of several parts.
  fs::path start = pattern;
  std::vector<fs::path> parts;
  for (; NeedsMatching(start); start = start.parent_path()) {
    parts.insert(parts.begin(), start.filename());
  }
  std::vector<fs::path> found = {start};
  for (const fs::path& part : parts) {
    for (const fs::path& folder : std::exchange(found, {})) {
      TENWIRE_RETURN_IF_ERROR(AddMatches(folder, part, &part != &parts.back(), found));
    }
  }
  return found;
}

}  // namespace tenwire::internal
