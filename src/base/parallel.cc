#include "base/parallel.h"

#include <algorithm>
#include <array>
#include <exception>
#include <thread>

namespace tenwire::internal {

void ShareRange(size_t size, size_t smallest, absl::FunctionRef<void(size_t, size_t)> work) {
  size_t parts = std::min(size / smallest, kMaxShares);
  if (parts > 1) parts = std::min<size_t>(parts, std::thread::hardware_concurrency());
  std::array<std::jthread, kMaxShares> helpers;
  size_t end = size;
  for (size_t part = parts; part > 1; --part) {
    const size_t begin = size / parts * (part - 1);
    try {
      helpers[part - 1] = std::jthread(work, begin, end);
    } catch (const std::exception&) {
      break;
    }
    end = begin;
  }
  work(0, end);
}

}  // namespace tenwire::internal
