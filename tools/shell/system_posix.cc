#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "shell/system.h"
#include "shell/text.h"

namespace tenwire::tool {
namespace {

[[noreturn]] void DieOf(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  std::signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  std::_Exit(128 + number);
}

}  // namespace

// A closed stream keeps its number, and stays an error to use.
void SetUpStreams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

std::filesystem::path PathOf(Stream stream) { return Join("/dev/fd/", static_cast<int>(stream)); }

void SilenceErrors() { std::freopen("/dev/null", "w", stderr); }

bool IsTerminal(Stream stream) { return isatty(static_cast<int>(stream)) == 1; }

size_t TerminalWidth() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

bool OutputIsClosed() {
  pollfd output = {STDOUT_FILENO, 0, 0};
  return poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

void DieOfClosedPipe() { DieOf(SIGPIPE); }

void OnInterrupt(void (*clean_up)()) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (struct sigaction old = {};
        sigaction(number, nullptr, &old) == 0 && old.sa_handler != SIG_IGN) {
      sigaddset(&signals, number);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  try {
    std::thread([signals, clean_up] {
      int number = 0;
      if (sigwait(&signals, &number) != 0) return;
      clean_up();
      DieOf(number);
    }).detach();
  } catch (const std::system_error&) {
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  }
}

}  // namespace tenwire::tool
