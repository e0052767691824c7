#include "cli/output/terminal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "cli/output/live_lines.hpp"
#include "core/base/redaction.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/os/environment.hpp"
#include "core/os/signals.hpp"
#include "core/os/standard_descriptors.hpp"
#include "core/os/time_limit.hpp"

namespace train::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr std::string_view kBoldRed = "1;31";
constexpr std::string_view kBoldYellow = "1;33";
constexpr std::string_view kBoldCyan = "1;36";

// Also true if a write would fail at once.
bool becomes_writable(int descriptor, int milliseconds) {
  pollfd writable{.fd = descriptor, .events = POLLOUT};
  return poll(&writable, 1, milliseconds) > 0;
}

void wait_for_reader(int descriptor) {
  // In slices, because a signal may be delivered to another thread and leave this one waiting.
  constexpr int kSliceMilliseconds = 100;
  if (becomes_writable(descriptor, 0)) return;
  while (true) {
    throw_if_out_of_time("the output to be read");
    throw_if_interrupted();
    if (becomes_writable(descriptor, kSliceMilliseconds)) return;
  }
}

// Removes from `bytes` what it has written, even if it throws.
void write_all(int descriptor, std::string_view& bytes) {
  while (!bytes.empty()) {
    // A signal that has already arrived would not interrupt the write. A time limit that has passed does.
    if (!is_out_of_time()) throw_if_interrupted();
    wait_for_reader(descriptor);

    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      throw Error(ErrorKind::closed_pipe, "the output was closed");
    } else if (errno != EINTR && errno != EAGAIN) {  // the parent may have left the descriptor non-blocking
      throw errno_error("cannot write the output");
    }
    if (!bytes.empty()) throw_if_out_of_time("the output to be read");
  }
}

// Does nothing for what is not a pipe.
void enlarge_pipe([[maybe_unused]] int descriptor) {
#ifdef F_SETPIPE_SZ
  const int size = fcntl(descriptor, F_GETPIPE_SZ);
  if (size > 0) fcntl(descriptor, F_SETPIPE_SZ, size + 1);  // it is rounded up to a power of two
#endif
}

}  // namespace

std::size_t Terminal::columns(Stream stream) const {
  return static_cast<std::size_t>(window_size(descriptor_of(stream)).columns);
}

bool Terminal::has_no_stdout() const { return !is_open_for_writing(out_); }

bool Terminal::is_terminal(Stream stream) const { return isatty(descriptor_of(stream)) == 1; }

bool Terminal::understands_escapes(Stream stream) const {
  return is_terminal(stream) && environment_or("TERM") != "dumb";
}

// The levels are declared from the least to the most severe.
bool Terminal::shows(Level level) const { return level >= level_; }

