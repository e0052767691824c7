#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/reporter.hpp"
#include "core/base/text.hpp"

namespace train::cli {

enum class Stream : std::uint8_t { out, err };

// Results go to stdout and everything else to stderr. Messages have their secrets hidden and their control characters
// spelt out.
class Terminal : public Reporter {
 public:
  enum class Level : std::uint8_t { debug, info, warning, error };

  // Tests pass the descriptors of files.
  explicit Terminal(int out_descriptor = 1, int err_descriptor = 2) : out_(out_descriptor), err_(err_descriptor) {}

  // Messages of a lower level are dropped.
  void set_level(Level level) { level_ = level; }

  void debug(std::string_view message) override;
  void note(std::string_view message) override;
  void warn(std::string_view message) override;
  // Shows the error that the command ends with, as far as it can. It does not throw.
  void report(const Error& error);
  // Keeps messages back until `report`, for work that must not wait for their reader.
  void hold_messages();

  // Writes `bytes` as they are. A signal or the TimeLimit ends a write that is blocked.
  void write(Stream stream, std::string_view bytes);
  void print(std::string_view result) { write(Stream::out, result); }
  // Holds a result back until `report` has shown the error that the command ends with.
  void print_after_error(std::string_view result) { result_after_error_ = result; }
  // Shows a line on a terminal until the next message; "" removes it.
  void show_progress(std::string_view line);
  // From the next write on, keeps these lines below all other output. `stream` must understand escapes.
  void set_live_lines(Stream stream, Strings lines);
  // Writes the start of a line. Any other write to the same file ends that line first.
  void begin_line(Stream stream, std::string_view bytes);
  // Adds to that line. False if it has been ended.
  bool continue_line(std::string_view bytes);

  // Whether stdout was closed before the command started, as by `>&-`.
  [[nodiscard]] bool has_no_stdout() const;
  [[nodiscard]] bool is_terminal(Stream stream) const;
  // 80 for what is no terminal.
  [[nodiscard]] std::size_t columns(Stream stream) const;
  [[nodiscard]] bool understands_escapes(Stream stream) const;
  // `text` in the colour of an SGR code such as "1;31", if `stream` shows colours.
  [[nodiscard]] std::string coloured(Stream stream, std::string_view code, std::string_view text) const;

 private:
  [[nodiscard]] int descriptor_of(Stream stream) const { return stream == Stream::out ? out_ : err_; }
  [[nodiscard]] bool shows(Level level) const;
  [[nodiscard]] bool goes_to_same_file(Stream one, Stream other) const;
  void write_around_live_lines(Stream stream, std::string_view bytes);
  void write_bytes(Stream stream, std::string_view bytes);
  void say(Level level, std::string_view prefix, std::string_view message);
  void write_message(std::string_view text);
  void show_error(const Error& error);
  void recover_from_cut_write();

  int out_;
  int err_;
  std::recursive_mutex mutex_;
  Level level_ = Level::info;
  bool progress_shown_ = false;
  Stream live_stream_ = Stream::out;
  Strings live_lines_;
  // What drew those that are on the screen now.
  std::string drawn_live_lines_;
  // Where `begin_line` has left a line open.
  std::optional<Stream> open_line_;
  std::string result_after_error_;
  std::optional<std::string> held_messages_;
  // Whether the last write was given up, and whether that was in the middle of a line.
  bool write_was_cut_ = false;
  bool line_was_cut_ = false;
};

}  // namespace train::cli
