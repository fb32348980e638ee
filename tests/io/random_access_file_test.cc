#include <memory>
#include <string>

#include "support/files.h"
#include "support/status.h"
#include "tenwire/file.h"

namespace tenwire::test {
namespace {

std::string BytesAt(const RandomAccessFile& file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(Ok(file.ReadAt(offset, absl::MakeSpan(bytes))));
  return bytes;
}

TEST(RandomAccessFile, ReadsAsFarAsThereAreBytes) {
  const Scratch folder;
  WriteFile(folder / "a", "abcdef");
  const std::unique_ptr<RandomAccessFile> file = Ok(RandomAccessFile::Open(folder / "a"));
  EXPECT_EQ(file->size(), 6);
  EXPECT_EQ(BytesAt(*file, 4, 9), "ef");
  EXPECT_EQ(BytesAt(*file, 1, 2), "bc");
  EXPECT_EQ(BytesAt(*file, 7, 1), "");
  EXPECT_THAT(std::string(file->Write("g").message()), testing::HasSubstr("/a: cannot write"));
  EXPECT_TRUE(Fails(RandomAccessFile::Open(folder / "b"), Code::kNotFound, "/b: cannot open"));
}

TEST(RandomAccessFile, ATemporaryOneGrowsAtItsEndAndHasNoName) {
  const Scratch folder;
  const std::unique_ptr<RandomAccessFile> file = Ok(RandomAccessFile::Temporary(folder / ""));
  Ok(file->Write("abc"));
  EXPECT_EQ(BytesAt(*file, 0, 1), "a");
  Ok(file->Write("de"));
  EXPECT_EQ(BytesAt(*file, 0, 9), "abcde");
  EXPECT_EQ(file->size(), 5);
  EXPECT_THAT(folder.Names(), testing::IsEmpty());
  EXPECT_TRUE(
      Fails(RandomAccessFile::Temporary(folder / "b"), Code::kNotFound, "/b: cannot create"));
}

}  // namespace
}  // namespace tenwire::test