std::string Terminal::coloured(Stream stream, std::string_view code, std::string_view text) const {
  const bool shows_colour = understands_escapes(stream) && environment_or("NO_COLOR").empty();
  return shows_colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

void Terminal::write(Stream stream, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (progress_shown_) {
    progress_shown_ = false;
    write_bytes(Stream::err, kEraseLine);
  }
  if (!bytes.empty() && open_line_ && goes_to_same_file(stream, *open_line_)) continue_line("\n");

  const bool has_live_lines = !live_lines_.empty() || !drawn_live_lines_.empty();
  if (has_live_lines && goes_to_same_file(stream, live_stream_)) {
    write_around_live_lines(stream, bytes);
  } else {
    write_bytes(stream, bytes);
  }
}

bool Terminal::goes_to_same_file(Stream one, Stream other) const {
  struct stat first{};
  struct stat second{};
  if (one == other) return true;
  if (fstat(descriptor_of(one), &first) != 0 || fstat(descriptor_of(other), &second) != 0) return false;
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void Terminal::set_live_lines(Stream stream, Strings lines) {
  const std::scoped_lock lock(mutex_);
  live_stream_ = stream;
  live_lines_ = std::move(lines);
}

void Terminal::write_around_live_lines(Stream stream, std::string_view bytes) {
  const bool ends_in_mid_line = !bytes.empty() && !bytes.ends_with('\n');
  const auto drawing = ends_in_mid_line ? "" : draw_live_lines(live_lines_, window_size(descriptor_of(stream)));
  if (bytes.empty() && drawing == drawn_live_lines_) return;

  // In one write, so that the lines do not flicker.
  write_bytes(stream, fmt::format("{}{}{}", drawn_live_lines_.empty() ? "" : kEraseBelow, bytes, drawing));
  drawn_live_lines_ = drawing;
}

void Terminal::begin_line(Stream stream, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  write(stream, bytes);
  open_line_ = stream;
}

bool Terminal::continue_line(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (!open_line_) return false;
  write_bytes(*open_line_, bytes);
  if (bytes.ends_with('\n')) open_line_.reset();
  return true;
}

void Terminal::write_bytes(Stream stream, std::string_view bytes) {
  if (bytes.empty()) return;
  // What follows half a line starts on a new one, since both streams may go to one place.
  if (line_was_cut_ && becomes_writable(err_, 0)) {
    line_was_cut_ = false;
    write_bytes(Stream::err, "\n");
  }

  auto unwritten = bytes;
  try {
    write_all(descriptor_of(stream), unwritten);
  } catch (const Error& error) {
    write_was_cut_ = is_signal(error) || error.kind() == ErrorKind::timed_out;
    const auto written = bytes.substr(0, bytes.size() - unwritten.size());
    if (write_was_cut_ && !written.empty()) line_was_cut_ = !written.ends_with('\n');
    throw;
  }
}

// Makes room for the command's last words, which a slow reader then finds after it has exited.
void Terminal::recover_from_cut_write() {
  if (!write_was_cut_) return;
  write_was_cut_ = false;
  enlarge_pipe(out_);
  enlarge_pipe(err_);
}

void Terminal::show_progress(std::string_view line) {
  if (!shows(Level::info) || !understands_escapes(Stream::err)) return;
  const std::scoped_lock lock(mutex_);
  write(Stream::err, printable(line));
  progress_shown_ = !line.empty();
}

void Terminal::say(Level level, std::string_view prefix, std::string_view message) {
  if (!shows(level)) return;
  // Later lines are indented, so that a service's text cannot pass for a message of ours.
  const auto text = replace_all(printable(redact(message), "\n\t"), "\n", "\n  ");
  write_message(fmt::format("{}{}\n", prefix, text));
}

void Terminal::write_message(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (held_messages_) {
    *held_messages_ += text;
    return;
  }

  recover_from_cut_write();
  try {
    write(Stream::err, text);
  } catch (const Error& error) {
    // With nobody to read the messages, the work and its exit code still count.
    if (is_signal(error)) throw;
  }
}

void Terminal::hold_messages() {
  const std::scoped_lock lock(mutex_);
  if (!held_messages_) held_messages_.emplace();
  recover_from_cut_write();
}

void Terminal::debug(std::string_view message) { say(Level::debug, "debug: ", message); }

void Terminal::note(std::string_view message) { say(Level::info, "", message); }

void Terminal::warn(std::string_view message) {
  say(Level::warning, coloured(Stream::err, kBoldYellow, "warning: "), message);
}

void Terminal::report(const Error& error) {
  try {
    show_error(error);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a signal came, and the first error decides the exit code
  }
}

void Terminal::show_error(const Error& error) {
  const auto held = std::exchange(held_messages_, std::nullopt);
  if (held) write_message(*held);

  say(Level::error, coloured(Stream::err, kBoldRed, "error: "), error.what());
  if (!error.hint().empty()) say(Level::error, coloured(Stream::err, kBoldCyan, "hint: "), error.hint());
  if (result_after_error_.empty()) return;

  try {
    print(result_after_error_);
  } catch (const Error& print_error) {
    if (print_error.kind() == ErrorKind::io) warn(print_error.what());
  }
}

}  // namespace train::cli
