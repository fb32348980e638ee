#include "base/memory.h"

#include <string>

#include "support/random.h"
#include "support/status.h"
#include "tenwire/buffer.h"

namespace tenwire::test {
namespace {

void ExpectExactCopy(const std::string& source, size_t size, size_t from, size_t to) {
  std::string target(to + size + 1, '#');
  internal::Copy(target.data() + to, source.data() + from, size);
  ASSERT_TRUE(target == std::string(to, '#') + source.substr(from, size) + "#")
      << size << " bytes from " << from << " to " << to;
}

TEST(Copy, IsExactAtEverySizeAndAlignment) {
  const std::string source = Random(1).Bytes(3000);
  for (size_t size = 0; size < 2400; size += size == 70 ? 1970 : 1) {
    for (size_t to = 0; to < 33; ++to) ExpectExactCopy(source, size, size % 7, to);
  }
}

TEST(Copy, IsExactWhenThreadsShareIt) {
  const std::string source = Random(2).Bytes((size_t{70} << 20) + 50);
  for (const size_t mebibytes : {16U, 33U, 70U})
    ExpectExactCopy(source, (mebibytes << 20) + 37, 3, 25);
}

TEST(Buffer, ReportsASizeThatCannotBeHad) {
  EXPECT_TRUE(
      Fails(Buffer::Allocate(uint64_t{1} << 62), Code::kResourceExhausted, "out of memory"));
}

TEST(Buffer, KeepsItsBytesInPlaceWhenMoved) {
  Buffer first = Ok(Buffer::Allocate(5));
  const char* data = first.data();
  const Buffer second = std::move(first);
  EXPECT_EQ(static_cast<const void*>(second.data()), data);
  EXPECT_EQ(second.size(), 5);
}

}  // namespace
}  // namespace tenwire::test

// Lets the test above see a failed allocation under AddressSanitizer too.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }
