#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <numeric>
#include <utility>

#include "core/base/environment.hpp"
#include "core/base/signals.hpp"
#include "core/base/unicode.hpp"
#include "core/net/redaction.hpp"

namespace train::cli {
namespace {

// A program's colours and progress bars may show; nothing else of it may steer the terminal.
std::string with_colours_only(std::string_view text) {
  std::string shown;
  for (auto start = text.find("\x1b["); start != std::string_view::npos; start = text.find("\x1b[")) {
    const auto end = std::min(text.find_first_not_of("0123456789;", start + 2), text.size() - 1) + 1;
    const auto sequence = text.substr(start, end - start);
    shown += printable(text.substr(0, start), "\t\r\b");
    shown += sequence.ends_with('m') ? std::string(sequence) : printable(sequence);
    text.remove_prefix(end);
  }
  return shown + printable(text, "\t\r\b") + (contains(shown, "\x1b") ? "\x1b[0m" : "");
}

}  // namespace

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

LogPrinter::LogPrinter(Terminal& terminal, Style style)
    : terminal_(terminal), style_(style), on_terminal_(Terminal::is_terminal(style.stream)) {}

void LogPrinter::write(const LogLine& line) {
  if (style_.timestamps && line.time) pending_ += format_precise_time(*line.time) + " ";
  if (style_.prefix) {
    const auto prefix = "[" + printable(line.replica) + "] ";
    const auto colour = 32 + std::accumulate(prefix.begin(), prefix.end(), 0U) % 5;
    pending_ += on_terminal_ ? Terminal::coloured(style_.stream, std::to_string(colour), prefix) : prefix;
  }
  pending_ += on_terminal_ ? with_colours_only(redact(line.text)) : redact(line.text);
  pending_ += '\n';
  if (std::ssize(pending_) > 32 * kKiB) flush();
}

void LogPrinter::flush() { terminal_.write(style_.stream, std::exchange(pending_, {})); }

}  // namespace train::cli
