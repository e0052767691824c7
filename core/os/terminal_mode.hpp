#pragma once

#include <termios.h>

#include <csignal>

namespace train {

struct WindowSize {
  int columns = 0;
  int rows = 0;

  bool operator==(const WindowSize&) const = default;
};

// 80 by 24 for a terminal that does not know its size.
WindowSize window_size(int terminal);
// Whether `descriptor` is a terminal that would stop this process for reading it, as after `command &`.
bool is_in_background_of(int descriptor);

// Gives a terminal its present mode back when this is destroyed.
class SavedTerminalMode {
 public:
  explicit SavedTerminalMode(int terminal);
  SavedTerminalMode(const SavedTerminalMode&) = delete;
  SavedTerminalMode& operator=(const SavedTerminalMode&) = delete;
  ~SavedTerminalMode();

 private:
  int terminal_;
  termios mode_{};
  bool is_saved_;
};

// While it lives, the terminal passes on every key as it is, Ctrl-C too, and a change of its size interrupts poll(2).
class RawTerminal {
 public:
  explicit RawTerminal(int terminal);
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;
  ~RawTerminal();

 private:
  SavedTerminalMode saved_mode_;
  struct sigaction earlier_resize_action_{};
};

}  // namespace train
