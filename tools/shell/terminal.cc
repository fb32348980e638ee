#include "shell/terminal.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <format>
#include <iostream>
#include <optional>
#include <thread>
#include <utility>

namespace tenwire::tool {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kRedrawTime = std::chrono::milliseconds(200);

struct Bar {
  std::string activity;
  uint64_t total = 0;
  uint64_t done = 0;
  Clock::time_point start = Clock::now();
  Clock::time_point drawn = start;
  bool visible = false;
};

// Only the thread that started the program draws; any other finds no bar.
thread_local std::optional<Bar> bar;
const std::thread::id main_thread = std::this_thread::get_id();

bool HasEscapes(Stream stream) {
  const char* type = std::getenv("TERM");
  return IsTerminal(stream) && (type == nullptr || std::string_view(type) != "dumb");
}

bool HasColour(Stream stream) {
  const char* refusal = std::getenv("NO_COLOR");
  return HasEscapes(stream) && (refusal == nullptr || *refusal == 0);
}

std::string Describe(const Bar& state) {
  constexpr size_t kCells = 20;
  const auto done = static_cast<double>(state.done);
  const double rate = done / std::chrono::duration<double>(state.drawn - state.start).count();
  const std::string figures =
      Join(HumanBytes(state.done), ", ", HumanBytes(static_cast<uint64_t>(rate)), "/s");
  if (state.done > state.total || state.done == 0) return Join(state.activity, " ", figures);
  const double share = done / static_cast<double>(state.total);
  const auto left = static_cast<int64_t>(static_cast<double>(state.total - state.done) / rate);
  return std::format("{} [{:<{}}] {:2.0f}% {}, {}:{:02} left", state.activity,
                     std::string(static_cast<size_t>(share * kCells), '='), kCells, 100 * share,
                     figures, left / 60, left % 60);
}

}  // namespace

std::string Paint(Stream stream, Colour colour, std::string_view text) {
  static const std::array<bool, 2> coloured = {HasColour(Stream::kOutput),
                                               HasColour(Stream::kError)};
  if (!coloured[stream == Stream::kError ? 1 : 0]) return std::string(text);
  return Join("\x1b[", static_cast<int>(colour), "m", text, "\x1b[0m");
}

void Tell(std::string_view message) {
  Progress::Hide();
  std::cerr << "tenwire: " + Printable(message) + "\n";
}

void Tell(const absl::Status& error) {
  Progress::Hide();
  std::cerr << Paint(Stream::kError, Colour::kRed, "tenwire:") + " " +
                   Printable(ToStd(error.message())) + "\n";
}

Progress::Progress(std::string_view activity, uint64_t total) {
  if (std::this_thread::get_id() == main_thread && HasEscapes(Stream::kError))
    bar = Bar{std::string(activity), total};
}

Progress::~Progress() {
  Hide();
  bar.reset();
}

void Progress::Advance(uint64_t bytes) {
  if (!bar) return;
  bar->done += bytes;
  const Clock::time_point now = Clock::now();
  if (now - bar->drawn < kRedrawTime) return;
  bar->drawn = now;
  bar->visible = true;
  std::cerr << Join("\r", Describe(*bar).substr(0, TerminalWidth() - 1), "\x1b[K");
}

void Progress::Hide() {
  if (bar && std::exchange(bar->visible, false)) std::cerr << "\r\x1b[K";
}

}  // namespace tenwire::tool
