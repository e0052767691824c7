#pragma once

#include <cstdint>
#include <mutex>

#include "core/base/error.hpp"
#include "core/base/reporter.hpp"

namespace train::cli {

enum class Stream : std::uint8_t { out = 1, err = 2 };

// Results go to stdout and all else to stderr. Messages have their secrets hidden and their control characters spelt
// out.
class Terminal : public Reporter {
 public:
  enum class Level : std::uint8_t { debug, info, warning, error };

  void set_level(Level level) { level_ = level; }
  void debug(std::string_view message) override;
  void note(std::string_view message) override;
  void warn(std::string_view message) override;
  void report(const Error& error);

  // Writes `bytes` as they are.
  void write(Stream stream, std::string_view bytes);
  void print(std::string_view result) { write(Stream::out, result); }
  // Shows a line on a terminal until the next message; "" takes it away.
  void show_progress(std::string_view line);

  static bool is_terminal(Stream stream);
  // `text` in the colour of an SGR code, if `stream` shows colours.
  static std::string coloured(Stream stream, std::string_view code, std::string_view text);

 private:
  void say(Level level, std::string_view lead, std::string_view message);

  std::recursive_mutex mutex_;
  Level level_ = Level::info;
  bool progress_shown_ = false;
};

}  // namespace train::cli
