#include "cli/output/unfinished_lines.hpp"

#include <utility>

#include "cli/output/log_printer.hpp"
#include "core/base/redaction.hpp"

namespace train::cli {
namespace {

constexpr Seconds kTimeBetweenFrames{10};
// Longer than any frame of a bar. What follows one may be a very long line.
constexpr std::size_t kLongestFrame = 64 * kKiB;
// More than a terminal's row has room for.
constexpr std::size_t kLongestLiveRow = 4 * kKiB;

}  // namespace

UnfinishedLines::UnfinishedLines(Terminal& terminal, Stream stream, const Clock& clock)
    : terminal_(terminal),
      stream_(stream),
      clock_(clock),
      on_terminal_(terminal.is_terminal(stream)),
      redraws_(terminal.understands_escapes(stream)) {}

UnfinishedLines::~UnfinishedLines() { terminal_.set_live_lines(stream_, {}); }

UnfinishedLines::Line& UnfinishedLines::line_of(std::string_view replica) {
  const auto found = lines_.find(replica);
  return found == lines_.end() ? lines_[std::string(replica)] : found->second;
}

void UnfinishedLines::preview(std::string_view replica, std::string start, std::string text) {
  auto& line = line_of(replica);
  line.start = std::move(start);
  line.preview = std::move(text);
  update_rows(line);
}

void UnfinishedLines::update_rows(Line& line) {
  line.is_bar = !line.drawn.is_clear() || contains(line.preview, "\r") || is_redrawn(line.preview);
  if (!line.is_bar) {
    line.rows = line.preview.empty() ? Strings() : Strings{line.preview};
    return;
  }
  auto drawn = line.drawn;
  drawn.write(line.preview);
  line.rows = drawn.rows();
}

bool UnfinishedLines::is_bar(std::string_view replica, std::string_view text) const {
  if (is_redrawn(text)) return true;
  const auto found = lines_.find(replica);
  if (found == lines_.end()) return false;
  // A preview may end with the first half of a CRLF.
  const auto& line = found->second;
  return !line.drawn.is_clear() || (line.is_bar && text.find('\r') + 1 < text.size());
}

std::string UnfinishedLines::draw_bar(std::string_view replica, std::string start, std::string_view text,
                                      bool continues) {
  auto& line = line_of(replica);
  line.start = std::move(start);
  line.preview.clear();
  line.drawn.write(text);

  const bool ends_row = !continues || line.drawn.size_of_current_row() > kLongestFrame;
  const auto final_rows = ends_row ? line.drawn.end_line() : Strings();
  auto output = as_lines(line, final_rows);
  if (!continues && line.drawn.is_clear()) {
    forget(replica);
  } else {
    update_rows(line);
  }
  return output;
}

std::string UnfinishedLines::shown(const Line& line, const std::string& row) const {
  // Redrawing may have joined the parts of a secret.
  const auto text = redact(row);
  return line.start + (on_terminal_ ? with_colours_only(text) : text);
}

std::string UnfinishedLines::as_lines(const Line& line, const Strings& rows) const {
  std::string output;
  for (const auto& row : rows) {
    if (!contains(line.written_rows, row)) output += shown(line, row) + "\n";
  }
  return output;
}

bool UnfinishedLines::is_partly_written(std::string_view replica) const {
  const auto found = lines_.find(replica);
  return found != lines_.end() && !found->second.written_rows.empty();
}

bool UnfinishedLines::complete(std::string_view replica, std::string_view text) {
  const bool is_done =
      extend_open_line(replica, text, "\n") || line_of(replica).written_rows == Strings{std::string(text)};
  forget(replica);
  return is_done;
}

void UnfinishedLines::forget(std::string_view replica) {
  const auto found = lines_.find(replica);
  if (found != lines_.end()) lines_.erase(found);
  if (open_replica_ == replica) open_replica_.clear();
}

bool UnfinishedLines::extend_open_line(std::string_view replica, std::string_view text, std::string_view ending) {
  auto& line = line_of(replica);
  if (open_replica_ != replica || line.written_rows.size() != 1 || !text.starts_with(line.written_rows[0]))
    return false;

  const auto rest = text.substr(line.written_rows[0].size());
  const auto bytes = (on_terminal_ ? with_colours_only(rest) : std::string(rest)) + std::string(ending);
  if (!terminal_.continue_line(bytes)) return false;
  line.written_rows = {std::string(text)};
  return true;
}

void UnfinishedLines::write_to_file(const std::string& replica, Line& line, bool is_last) {
  if (line.rows.empty() || line.rows == line.written_rows) return;
  if (!line.is_bar && extend_open_line(replica, line.rows[0], "")) return;
  if (!line.next_write.passed() && !is_last) return;

  if (line.is_bar) {
    terminal_.write(stream_, as_lines(line, line.rows));
  } else {
    terminal_.begin_line(stream_, shown(line, line.rows[0]));
    open_replica_ = replica;
  }
  line.written_rows = line.rows;
  line.next_write = Deadline(clock_, kTimeBetweenFrames);
}

void UnfinishedLines::print(std::string_view finished_lines) {
  if (!redraws_) {
    terminal_.write(stream_, finished_lines);
    for (auto& [replica, line] : lines_) write_to_file(replica, line, /*is_last=*/false);
    return;
  }

  Strings live;
  for (const auto& [replica, line] : lines_) {
    for (const auto& row : line.rows) {
      live.push_back(line.start + with_colours_only(redact(row).substr(0, kLongestLiveRow)));
    }
  }
  terminal_.set_live_lines(stream_, std::move(live));
  terminal_.write(stream_, finished_lines);
}

void UnfinishedLines::print_last(std::string_view finished_lines) {
  terminal_.set_live_lines(stream_, {});
  terminal_.write(stream_, finished_lines);
  for (auto& [replica, line] : lines_) write_to_file(replica, line, /*is_last=*/true);
  lines_.clear();
  terminal_.continue_line("\n");
}

}  // namespace train::cli
