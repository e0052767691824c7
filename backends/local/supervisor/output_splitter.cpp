#include "backends/local/supervisor/output_splitter.hpp"

#include "core/base/lines.hpp"
#include "core/base/redaction.hpp"
#include "core/launcher/log_format.hpp"

namespace train::local {

std::vector<LinePart> OutputSplitter::feed(std::string_view bytes) {
  std::vector<LinePart> parts;
  for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    pending_ += bytes.substr(0, end);
    parts.push_back(end_line());
    bytes.remove_prefix(end + 1);
  }
  if (bytes.empty()) return parts;

  pending_ += bytes;
  if (!due_) due_ = Deadline(*clock_, kMaxDelay);
  if (pending_.size() > LineSplitter::kDefaultMaxLength) {
    parts.push_back({.text = take_start(safe_cut(pending_)), .continues = true});
  }
  return parts;
}

std::vector<LinePart> OutputSplitter::take_overdue() {
  if (!due_ || !due_->passed()) return {};
  due_.reset();

  const auto length = cut_at_pause(pending_);
  if (length == 0) return {};
  return {{.text = take_start(length) + std::string(kSoftBreak)}};
}

std::vector<LinePart> OutputSplitter::finish() {
  if (pending_.empty() && !has_open_line_) return {};
  return {end_line()};
}

std::string OutputSplitter::take_start(std::size_t length) {
  auto start = redact(std::string_view(pending_).substr(0, length));
  pending_.erase(0, length);
  has_open_line_ = true;
  return start;
}

LinePart OutputSplitter::end_line() {
  LinePart line{.text = redact(pending_)};
  pending_.clear();
  has_open_line_ = false;
  due_.reset();
  return line;
}

}  // namespace train::local
