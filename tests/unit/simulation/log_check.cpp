#include "unit/simulation/log_check.hpp"

#include <algorithm>

#include "backends/common/kubernetes/render/start_line.hpp"

namespace train::simulation {
namespace {

// With `beyond_start`, a report about the start of the log does not count.
bool reports_gap(const std::string& errors, const std::string& replica, bool beyond_start) {
  return std::ranges::any_of(split(errors, "\n"), [&](const std::string& line) {
    const bool speaks_of_gap = contains(line, " missing") || contains(line, " may be incomplete");
    return speaks_of_gap && contains(line, replica) && !(beyond_start && contains(line, "the start of the log"));
  });
}

}  // namespace

Strings check_log(const ReplicaStory& replica, const PrintedLog& log) {
  // After a failure, some lines are shown a second time.
  const auto printed = cut(log.output, "last lines of ").first;

  Strings problems;
  bool has_gap = false;
  bool has_gap_beyond_start = false;
  std::optional<std::size_t> last_position;
  for (const auto& line : replica.lines) {
    const auto position = printed.find(line.text + "\n");
    if (position == std::string::npos) {
      has_gap = true;
      if (last_position) has_gap_beyond_start = true;
      continue;
    }
    if (position != printed.rfind(line.text)) problems.push_back(line.text + " is printed twice");
    if (position < last_position) problems.push_back(line.text + " is out of order");
    last_position = position;
  }

  const bool can_lose_lines = !replica.rotations.empty() || replica.is_deleted || log.was_cut_short;
  const bool has_report = reports_gap(log.errors, replica.name, has_gap_beyond_start);
  if (has_gap && !has_report) problems.push_back(replica.name + " has a gap that is not reported");
  if (has_gap && !can_lose_lines) problems.push_back(replica.name + " lost lines that could be read");
  if (has_report && !can_lose_lines) problems.push_back(replica.name + " is reported to have a gap");
  if (contains(printed, k8s::kStartLine)) problems.emplace_back("the start line is printed");
  return problems;
}

}  // namespace train::simulation
