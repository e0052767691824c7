#include "core/base/lines.hpp"

#include <utility>

namespace train {

void LineSplitter::feed(std::string_view bytes, const Sink& sink) {
  while (true) {
    const auto end = bytes.find('\n');
    if (end == std::string_view::npos) break;

    const auto line = bytes.substr(0, end);
    if (pending_.empty()) {
      sink(line);
    } else {
      pending_ += line;
      finish(sink);
    }
    bytes.remove_prefix(end + 1);
  }

  pending_ += bytes;
  if (pending_.size() > max_length_) finish(sink);
}

void LineSplitter::finish(const Sink& sink) {
  if (pending_.empty()) return;
  // Taken out first, so that a sink that throws does not get the line twice.
  const auto line = std::exchange(pending_, {});
  sink(line);
}

}  // namespace train
