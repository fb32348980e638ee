#include "base/text.h"

#include <string>

#include "oracle/messages.pb.h"
#include "support/corpus.h"
#include "support/random.h"
#include "support/status.h"

namespace tenwire::test {
namespace {

TEST(IsUtf8, AgreesWithLibprotobufAtEveryBoundary) {
  const std::string edges =
      Unhex("00 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 e1 ed ee ef f0 f1 f4 f5 ff");
  Random random(1);
  int valid = 0;
  for (int round = 0; round < 200'000; ++round) {
    std::string text(random.Below(10), 'a');
    for (size_t left = 1 + random.Below(4); left > 0; --left)
      text += edges[random.Below(edges.size())];
    oracle::Variant message;
    const bool expected =
        ParseQuietly(std::string{'\x0a', static_cast<char>(text.size())} + text, message);
    ASSERT_EQ(internal::IsUtf8(text), expected) << Hex(text);
    valid += expected ? 1 : 0;
  }
  EXPECT_GT(valid, 5000);
}

TEST(Quote, EscapesControlCharactersAndKeepsText) {
  EXPECT_EQ(internal::Quote("gr\xc3\xb6\x1b[m\""), "\"gr\xc3\xb6\\x1b[m\\\"\"");
  EXPECT_EQ(internal::Quote("\xff"), "\"\\xff\"");
  EXPECT_EQ(internal::Quote(std::string(500, 'k')), "\"" + std::string(100, 'k') + "\"...");
}

}  // namespace
}  // namespace tenwire::test
