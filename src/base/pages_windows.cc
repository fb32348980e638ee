#include <windows.h>

#include "base/pages.h"
#include "tenwire/buffer.h"

namespace tenwire {

void PreferHugePages(absl::Span<char> /*fresh*/) {}

namespace internal {

char* MapPages(size_t size) {
  return static_cast<char*>(VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void ReturnFreedPages() {}

void UnmapPages(char* pages, size_t /*size*/) { VirtualFree(pages, 0, MEM_RELEASE); }

}  // namespace internal
}  // namespace tenwire
