// The manifest makes UTF-8 the code page, so that arguments and narrow paths are UTF-8 here too.

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "shell/system.h"

namespace tenwire::tool {
namespace {

void (*interrupt_handler)() = nullptr;
UINT old_code_page = 0;

HANDLE HandleOf(Stream stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<HANDLE>(_get_osfhandle(static_cast<int>(stream)));
}

void RestoreConsole() { SetConsoleOutputCP(old_code_page); }

// Windows runs this on a new thread, and then ends the process.
BOOL WINAPI HandleControl(DWORD /*event*/) {
  interrupt_handler();
  RestoreConsole();
  return FALSE;
}

}  // namespace

void SetUpStreams() {
  for (const Stream stream : {Stream::kOutput, Stream::kError}) {
    _setmode(static_cast<int>(stream), _O_BINARY);
    if (DWORD mode = 0; GetConsoleMode(HandleOf(stream), &mode)) {
      SetConsoleMode(HandleOf(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
  }
  old_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit(RestoreConsole);
}

std::filesystem::path PathOf(Stream stream) {
  if (GetFileType(HandleOf(stream)) != FILE_TYPE_DISK) return {};
  constexpr DWORD kLongest = 32768;
  std::wstring path(kLongest, 0);
  path.resize(GetFinalPathNameByHandleW(HandleOf(stream), path.data(), kLongest, 0));
  return path;
}

void SilenceErrors() { std::freopen("NUL", "w", stderr); }

bool IsTerminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(HandleOf(stream), &mode);
}

size_t TerminalWidth() {
  CONSOLE_SCREEN_BUFFER_INFO screen = {};
  if (!GetConsoleScreenBufferInfo(HandleOf(Stream::kError), &screen)) return 80;
  return static_cast<size_t>(screen.srWindow.Right) - static_cast<size_t>(screen.srWindow.Left) + 1;
}

bool OutputIsClosed() {
  HANDLE output = HandleOf(Stream::kOutput);
  DWORD count = 0;
  return GetFileType(output) == FILE_TYPE_PIPE && !WriteFile(output, "", 0, &count, nullptr);
}

void DieOfClosedPipe() {
  RestoreConsole();
  std::_Exit(1);
}

void OnInterrupt(void (*clean_up)()) {
  interrupt_handler = clean_up;
  SetConsoleCtrlHandler(HandleControl, TRUE);
}

}  // namespace tenwire::tool
