#include "shell/interrupt.h"

#include <chrono>
#include <cstdio>
#include <system_error>

#include "shell/system.h"

namespace tenwire::tool {
namespace {

struct State {
  std::timed_mutex hold;
  std::mutex mutex;  // Guards the folder.
  std::filesystem::path folder;
};

// Never destroyed, since a signal may come while the process exits.
State& GetState() {
  static auto* state = new State;
  return *state;
}

std::filesystem::path Folder() {
  const std::scoped_lock lock(GetState().mutex);
  return GetState().folder;
}

// Keeps the hold, so that the main thread can neither start nor commit an output any more.
void CleanUp() {
  while (!GetState().hold.try_lock_for(std::chrono::milliseconds(200)) && !Folder().empty()) {
  }
  if (IsTerminal(Stream::kError)) std::fputs("\n", stderr);
  SilenceErrors();  // The main thread is about to lose its files.
  const std::filesystem::path folder = Folder();
  if (folder.empty()) return;
  // Under another name, no new file can be made in it.
  std::filesystem::path doomed = folder;
  std::error_code error;
  std::filesystem::rename(folder, doomed += "-removed", error);
  std::filesystem::remove_all(error ? folder : doomed, error);
}

}  // namespace

void CleanUpOnInterrupt() { OnInterrupt(CleanUp); }

std::unique_lock<std::timed_mutex> HoldInterrupts() { return std::unique_lock(GetState().hold); }

void RemoveOnInterrupt(const std::filesystem::path& folder) {
  const std::scoped_lock lock(GetState().mutex);
  GetState().folder = folder;
}

}  // namespace tenwire::tool
