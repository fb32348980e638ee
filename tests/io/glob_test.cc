#include "io/glob.h"

#include <glob.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "support/files.h"
#include "support/status.h"

namespace tenwire::test {
namespace {

std::vector<std::string> Globbed(const std::filesystem::path& pattern) {
  const auto found = internal::Glob(pattern).value();
  EXPECT_TRUE(std::ranges::is_sorted(found));
  std::vector<std::string> paths(found.begin(), found.end());
  std::ranges::sort(paths);
  return paths;
}

TEST(Glob, AgreesWithTheCLibrary) {
  const Scratch scratch;
  for (const char* folder : {"", "ab/", "b/", ".a/"}) {
    std::filesystem::create_directory(scratch / folder);
    for (const char* name : {"a", "aa", "abab", "c", "-", "[a", "]", "*", "!", "a.b", ".b"}) {
      WriteFile(scratch / folder / name, "");
    }
  }
  const std::vector<std::string> pieces = {"*",    "*",     "?",     "a",          "b",   "[ab]",
                                           "[!a]", "[a-c]", "[^b-]", "[]a]",       "\\*", "*.b",
                                           "\\[a", "*/a",   "b/*",   "[[:alpha:]]"};
  std::mt19937 random(7);
  size_t matches = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string pattern = scratch / "";
    for (auto left = 1 + (random() % 4); left > 0; --left)
      pattern += pieces[random() % pieces.size()];
    if (!internal::IsPattern(pattern)) continue;
    glob_t found{};
    glob(pattern.c_str(), GLOB_MARK, nullptr, &found);
    std::vector<std::string> expected(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    std::erase_if(expected, [](const std::string& path) { return path.ends_with('/'); });
    globfree(&found);
    ASSERT_EQ(Globbed(pattern), expected) << pattern;
    matches += expected.size();
  }
  EXPECT_GT(matches, 1000);
}

TEST(Glob, TakesAnUnclosedSetAndAnyBytesAsTheyAre) {
  const Scratch scratch;
  for (const char* name : {"x[0-", "x[", "x1", "gbk-\xB0\xA1", ".ab"})
    WriteFile(scratch / name, "");
  EXPECT_THAT(Globbed(scratch / "x[0-"), testing::ElementsAre(scratch / "x[0-"));
  EXPECT_THAT(Globbed(scratch / "*["), testing::ElementsAre(scratch / "x["));
  EXPECT_THAT(Globbed(scratch / "x[!"), testing::IsEmpty());
  EXPECT_THAT(Globbed(scratch / "x*\\"), testing::IsEmpty());
  EXPECT_THAT(Globbed(scratch / "gbk-*"), testing::ElementsAre(scratch / "gbk-\xB0\xA1"));
  EXPECT_THAT(Globbed(scratch / "\\.a*"), testing::ElementsAre(scratch / ".ab"));
}

TEST(Glob, TakesALetterOfSeveralBytesAsOne) {
  const Scratch scratch;
  for (const char* name : {"é", "数", "ab"}) WriteFile(scratch / name, "");
  EXPECT_THAT(Globbed(scratch / "?"), testing::ElementsAre(scratch / "é", scratch / "数"));
  EXPECT_THAT(Globbed(scratch / "[à-ü]"), testing::ElementsAre(scratch / "é"));
}

}  // namespace
}  // namespace tenwire::test
