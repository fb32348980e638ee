#include "shell/output.h"

#include <chrono>
#include <format>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "shell/interrupt.h"
#include "shell/terminal.h"
#include "tenwire/file.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

namespace fs = std::filesystem;

const auto kCommandStart = std::chrono::steady_clock::now();

absl::StatusOr<std::unique_ptr<OutputFile>> OpenStandardOutput(Content content) {
  if (content == Content::kText || !IsTerminal(Stream::kOutput))
    return OutputFile::StandardOutput();
  return Bad("standard output is a terminal, and the data is binary; redirect it, or name a file");
}

// `status`, naming the flag that settles it if it is about an existing file.
absl::Status SuggestForce(const absl::Status& status) {
  if (!absl::IsAlreadyExists(status)) return status;
  return absl::AlreadyExistsError(Join(status.message(), " with --force"));
}

// The file of the output that would take the place of `input`, if any. A new set of shards replaces
// every older shard of its name.
std::string Replacement(const Arguments& arguments, const std::string& input) {
  const WriteOptions& options = arguments.writing;
  if (options.shards == 0 && options.shard_bytes == 0) return arguments.output;
  const fs::path output(arguments.output);
  const std::string name = fs::path(input).filename().string();
  const std::string prefix = output.filename().string() + "-";
  const bool shard =
      name.starts_with(prefix) && name.ends_with(options.suffix) &&
      name.find_first_not_of("0123456789", prefix.size()) == name.find("-of-", prefix.size());
  return shard ? (output.parent_path() / name).string() : "";
}

// Unlike mkdtemp, gives the folder the permissions of any other.
absl::StatusOr<fs::path> MakeUniqueFolder(const fs::path& prefix) {
  for (std::error_code error;;) {
    fs::path path = Join(prefix.string(), absl::Hex(std::random_device()()));
    if (fs::create_directory(path, error)) return path;
    if (error) return SystemError(error, "cannot create");
  }
}

absl::Status MoveFiles(const fs::path& from, const fs::path& to, const std::vector<Input>& inputs) {
  std::error_code error;
  for (const Input& input : inputs) {
    const fs::path name = fs::path(input.path()).filename();
    if (fs::exists(from / name, error))
      TENWIRE_RETURN_IF_ERROR(CheckNotAnInput((to / name).string(), input.path()));
  }
  for (const fs::directory_entry& file : fs::directory_iterator(from)) {
    TENWIRE_RETURN_IF_ERROR(
        RenameFile(file.path(), to / file.path().filename(), /*overwrite=*/true));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckNotAnInput(const std::string& output, const std::string& input) {
  const fs::path written = output == "-" ? PathOf(Stream::kOutput) : fs::path(output);
  std::error_code absent;
  if (!fs::is_regular_file(written, absent) ||
      !fs::equivalent(input == "-" ? PathOf(Stream::kInput) : fs::path(input), written, absent)) {
    return absl::OkStatus();
  }
  return Bad(output == "-" ? input : output, ": the output is also an input");
}

absl::Status WriteFile(const std::string& path, Content content, const Arguments& arguments,
                       absl::FunctionRef<absl::Status(Sink&)> fill) {
  auto hold = HoldInterrupts();
  const FileOptions options = {.overwrite = arguments.writing.overwrite,
                               .sync = arguments.writing.sync};
  const auto file = path == "-" ? OpenStandardOutput(content) : OutputFile::Create(path, options);
  TENWIRE_RETURN_IF_ERROR(SuggestForce(file.status()));
  RemoveOnInterrupt((*file)->staging_folder());
  hold.unlock();
  const absl::Status filled = fill(**file);
  hold.lock();
  const absl::Cleanup forget = [] { RemoveOnInterrupt({}); };
  return filled.ok() ? (*file)->Commit() : filled;
}

absl::Status WriteRecords(const Arguments& arguments, const std::vector<Input>& inputs,
                          absl::FunctionRef<absl::Status(RecordWriter&)> fill) {
  const WriteOptions& options = arguments.writing;
  for (const Input& input : inputs) {
    TENWIRE_RETURN_IF_ERROR(CheckNotAnInput(Replacement(arguments, input.path()), input.path()));
  }
  std::string name = arguments.output;
  std::unique_ptr<OutputFile> stream;
  if (name == "-") {
    TENWIRE_ASSIGN_OR_RETURN(stream, OpenStandardOutput(Content::kBinary));
    name = stream->name();
  }
  auto hold = HoldInterrupts();
  absl::StatusOr<RecordWriter> writer =
      stream ? RecordWriter::Create(*stream, options) : RecordWriter::Create(name, options);
  TENWIRE_RETURN_IF_ERROR(SuggestForce(writer.status()));
  RemoveOnInterrupt(writer->staging_folder());
  hold.unlock();
  const absl::Status filled = fill(*writer);
  hold.lock();
  const absl::Cleanup forget = [] { RemoveOnInterrupt({}); };
  TENWIRE_RETURN_IF_ERROR(filled);
  const uint64_t files = writer->files();
  TENWIRE_RETURN_IF_ERROR(writer->Commit());

  if (options.shards != 0 || options.shard_bytes != 0) name += "-*-of-*" + options.suffix;
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - kCommandStart).count();
  Tell(std::format(
      "wrote {} ({}{}) to {}, {}, in {:.2f} s: {:.0f} records/s, {}/s",
      Plural(writer->records(), "record"), HumanBytes(writer->bytes()),
      options.compression == Compression::kNone ? "" : " before compression", Plural(files, "file"),
      name, seconds, static_cast<double>(writer->records()) / seconds,
      HumanBytes(static_cast<uint64_t>(static_cast<double>(writer->bytes()) / seconds))));
  return absl::OkStatus();
}

absl::Status WriteFolder(const Arguments& arguments, const std::vector<Input>& inputs,
                         absl::FunctionRef<absl::Status(const fs::path&)> fill) {
  std::error_code error;
  fs::path folder = fs::absolute(arguments.output, error).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  const bool exists = fs::exists(folder, error);
  if (exists && !fs::is_directory(folder, error))
    return Bad(arguments.output, ": exists, and is not a folder");
  if (exists && !fs::is_empty(folder, error) && !arguments.writing.overwrite) {
    return Bad(arguments.output,
               ": the folder is not empty; add to it, replacing files, with --force");
  }
  auto hold = HoldInterrupts();
  const absl::StatusOr<fs::path> staging =
      MakeUniqueFolder((exists ? folder : folder.parent_path()) / ".tenwire-");
  TENWIRE_RETURN_IF_ERROR(At(arguments.output, staging.status()));
  RemoveOnInterrupt(*staging);
  bool keep = false;
  const absl::Cleanup remove = [&] {
    if (std::error_code ignored; !keep) fs::remove_all(*staging, ignored);
    RemoveOnInterrupt({});
  };
  hold.unlock();
  const absl::Status filled = fill(*staging);
  hold.lock();
  TENWIRE_RETURN_IF_ERROR(filled);
  if (exists) return MoveFiles(*staging, folder, inputs);
  const absl::Status moved = RenameFile(*staging, folder, /*overwrite=*/false);
  keep = !moved.ok();
  return Advise(moved, "the finished files are in " + staging->string());
}

}  // namespace tenwire::tool
