#include "core/base/lines.hpp"

#include <utility>

#include "core/base/redaction.hpp"

namespace train {
namespace {

LineSplitter::PartSink parts_as_lines(const LineSplitter::Sink& sink) {
  return [&sink](std::string_view text, bool /*continues*/) { sink(text); };
}

}  // namespace

void LineSplitter::feed(std::string_view bytes, const PartSink& sink) {
  while (true) {
    const auto end = bytes.find('\n');
    if (end == std::string_view::npos) break;

    const auto line = bytes.substr(0, end);
    if (pending_.empty() && !has_open_line_) {
      sink(line, /*continues=*/false);
    } else {
      pending_ += line;
      finish(sink);
    }
    bytes.remove_prefix(end + 1);
  }

  pending_ += bytes;
  if (pending_.size() > max_length_) pass_on_part(sink);
}

void LineSplitter::feed(std::string_view bytes, const Sink& sink) { feed(bytes, parts_as_lines(sink)); }

void LineSplitter::finish(const PartSink& sink) {
  if (pending_.empty() && !has_open_line_) return;
  // Taken out first, so that a sink that throws does not get the line twice.
  const auto line = std::exchange(pending_, {});
  has_open_line_ = false;
  sink(line, /*continues=*/false);
}

void LineSplitter::finish(const Sink& sink) { finish(parts_as_lines(sink)); }

void LineSplitter::discard() {
  pending_.clear();
  has_open_line_ = false;
}

void LineSplitter::pass_on_part(const PartSink& sink) {
  const auto length = safe_cut(pending_);
  if (length == 0) return;

  const auto part = pending_.substr(0, length);
  pending_.erase(0, length);
  has_open_line_ = true;
  sink(part, /*continues=*/true);
}

}  // namespace train
