#include "core/base/lines.hpp"

#include <utility>

namespace train {

void LineSplitter::feed(std::string_view bytes, const Sink& sink) {
  for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    if (pending_.empty()) {
      sink(bytes.substr(0, end));
    } else {
      pending_ += bytes.substr(0, end);
      finish(sink);
    }
    bytes.remove_prefix(end + 1);
  }
  pending_ += bytes;
  if (pending_.size() > longest_) finish(sink);
}

void LineSplitter::finish(const Sink& sink) {
  if (!pending_.empty()) sink(std::exchange(pending_, {}));
}

}  // namespace train
