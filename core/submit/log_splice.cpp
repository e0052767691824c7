#include "core/submit/log_splice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/backend/line_joiner.hpp"
#include "core/base/redaction.hpp"

namespace train {
namespace {

// How far a line's time in a kept log may be behind and ahead of its time in the service's.
constexpr Seconds kKeptTimeLag{3};
constexpr Seconds kKeptTimeLead{1};

// A kept log has its secrets masked, which this process may not know.
bool is_same_line(std::string_view kept, std::string_view text) {
  const auto mask = kept.find(kMask);
  return mask == std::string_view::npos ? kept == text : text.starts_with(kept.substr(0, mask));
}

}  // namespace

void LogSplicer::add_kept(const std::string& replica, int number, KeptLines lines) {
  const bool is_empty = lines.count == 0;
  replicas_[replica].attempts.push_back({.number = number, .kept = std::move(lines), .is_passed = is_empty});
}

// Null for a time before the first kept attempt.
LogSplicer::Attempt* LogSplicer::attempt_at(std::string_view name, Replica& replica, Time time) {
  auto& attempts = replica.attempts;
  if (time < attempts.front().kept.start_time - kKeptTimeLead) return nullptr;

  while (replica.current + 1 < attempts.size()) {
    auto& attempt = attempts[replica.current];
    const auto next_start = attempts[replica.current + 1].kept.start_time;
    // An attempt can end in the second in which the next one starts.
    const bool is_amid_attempt = attempt.count > 0 && !attempt.is_passed;
    if (time < next_start + (is_amid_attempt ? kKeptTimeLead : Seconds(0))) break;
    close(name, attempt, /*has_ended=*/true);
    ++replica.current;
  }
  return &attempts[replica.current];
}

void LogSplicer::write(const LogLine& line) {
  const auto found = replicas_.find(line.replica);
  if (found == replicas_.end() || !line.time) {
    target_.write(line);
    return;
  }

  auto& replica = found->second;
  auto* attempt = attempt_at(line.replica, replica, *line.time);
  auto numbered = line;
  numbered.attempt = attempt ? attempt->number : 0;
  // A merge by time must not put it before the kept lines.
  if (attempt) numbered.time = std::max(*line.time, attempt->kept.last_time);

  if (!replica.is_in_long_line) replica.destination = attempt ? destination_of(line, *attempt, *line.time) : &target_;
  replica.is_in_long_line = line.continues;
  // The service may have a later attempt than any that is kept yet, and need not know that it is a later one.
  if (attempt && attempt == &replica.attempts.back()) {
    const bool is_after_end = attempt->kept.has_end && *line.time > attempt->kept.last_time + kKeptTimeLag;
    numbered.attempt = std::max(attempt->number + (is_after_end ? 1 : 0), line.attempt);
  }
  if (replica.destination) replica.destination->write(numbered);
}

// Null for a line that the kept log has.
LogSink* LogSplicer::destination_of(const LogLine& line, Attempt& attempt, Time time) {
  const auto& kept = attempt.kept;
  if (!attempt.is_passed && time > kept.last_time + kKeptTimeLag + kKeptTimeLead) pass_unmatched(line.replica, attempt);
  if (attempt.is_passed) {
    attempt.service_has_end = true;
    attempt.kept.unfinished.clear();
    return &target_;
  }

  const auto text = line.text.substr(0, kKeptBytesToCompare);
  const bool is_first = time <= kept.first_time + kKeptTimeLag && is_same_line(kept.first, text);
  if (attempt.count > 0 || is_first) {
    ++attempt.count;
    attempt.hash += std::hash<std::string_view>()(text);
  }
  if (attempt.last.size() == kept.last.size()) attempt.last.erase(attempt.last.begin());
  attempt.last.emplace_back(text);
  attempt.saw_kept_time = true;

  const bool is_near_end = time >= kept.last_time - 2 * kKeptTimeLead;
  const bool is_at_end = attempt.count > 0 ? attempt.count >= kept.count : is_near_end;
  // Stdout and stderr may be in another order in the two logs.
  const bool has_same_lines = attempt.count == kept.count && attempt.hash == kept.hash;
  attempt.is_passed = has_same_lines || (is_at_end && std::ranges::equal(kept.last, attempt.last, is_same_line));
  if (attempt.is_passed) {
    attempt.service_has_end = true;
    attempt.held.reset();
    return nullptr;
  }

  if (!is_near_end || kept.has_end) return nullptr;
  if (!attempt.held) attempt.held = std::make_unique<LogMerger>();
  return attempt.held.get();
}

// The kept log's last lines have not come, and it is too late for them.
void LogSplicer::pass_unmatched(std::string_view replica, Attempt& attempt) {
  attempt.is_passed = true;
  const auto& kept = attempt.kept;
  if (attempt.held) {
    attempt.service_has_end = true;
    std::exchange(attempt.held, nullptr)->drain(target_);
  }
  if (kept.has_end || kept.was_given_up || attempt.saw_kept_time) return;

  target_.flush();
  reporter_.warn(
      fmt::format("part of the log of {} (attempt {}) may be missing after {}: the kept log ends there, and the "
                  "service's starts later",
                  replica, attempt.number, format_time(kept.last_time)));
}

void LogSplicer::preview(const LogLine& line) {
  auto numbered = line;
  const auto found = replicas_.find(line.replica);
  if (found != replicas_.end() && line.time) {
    auto* attempt = attempt_at(line.replica, found->second, *line.time);
    if (attempt) {
      attempt->kept.unfinished.clear();
      numbered.attempt = std::max(attempt->number, line.attempt);
    }
  }
  target_.preview(numbered);
}

void LogSplicer::close(std::string_view replica, Attempt& attempt, bool has_ended) {
  if (attempt.held) pass_unmatched(replica, attempt);
  const auto& kept = attempt.kept;
  if (!kept.unfinished.empty()) {
    const LogLine line{.replica = replica, .time = kept.last_time, .text = kept.unfinished, .attempt = attempt.number};
    if (has_ended) {
      target_.write(line);
    } else {
      preview_safely(line, target_);
    }
  }
  if (!has_ended || kept.has_end || kept.was_given_up || attempt.service_has_end) return;

  reporter_.warn(
      fmt::format("the end of the log of {} (attempt {}) may be missing after {}: it was killed before it could keep "
                  "the rest, or is still running",
                  replica, attempt.number, format_time(kept.last_time)));
}

void LogSplicer::finish(bool job_ended) {
  for (auto& [name, replica] : replicas_) {
    for (; replica.current < replica.attempts.size(); ++replica.current) {
      const bool is_last = replica.current + 1 == replica.attempts.size();
      close(name, replica.attempts[replica.current], job_ended || !is_last);
    }
  }
  replicas_.clear();
}

}  // namespace train
