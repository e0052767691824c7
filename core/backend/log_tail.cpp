#include "core/backend/log_tail.hpp"

#include <utility>

namespace train {

void TailBuffer::write(const LogLine& line) {
  previews_.forget(line);
  auto& tail = tails_[std::string(line.replica)];
  const bool starts_line = tail.empty() || tail.back().last_part.has_value();
  if (starts_line) {
    tail.push_back({.position = lines_seen_, .time = line.time, .attempt = line.attempt});
    ++lines_seen_;
  }

  if (line.continues) {
    tail.back().parts.push_back(store(line.text));
    return;
  }
  tail.back().last_part = line.text;
  if (std::ssize(tail) > lines_per_replica_) tail.pop_front();
}

void TailBuffer::replay(LogSink& sink) const {
  std::map<std::size_t, std::pair<std::string_view, const KeptLine*>> by_position;
  for (const auto& [replica, tail] : tails_) {
    for (const auto& line : tail) by_position[line.position] = {replica, &line};
  }

  for (const auto& [position, entry] : by_position) {
    const auto& [replica, line] = entry;
    for (const auto& part : line->parts) {
      const auto text = parts_.read_at(part.offset, part.size);
      sink.write({.replica = replica, .time = line->time, .text = text, .continues = true, .attempt = line->attempt});
    }
    const auto& last_part = line->last_part;
    if (last_part) sink.write({.replica = replica, .time = line->time, .text = *last_part, .attempt = line->attempt});
  }
  previews_.replay(sink);
}

bool TailBuffer::is_full(const std::string& replica) const {
  const auto tail = tails_.find(replica);
  return lines_per_replica_ == 0 || (tail != tails_.end() && std::ssize(tail->second) >= lines_per_replica_);
}

TailBuffer::StoredPart TailBuffer::store(std::string_view text) {
  if (!parts_.is_open()) parts_ = File::temporary();
  const StoredPart part{.offset = parts_.size(), .size = text.size()};
  parts_.write(text);
  return part;
}

}  // namespace train
