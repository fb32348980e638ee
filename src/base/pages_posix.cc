#include <sys/mman.h>
#include <unistd.h>

#if defined(__GLIBC__)
#include <malloc.h>
#endif

#include <cstdint>

#include "base/pages.h"
#include "tenwire/buffer.h"

namespace tenwire {

void PreferHugePages([[maybe_unused]] absl::Span<char> fresh) {
#if defined(__linux__)
  if (fresh.size() < size_t{4} << 20) return;
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t skipped = -reinterpret_cast<uintptr_t>(fresh.data()) % page;
  // Only advice: a kernel without huge pages refuses it, and nothing changes.
  madvise(fresh.data() + skipped, (fresh.size() - skipped) / page * page, MADV_HUGEPAGE);
#endif
}

namespace internal {

char* MapPages(size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  PreferHugePages({static_cast<char*>(pages), size});
  return static_cast<char*>(pages);
}

void ReturnFreedPages() {
#if defined(__GLIBC__)
  malloc_trim(0);
#endif
}

void UnmapPages(char* pages, size_t size) { munmap(pages, size); }

}  // namespace internal
}  // namespace tenwire
