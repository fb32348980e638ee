#ifndef TENWIRE_SRC_BASE_PAGES_H_
#define TENWIRE_SRC_BASE_PAGES_H_

#include <cstddef>

namespace tenwire::internal {

// Memory straight from the operating system, and back to it. Null if there is none.
char* MapPages(size_t size);
void UnmapPages(char* pages, size_t size);

// Has malloc give back the freed memory that it keeps for each thread. May take milliseconds.
void ReturnFreedPages();

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_PAGES_H_
