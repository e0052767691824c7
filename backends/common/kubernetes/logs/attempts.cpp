#include "backends/common/kubernetes/logs/attempts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/start_line.hpp"
#include "core/backend/selected_replicas.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

std::int64_t job_set_restarts_before(const Value& pod) {
  return std::max<std::int64_t>(to_integer(label(pod, kRestartAttempt)).value_or(0), 0);
}

// A replica may have had an earlier pod that is gone without a trace, unless there was no time for one.
bool is_first_pod(const Value& pod, const JobStatus& job) {
  constexpr Seconds kTimeToMakePods{2};
  const auto created = parse_time(creation_timestamp(pod));
  return created && job.create_time && *created - *job.create_time <= kTimeToMakePods;
}

bool serves_start_line(Api& api, const ContainerLog& log) {
  const StringMap query{{"container", log.container}, {"limitBytes", "64"}};
  const auto response = api.send({.url = with_query(log_path(api, log), query)});
  return response.ok() && response.body.starts_with(kStartLine);
}

}  // namespace

int attempt_of(const ContainerLog& log, const Value& pod, const Pods& pods) {
  auto earlier_runs = job_set_restarts_before(pod) + log.restarts;
  for (const auto* other : pods) {
    const bool was_replaced_by_pod = rank_of(*other) == rank_of(pod) &&
                                     job_set_restarts_before(*other) == job_set_restarts_before(pod) &&
                                     creation_timestamp(*other) < creation_timestamp(pod);
    if (was_replaced_by_pod) earlier_runs += 1 + main_status(*other)["restartCount"].integer();
  }
  return static_cast<int>(earlier_runs) + 1;
}

void require_attempt(const JobStatus& job, const Pods& pods, const LogQuery& query) {
  if (!query.attempt) return;
  std::set<int> available;
  for (const auto* pod : pods) {
    for (const auto& log : {find_previous_log(job, *pod, query), find_container_log(job, *pod, query)}) {
      if (log) available.insert(attempt_of(*log, *pod, pods));
    }
  }
  const bool is_still_to_come = !has_ended(job.state) && (available.empty() || *query.attempt > *available.rbegin());
  if (available.contains(*query.attempt) || is_still_to_come) return;

  Strings numbers;
  for (const int attempt : available) numbers.push_back(std::to_string(attempt));
  const auto others = numbers.empty() ? "" : "; it has attempt " + join(numbers, ", ");
  throw Error(ErrorKind::rejected, fmt::format("the cluster has no log of attempt {}{}", *query.attempt, others),
              query.gap_advice);
}

bool has_every_line(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query) {
  // Some kinds of job leave restarts to the launcher, and only a kept log tells those attempts apart.
  if (job.restarts > 0 || query.attempt) return false;

  std::size_t whole_logs = 0;
  for (const auto* pod : pods) {
    const auto log = find_container_log(job, *pod, query);
    if (!log) continue;
    const bool is_only_run = attempt_of(*log, *pod, pods) == 1 && is_first_pod(*pod, job);
    if (!is_only_run || log->is_being_deleted || !log->has_start_line || !serves_start_line(api, *log)) return false;
    ++whole_logs;
  }
  return whole_logs == selected_replicas(job, query).size();
}

}  // namespace train::k8s
