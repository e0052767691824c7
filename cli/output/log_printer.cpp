#include "cli/output/log_printer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/redaction.hpp"
#include "core/base/unicode.hpp"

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
