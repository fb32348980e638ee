#ifndef TENWIRE_TESTS_SUPPORT_ALLOCATIONS_H_
#define TENWIRE_TESTS_SUPPORT_ALLOCATIONS_H_

#include <cstdint>

namespace tenwire::test {

// How often this thread has called operator new.
uint64_t AllocationCount();

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_SUPPORT_ALLOCATIONS_H_
