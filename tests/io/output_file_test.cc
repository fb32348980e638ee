#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include "support/files.h"
#include "support/status.h"
#include "tenwire/file.h"

namespace tenwire::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

std::unique_ptr<OutputFile> Start(const fs::path& path, std::string_view bytes,
                                  const FileOptions& options = {}) {
  std::unique_ptr<OutputFile> file = Ok(OutputFile::Create(path, options));
  Ok(file->Write(bytes));
  return file;
}

TEST(OutputFile, AppearsOnlyAtTheCommit) {
  const Scratch folder;
  const auto file = Start(folder / "données", "abc");
  ASSERT_THAT(folder.Names(), ElementsAre(StartsWith(".tenwire-")));
  EXPECT_TRUE(fs::is_directory(folder / folder.Names()[0]));
  Ok(file->Commit());
  EXPECT_THAT(folder.Names(), ElementsAre("données"));
  EXPECT_EQ(ReadFile(folder / "données"), "abc");
  EXPECT_TRUE(Fails(file->Write("d"), Code::kFailedPrecondition, "closed"));
}

TEST(OutputFile, LeavesNothingWhenDestroyed) {
  const Scratch folder;
  Start(folder / "out", "abc");
  EXPECT_THAT(folder.Names(), IsEmpty());
}

TEST(OutputFile, RefusesAnExistingFileAtTheStart) {
  const Scratch folder;
  WriteFile(folder / "out", "old");
  EXPECT_TRUE(
      Fails(OutputFile::Create(folder / "out"), Code::kAlreadyExists, "/out: the file exists"));
  EXPECT_THAT(folder.Names(), ElementsAre("out"));
}

TEST(OutputFile, KeepsTheOldFileUntilTheCommitAndItsPermissionsAfter) {
  const Scratch folder;
  WriteFile(folder / "out", "old");
  fs::permissions(folder / "out", fs::perms::owner_read | fs::perms::owner_write);
  const auto file = Start(folder / "out", "new", {.overwrite = true});
  EXPECT_EQ(ReadFile(folder / "out"), "old");
  Ok(file->Commit());
  EXPECT_EQ(ReadFile(folder / "out"), "new");
  EXPECT_EQ(fs::status(folder / "out").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST(OutputFile, LosesNeitherFileIfAnotherTookItsName) {
  const Scratch folder;
  auto file = Start(folder / "out", "ours");
  WriteFile(folder / "out", "theirs");
  const fs::path staged = folder / folder.Names()[0] / "out";
  EXPECT_TRUE(
      Fails(file->Commit(), Code::kAlreadyExists, "the finished file is " + staged.string()));
  file.reset();
  EXPECT_EQ(ReadFile(folder / "out"), "theirs");
  EXPECT_EQ(ReadFile(staged), "ours");
}

TEST(OutputFile, ReplacesWhatALinkPointsTo) {
  const Scratch folder;
  WriteFile(folder / "real", "old");
  fs::create_symlink("real", folder / "link");
  Ok(Start(folder / "link", "new", {.overwrite = true})->Commit());
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(ReadFile(folder / "real"), "new");
}

TEST(OutputFile, IsNotMisledByAChangeOfFolder) {
  const Scratch folder;
  const fs::path before = fs::current_path();
  fs::current_path(folder / "");
  const auto file = Start("out", "abc");
  fs::current_path(before);
  Ok(file->Commit());
  EXPECT_THAT(folder.Names(), ElementsAre("out"));
}

TEST(OutputFile, ReleasesTheSpaceItReserved) {
  const Scratch folder;
  Ok(Start(folder / "out", std::string(size_t{9} << 20, 'x'))->Commit());
  struct stat info{};
  ASSERT_EQ(stat((folder / "out").c_str(), &info), 0);
  EXPECT_EQ(info.st_size, 9 << 20);
  EXPECT_LT(info.st_blocks * 512, 10 << 20);
}

TEST(OutputFile, NamesWhatIsWrongWithAPath) {
  const Scratch folder;
  fs::create_symlink("loop", folder / "loop");
  const auto create = [](const fs::path& path) {
    return OutputFile::Create(path, {.overwrite = true});
  };
  EXPECT_TRUE(
      Fails(create(folder / "no/out"), Code::kNotFound, "no/out: cannot write in its folder"));
  EXPECT_TRUE(Fails(create(folder / ""), Code::kFailedPrecondition, "a folder"));
  EXPECT_TRUE(Fails(create(folder / std::string("a\0b", 3)), Code::kInvalidArgument, "zero byte"));
  EXPECT_TRUE(Fails(create(""), Code::kInvalidArgument, "empty"));
  EXPECT_TRUE(Fails(create(folder / "loop"), Code::kUnknown, "symbolic links"));
  EXPECT_THAT(folder.Names(), ElementsAre("loop"));
}

TEST(OutputFile, WritesThroughAPipe) {
  const Scratch folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  std::string received;
  std::jthread reader([&] { received = ReadFile(folder / "pipe"); });
  Ok(Start(folder / "pipe", "abc")->Commit());
  reader.join();
  EXPECT_EQ(received, "abc");
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
}

TEST(OutputFile, SurvivesAPipeThatWasClosed) {
  const Scratch folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  const auto file = Start(folder / "pipe", "abc");
  close(reader);
  EXPECT_TRUE(Fails(file->Write("d"), Code::kFailedPrecondition, "Broken pipe"));
  EXPECT_TRUE(Fails(file->Commit(), Code::kFailedPrecondition, "Broken pipe"));
}

TEST(InputFile, NamesWhatIsWrongWithAPath) {
  const Scratch folder;
  EXPECT_TRUE(Fails(InputFile::Open(folder / "absent"), Code::kNotFound, "/absent: cannot open"));
  EXPECT_TRUE(Fails(InputFile::Open(folder / ""), Code::kFailedPrecondition, "Is a directory"));
}

TEST(RenameFile, ReplacesOnlyWhenAsked) {
  const Scratch folder;
  WriteFile(folder / "a", "new");
  WriteFile(folder / "b", "old");
  EXPECT_TRUE(Fails(RenameFile(folder / "a", folder / "b", false), Code::kAlreadyExists,
                    "/b: cannot rename"));
  EXPECT_EQ(ReadFile(folder / "b"), "old");
  Ok(RenameFile(folder / "a", folder / "b", true));
  EXPECT_EQ(ReadFile(folder / "b"), "new");
  EXPECT_THAT(folder.Names(), ElementsAre("b"));
}

}  // namespace
}  // namespace tenwire::test
