#include "backends/common/grant_warnings.hpp"

#include <fmt/format.h>

#include "core/http/url.hpp"

namespace train {
namespace {

// Neither wait has a limit, so these are generous guesses.
constexpr Seconds kAssumedWaitForNodes = std::chrono::hours(1);
constexpr Seconds kAssumedWaitInQueue = std::chrono::days(2);

// Why `lifetime` may not be enough. Empty if it is.
std::string reason_to_need_longer(Seconds lifetime, const GrantNeed& need) {
  const auto wait = need.waits_in_queue ? kAssumedWaitInQueue : kAssumedWaitForNodes;
  const char* waiting = need.waits_in_queue ? "the wait in the queue" : "the wait for nodes";
  if (!need.lasts_while_running) return lifetime < wait ? fmt::format("{} may take longer", waiting) : "";

  if (need.max_run_time) {
    if (lifetime >= *need.max_run_time + wait) return {};
    return fmt::format("the job may need it for --max-run-time {} and {}", format_duration(*need.max_run_time),
                       waiting);
  }
  // A job with no limit outlasts any grant, so only one that is shorter than usual is worth a warning.
  const bool is_cut_short = lifetime < kGrantLifetime - kAssumedWaitForNodes;
  return is_cut_short ? "the job has no --max-run-time" : "";
}

}  // namespace

GrantNeed need_for_job_dir(const JobSpec& spec) {
  return {.max_run_time = spec.max_run_time, .waits_in_queue = !spec.queue.empty()};
}

GrantNeed need_for_copy(const JobSpec& spec) {
  auto need = need_for_job_dir(spec);
  // A queue may preempt a job.
  need.lasts_while_running = spec.max_restarts > 0 || spec.spot || need.waits_in_queue;
  return need;
}

bool warn_of_expiry(const std::string& location, const GrantExpiry& expiry, const GrantNeed& need, Time now,
                    Reporter& reporter) {
  if (expiry.never_comes) return false;

  const auto lifetime = std::chrono::floor<std::chrono::minutes>(expiry.time - now);
  const auto reason = reason_to_need_longer(lifetime, need);
  if (reason.empty() && !expiry.may_be_sooner) return false;

  Strings clauses{fmt::format("access to {} may expire before the job ends", location)};
  if (!expiry.may_be_sooner) {
    clauses.front() += fmt::format(": it lasts until {}, and {}", format_time(expiry.time), reason);
  }
  if (!expiry.remedy.empty()) clauses.push_back(expiry.remedy);
  clauses.emplace_back("submitting the same job again while it runs renews the access");
  reporter.warn(join(clauses, "; "));
  return true;
}

void warn_of_loopback(const std::string& location, const std::string& url, Reporter& reporter) {
  const auto address = parse_url(url);
  if (!address.is_loopback()) return;
  reporter.warn(
      fmt::format("{} is at {}, which in a replica means the replica itself; set the store's endpoint to an "
                  "address that both this machine and the replicas can reach",
                  location, address.origin()));
}

}  // namespace train
