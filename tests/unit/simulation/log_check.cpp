#include "unit/simulation/log_check.hpp"

#include <algorithm>

namespace train::simulation {
namespace {

// A rotation before the first read leaves no trace but a late first line. From this delay on, the manual promises a
// note.
constexpr Seconds kSuspiciousSilence{10};

bool reports_gap(const std::string& errors, const std::string& replica) {
  return std::ranges::any_of(split(errors, "\n"), [&](const std::string& line) {
    const bool speaks_of_gap = contains(line, " missing") || contains(line, " may be incomplete");
    return speaks_of_gap && contains(line, replica);
  });
}

bool begins_late(const ReplicaStory& replica) {
  const auto first_output = replica.lines.empty() ? replica.end : replica.lines.front().time;
  // Kubernetes rounds the start time down to a second.
  return first_output - replica.start >= kSuspiciousSilence - Seconds(1);
}

bool is_rotated_away_early(const ReplicaStory& replica, const WrittenLine& line) {
  return std::ranges::any_of(replica.rotations, [&](Milliseconds rotation) {
    return line.time <= rotation && rotation - replica.start < kSuspiciousSilence;
  });
}

}  // namespace

Strings check_log(const ReplicaStory& replica, const PrintedLog& log) {
  // After a failure, some lines are shown a second time.
  const auto printed = cut(log.output, "last lines of ").first;

  Strings problems;
  bool has_gap = false;
  std::optional<std::size_t> last_position;
  for (const auto& line : replica.lines) {
    const auto position = printed.find(line.text + "\n");
    if (position == std::string::npos) {
      const bool is_untraceable = !last_position && is_rotated_away_early(replica, line);
      if (!is_untraceable) has_gap = true;
      continue;
    }
    if (position != printed.rfind(line.text)) problems.push_back(line.text + " is printed twice");
    if (position < last_position) problems.push_back(line.text + " is out of order");
    last_position = position;
  }

  const bool can_lose_lines = !replica.rotations.empty() || replica.is_deleted || log.was_cut_short;
  const bool has_report = reports_gap(log.errors, replica.name);
  if (has_gap && !has_report) problems.push_back(replica.name + " has a gap that is not reported");
  if (has_gap && !can_lose_lines) problems.push_back(replica.name + " lost lines that could be read");
  if (has_report && !can_lose_lines && !begins_late(replica)) {
    problems.push_back(replica.name + " is reported to have a gap");
  }
  return problems;
}

}  // namespace train::simulation
