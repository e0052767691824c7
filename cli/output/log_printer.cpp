#include "cli/output/log_printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/redaction.hpp"
#include "core/base/unicode.hpp"
#include "core/metrics/log_reports.hpp"

namespace train::cli {

std::string with_colours_only(std::string_view text) {
  constexpr std::string_view kSequenceStart = "\x1b[";
  constexpr std::string_view kProgressBarControls = "\t\r\b";
  constexpr std::string_view kResetColour = "\x1b[0m";

  std::string shown;
  bool has_colour = false;
  for (auto start = text.find(kSequenceStart); start != std::string_view::npos; start = text.find(kSequenceStart)) {
    // A sequence is its numeric parameters and one final character, which is "m" for a colour.
    const auto last = std::min(text.find_first_not_of("0123456789;", start + kSequenceStart.size()), text.size() - 1);
    const auto sequence = text.substr(start, last + 1 - start);
    const bool is_colour = sequence.ends_with('m');

    shown += printable(text.substr(0, start), kProgressBarControls);
    shown += is_colour ? std::string(sequence) : printable(sequence);
    has_colour = has_colour || is_colour;
    text.remove_prefix(last + 1);
  }
  shown += printable(text, kProgressBarControls);
  if (has_colour) shown += kResetColour;
  return shown;
}

LogPrinter::LogPrinter(Terminal& terminal, const Clock& clock, Style style)
    : terminal_(terminal),
      style_(std::move(style)),
      on_terminal_(terminal.is_terminal(style_.stream)),
      unfinished_(terminal, style_.stream, clock) {}

std::string LogPrinter::prefix_of(std::string_view replica) const {
  auto prefix = "[" + printable(replica) + "] ";
  if (!on_terminal_) return prefix;

  // Each replica keeps one of the colours from green (32) to cyan (36). Red is left for errors.
  const auto colour = 32 + std::accumulate(prefix.begin(), prefix.end(), 0U) % 5;
  return terminal_.coloured(style_.stream, std::to_string(colour), prefix);
}

std::string LogPrinter::start_of(const LogLine& line) const {
  if (style_.columns) return style_.columns(line);

  std::string start;
  if (style_.timestamps && line.time) start += format_precise_time(*line.time) + " ";
  if (style_.prefix) start += prefix_of(line.replica);
  return start;
}

void LogPrinter::write(const LogLine& line) {
  const auto record = in_record_.contains(line.replica) ? 0 : find_metrics_record(line.text);
  if (record) {
    const std::string replica(line.replica);
    if (*record > 0) interrupted_lines_[replica] += line.text.substr(0, *record);
    in_record_.erase(replica);
    if (line.continues) in_record_.insert(replica);
    unfinished_.forget(replica);
    return;
  }

  const auto start = interrupted_lines_.find(line.replica);
  if (start == interrupted_lines_.end()) {
    write_shown(line);
    return;
  }
  const auto text = interrupted_lines_.extract(start).mapped().append(line.text);
  auto whole = line;
  whole.text = text;
  write_shown(whole);
}

void LogPrinter::write_shown(const LogLine& line) {
  constexpr auto kBufferSize = 32 * kKiB;
  announce_attempt(line);
  const auto text = redact(line.text);
  if (!held_parts_.contains(line.replica) && unfinished_.is_bar(line.replica, text)) {
    pending_ += unfinished_.draw_bar(line.replica, start_of(line), text, line.continues);
  } else {
    write_ordinary(line, text);
  }
  if (std::ssize(pending_) > kBufferSize) write_pending();
}

void LogPrinter::preview(const LogLine& line) {
  announce_attempt(line);
  const bool is_shown =
      !held_parts_.contains(line.replica) && !in_record_.contains(line.replica) && !find_metrics_record(line.text);
  if (is_shown) unfinished_.preview(line.replica, start_of(line), redact(line.text));
}

void LogPrinter::announce_attempt(const LogLine& line) {
  if (line.attempt <= 1) return;
  auto latest = attempts_.find(line.replica);
  if (latest == attempts_.end()) latest = attempts_.emplace(line.replica, 1).first;
  if (line.attempt <= latest->second) return;

  latest->second = line.attempt;
  write_pending();
  terminal_.note(fmt::format("attempt {} of {}:", line.attempt, line.replica));
}

void LogPrinter::write_ordinary(const LogLine& line, const std::string& redacted) {
  if (!line.continues && unfinished_.is_partly_written(line.replica)) {
    write_pending();
    if (unfinished_.complete(line.replica, redacted)) return;
  }
  unfinished_.forget(line.replica);

  auto text = on_terminal_ ? with_colours_only(redacted) : redacted;
  // What follows a carriage return would otherwise be drawn over the replica's name.
  if (on_terminal_ && !text.ends_with('\r')) text = replace_all(text, "\r", "\r" + start_of(line));
  if (line.continues && try_to_hold_part(line, text)) return;

  const auto held = held_parts_.find(line.replica);
  if (held == held_parts_.end()) {
    pending_ += start_of(line);
  } else {
    const auto parts = std::move(held->second);
    held_parts_.erase(held);
    print_held_parts(parts);
  }
  pending_ += text;
  pending_ += '\n';
}

bool LogPrinter::try_to_hold_part(const LogLine& line, const std::string& text) {
  const std::string replica(line.replica);
  auto& parts = held_parts_[replica];
  try {
    if (!parts.file.is_open()) parts.file = File::temporary();
    const auto bytes = parts.size == 0 ? start_of(line) + text : text;
    parts.file.write(bytes);
    parts.size += bytes.size();
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::io) throw;
    if (parts.size == 0) held_parts_.erase(replica);
    if (!has_cut_a_line_) terminal_.warn(std::string(error.what()) + "; very long lines are printed in parts");
    has_cut_a_line_ = true;
    return false;
  }
}

void LogPrinter::print_held_parts(const HeldParts& parts) {
  constexpr std::uint64_t kChunkSize = kMiB;
  for (std::uint64_t offset = 0; offset < parts.size; offset += kChunkSize) {
    pending_ += parts.file.read_at(offset, std::min(kChunkSize, parts.size - offset));
    write_pending();
  }
}

// These three empty the buffer first, so that lines are not printed twice if the write fails half-way.
void LogPrinter::write_pending() { terminal_.write(style_.stream, std::exchange(pending_, {})); }

void LogPrinter::flush() { unfinished_.print(std::exchange(pending_, {})); }

void LogPrinter::finish() {
  for (const auto& [replica, text] : std::exchange(interrupted_lines_, {}))
    write_shown({.replica = replica, .text = text});
  unfinished_.print_last(std::exchange(pending_, {}));
}

}  // namespace train::cli
