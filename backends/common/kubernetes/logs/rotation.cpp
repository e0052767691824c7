#include "backends/common/kubernetes/logs/rotation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace train::k8s {
namespace {

// A start time is rounded down, and a program takes a moment to write its first line.
constexpr Seconds kUsualStartUp{3};
// Importing a framework can take some tens of seconds, but seldom more.
constexpr Seconds kLongestUsualSilence{60};

// Whether the program writes fast enough to have filled a file in that time.
bool could_fill_file(const LogProgress& progress, Seconds time) {
  // A banner or a list of settings comes at once too.
  constexpr std::uint64_t kLeastBytesToJudge = 8 * kKiB;
  // Below the time between two rotations, only a flood of output is a sign of one.
  const auto least_bytes = time < kRotationInterval ? kLeastRotatedBytes / 32 : kLeastBytesToJudge;
  if (progress.lines < 2 || progress.bytes < least_bytes) return false;

  const std::chrono::duration<double> span = progress.newest_time - progress.first_time;
  return static_cast<double>(progress.bytes) * static_cast<double>(time.count()) >= kLeastRotatedBytes * span.count();
}

// A log whose first line is much later than its container's start was rotated, or else its program began in silence.
// This warns if the first is likely, and makes a note if it is merely possible.
void judge_by_silence(const std::string& replica, Seconds silence, const LogCursor& cursor, const LogStart& start,
                      Reporter& reporter) {
  const auto unwatched = std::chrono::floor<Seconds>(silence - start.watched);
  const bool is_possible = unwatched >= kRotationInterval;
  const bool is_likely = (is_possible && start.had_failures) ||
                         (unwatched >= kUsualStartUp && could_fill_file(cursor.progress(), unwatched));
  // A tail is also read to explain a failure, where a faint doubt would only distract.
  const bool is_worth_a_note = cursor.tail() ? unwatched >= kLongestUsualSilence : is_possible;
  if (!is_likely && !is_worth_a_note) return;

  const auto message = fmt::format(
      "the start of the log of {} may be missing: its node has no line from the first {}, so it was silent or the log "
      "was rotated",
      replica, format_duration(silence));
  if (is_likely) {
    reporter.warn(message);
  } else {
    reporter.note(message);
  }
}

}  // namespace

void report_rotation(Reporter& reporter, const std::string& replica, Time last_read, std::optional<Time> next_read) {
  auto when = "after " + format_time(last_read);
  if (next_read) {
    const bool is_same_second = format_time(*next_read) == format_time(last_read);
    when = is_same_second ? "at " + format_time(last_read)
                          : fmt::format("between {} and {}", format_time(last_read), format_time(*next_read));
  }
  reporter.warn(
      fmt::format("part of the log of {} may be missing {}: its node rotated the log, and serves only the newest file",
                  replica, when));
}

void check_log_start(const ContainerLog& log, const LogCursor& cursor, const LogStart& start, const Clock& clock,
                     Reporter& reporter) {
  if (!log.start_time) return;
  const auto tail = cursor.tail();
  if (tail && std::cmp_greater_equal(cursor.progress().lines, *tail)) return;

  const auto served_from = start.first_time.value_or(log.end_time.value_or(clock.now()));
  if (served_from <= cursor.since()) return;

  const auto silence = std::chrono::floor<Seconds>(served_from - *log.start_time);
  if (!log.has_start_line) {
    judge_by_silence(log.replica, silence, cursor, start, reporter);
    return;
  }

  const bool has_just_started = !start.first_time && log.running && silence < kUsualStartUp;
  if (cursor.has_seen_start_line() || has_just_started) return;
  reporter.warn(fmt::format(
      "the start of the log of {} may be missing: its node rotated the log, and serves only the newest file",
      log.replica));
}

}  // namespace train::k8s
