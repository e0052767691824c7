#include "core/backend/line_joiner.hpp"

#include <algorithm>
#include <utility>

#include "core/base/redaction.hpp"
#include "core/launcher/log_format.hpp"

namespace train {

bool ends_in_soft_break(std::string_view text) { return text.ends_with(kSoftBreak); }

void preview_safely(LogLine line, LogSink& sink) {
  line.text = line.text.substr(0, cut_at_pause(line.text));
  if (!line.text.empty()) sink.preview(line);
}

void LineJoiner::write(const LogLine& piece, LogSink& sink) {
  auto open = open_lines_.find(piece.replica);
  if (open == open_lines_.end()) {
    const bool is_whole = !piece.continues && !ends_in_soft_break(piece.text);
    if (is_whole) {
      sink.write(piece);
      return;
    }
    open = open_lines_.try_emplace(std::string(piece.replica)).first;
  }

  auto& line = open->second;
  line.text += piece.text;
  line.time = piece.time;
  line.attempt = piece.attempt;
  line.has_grown = true;

  // The soft break may span two parts of a very long piece.
  const bool is_soft_break = !piece.continues && ends_in_soft_break(line.text);
  if (is_soft_break) line.text.resize(line.text.size() - kSoftBreak.size());
  if (piece.continues || is_soft_break) {
    // A reader ends a part where no secret is. A piece may end anywhere.
    if (piece.continues || line.text.size() > LineSplitter::kDefaultMaxLength)
      pass_on_part(piece.replica, line, piece.continues, sink);
    return;
  }

  // Taken out first, so that a sink that throws does not get the line twice.
  const auto text = std::move(line.text);
  open_lines_.erase(open);
  sink.write({.replica = piece.replica, .time = piece.time, .text = text, .attempt = piece.attempt});
}

void LineJoiner::pass_on_part(std::string_view replica, OpenLine& line, bool is_cut_safely, LogSink& sink) {
  // A soft break at the end stays, to be removed when its piece ends.
  const auto last_bytes = line.text.size() - std::min(line.text.size(), kSoftBreak.size());
  const auto text = std::string_view(line.text).substr(0, line.text.find(kSoftBreak.front(), last_bytes));
  const auto length = is_cut_safely ? text.size() : safe_cut(text);
  if (length == 0) return;

  const auto part = line.text.substr(0, length);
  line.text.erase(0, length);
  sink.write({.replica = replica, .time = line.time, .text = part, .continues = true, .attempt = line.attempt});
}

void LineJoiner::preview_unfinished(LogSink& sink) {
  for (auto& [replica, line] : open_lines_) {
    if (!line.has_grown) continue;
    line.has_grown = false;
    preview_safely({.replica = replica, .time = line.time, .text = line.text, .attempt = line.attempt}, sink);
  }
}

void LineJoiner::preview_with(std::string_view replica, std::string_view more, LogSink& sink) const {
  const auto open = open_lines_.find(replica);
  auto text = open == open_lines_.end() ? std::string() : open->second.text;
  text += more;
  preview_safely({.replica = replica, .text = text}, sink);
}

void LineJoiner::finish(LogSink& sink) {
  const auto lines = std::exchange(open_lines_, {});
  for (const auto& [replica, line] : lines) {
    sink.write({.replica = replica, .time = line.time, .text = line.text, .attempt = line.attempt});
  }
}

}  // namespace train
