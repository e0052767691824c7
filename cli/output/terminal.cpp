#include "cli/output/terminal.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "core/base/redaction.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/os/environment.hpp"
#include "core/os/signals.hpp"

namespace train::cli {
bool Terminal::is_terminal(Stream stream) { return isatty(static_cast<int>(stream)) == 1; }

std::string Terminal::coloured(Stream stream, std::string_view code, std::string_view text) {
  const bool shows_colour =
      is_terminal(stream) && environment_or("NO_COLOR").empty() && environment_or("TERM") != "dumb";
  return shows_colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

void Terminal::write(Stream stream, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(progress_shown_, false)) write(Stream::err, "\r\x1b[K");
  const int descriptor = static_cast<int>(stream);
  while (!bytes.empty()) {
    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      throw Error(ErrorKind::closed_pipe, "the output was closed");
    } else if (errno == EINTR || errno == EAGAIN) {
      throw_if_interrupted();
      pollfd ready{descriptor, POLLOUT, 0};
      poll(&ready, 1, 100);
    } else {
      throw errno_error("cannot write the output");
    }
  }
}

void Terminal::show_progress(std::string_view line) {
  if (level_ > Level::info || !is_terminal(Stream::err) || environment_or("TERM") == "dumb") return;
  const std::scoped_lock lock(mutex_);
  write(Stream::err, printable(line));
  progress_shown_ = !line.empty();
}

void Terminal::say(Level level, std::string_view lead, std::string_view message) {
  if (level < level_) return;
  // Later lines are indented, so that a service's text cannot pass for a message of ours.
  auto text = replace_all(printable(redact(message), "\n\t"), "\n", "\n  ");
  try {
    write(Stream::err, fmt::format("{}{}\n", lead, text));
  } catch (const Error& error) {
    // With nobody to read the messages, the work and its exit code still count.
    if (error.kind() != ErrorKind::closed_pipe && error.kind() != ErrorKind::io) throw;
  }
}

void Terminal::debug(std::string_view message) { say(Level::debug, "debug: ", message); }
void Terminal::note(std::string_view message) { say(Level::info, "", message); }
void Terminal::warn(std::string_view message) {
  say(Level::warning, coloured(Stream::err, "1;33", "warning: "), message);
}

void Terminal::report(const Error& error) {
  say(Level::error, coloured(Stream::err, "1;31", "error: "), error.what());
  if (!error.hint().empty()) say(Level::error, coloured(Stream::err, "1;36", "hint: "), error.hint());
}

}  // namespace train::cli
