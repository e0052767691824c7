#include "unit/simulation/kubelet.hpp"

#include <algorithm>
#include <limits>

namespace train::simulation {
namespace {

std::size_t lines_written_by(const ReplicaStory& replica, Milliseconds time) {
  return std::ranges::upper_bound(replica.lines, time, {}, &WrittenLine::time) - replica.lines.begin();
}

class LogBody {
 public:
  LogBody(const ReplicaStory& replica, Time story_begin, const StringMap& query, const Clock& clock, Dice& dice)
      : replica_(replica),
        story_begin_(story_begin),
        clock_(clock),
        since_(parse_time(lookup(query, "sinceTime")).value_or(Time())),
        has_timestamps_(lookup(query, "timestamps") == "true"),
        bytes_left_(to_integer(lookup(query, "limitBytes")).value_or(std::numeric_limits<int>::max())) {
    const auto next_rotation = std::ranges::upper_bound(replica.rotations, age());
    if (next_rotation != replica.rotations.begin()) next_line_ = lines_written_by(replica, *(next_rotation - 1));

    const auto written = lines_written_by(replica, age());
    const auto tail = to_integer(lookup(query, "tailLines"));
    if (tail && std::cmp_greater(written - next_line_, *tail)) next_line_ = written - *tail;

    end_ = lookup(query, "follow") == "true" ? replica.end : age();
    if (next_rotation != replica.rotations.end() && dice.chance(50)) end_ = std::min(end_, *next_rotation);
  }

  bool operator()(std::string& bytes) {
    const auto available = lines_written_by(replica_, std::min(age(), end_));
    for (; next_line_ < available; ++next_line_) {
      const auto time = story_begin_ + replica_.lines[next_line_].time;
      if (time < since_) continue;

      const auto prefix = has_timestamps_ ? format_precise_time(time) + " " : "";
      const auto text = (prefix + replica_.lines[next_line_].text + "\n").substr(0, bytes_left_);
      bytes += text;
      bytes_left_ -= text.size();
    }
    return age() >= end_ || bytes_left_ == 0;
  }

 private:
  [[nodiscard]] Milliseconds age() const { return std::chrono::floor<Milliseconds>(clock_.now() - story_begin_); }

  const ReplicaStory& replica_;
  Time story_begin_;
  const Clock& clock_;
  Time since_;
  bool has_timestamps_;
  std::size_t bytes_left_;
  std::size_t next_line_ = 0;
  Milliseconds end_;
};

}  // namespace

Reply serve_log(const ReplicaStory& replica, Time story_begin, const StringMap& query, const Clock& clock, Dice& dice) {
  if (clock.now() < story_begin + replica.start) {
    return refusal_reply(400, R"(container "train" is waiting to start: ContainerCreating)");
  }
  return {.read = LogBody(replica, story_begin, query, clock, dice)};
}

}  // namespace train::simulation
