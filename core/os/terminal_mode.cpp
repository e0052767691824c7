#include "core/os/terminal_mode.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace train {
namespace {

// Handling SIGWINCH at all makes it interrupt poll().
extern "C" void wake_after_resize(int) {}

}  // namespace

WindowSize window_size(int terminal) {
  constexpr WindowSize kUsualSize{.columns = 80, .rows = 24};
  winsize size{};
  if (ioctl(terminal, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return kUsualSize;
  return {.columns = size.ws_col, .rows = size.ws_row};
}

bool is_in_background_of(int descriptor) {
  const pid_t foreground = tcgetpgrp(descriptor);
  return foreground > 0 && foreground != getpgrp();
}

SavedTerminalMode::SavedTerminalMode(int terminal) : terminal_(terminal), is_saved_(tcgetattr(terminal, &mode_) == 0) {}

SavedTerminalMode::~SavedTerminalMode() {
  if (!is_saved_) return;
  // A shell that was killed has not handed the terminal back, and SIGTTOU would then stop this process.
  const auto earlier_handler = std::signal(SIGTTOU, SIG_IGN);
  tcsetattr(terminal_, TCSANOW, &mode_);
  std::signal(SIGTTOU, earlier_handler);
}

RawTerminal::RawTerminal(int terminal) : saved_mode_(terminal) {
  termios mode{};
  if (tcgetattr(terminal, &mode) == 0) {
    cfmakeraw(&mode);
    tcsetattr(terminal, TCSANOW, &mode);
  }

  struct sigaction action{};
  action.sa_handler = wake_after_resize;
  action.sa_flags = SA_RESTART;
  sigaction(SIGWINCH, &action, &earlier_resize_action_);
}

RawTerminal::~RawTerminal() { sigaction(SIGWINCH, &earlier_resize_action_, nullptr); }

}  // namespace train
