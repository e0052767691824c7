#include "cli/commands/common/waiting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output/log_printer.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"

namespace train::cli {
namespace {

// From gcloud's master-replica-0 and workerpool1-0.
std::string replica_of_task(std::string task) {
  task = replace_all(replace_all(task, "-replica-", "-"), "master", "chief");
  for (std::size_t pool = 0; pool < role_names().size(); ++pool)
    task = replace_all(task, fmt::format("workerpool{}", pool), role_names()[pool]);
  return task;
}

Time parse_since(const std::string& text) {
  if (const auto time = parse_time(text)) return *time;
  return real_clock().now() -
         std::min(parse_duration(text), std::chrono::floor<Seconds>(real_clock().now().time_since_epoch()));
}

bool cuts_short(ErrorKind kind) {
  return kind == ErrorKind::timed_out || kind == ErrorKind::interrupted || kind == ErrorKind::terminated ||
         kind == ErrorKind::closed_pipe || kind == ErrorKind::hung_up;
}

}  // namespace

LogQuery read_log_query(const Call& call) {
  LogQuery query{.tail = call.parsed(kTail, parse_count), .since = call.parsed(kSince, parse_since)};
  for (const auto* flag : {&kReplica, &kTaskName}) {
    for (const auto& name : call.items(*flag)) query.replicas.push_back(replica_of_task(name));
  }
  return query;
}

void check_replicas(const LogQuery& query, const std::vector<ReplicaStatus>& replicas) {
  Strings names;
  for (const auto& replica : replicas) names.push_back(replica.replica.name());
  for (const auto& wanted : query.replicas) {
    const LogQuery one{.replicas = {wanted}};
    if (names.empty() || std::ranges::any_of(names, [&](const std::string& name) { return one.selects(name); }))
      continue;
    throw usage_error(fmt::format("the job has no replica {}", wanted),
                      names.size() > 8 ? fmt::format("its replicas go from {} to {}", names.front(), names.back())
                                       : "it has " + join(names, ", "));
  }
}

Waiter::Waiter(const Call& call, Session& session, const Format& format)
    : call_(call), session_(session), format_(format), cancel_on_exit_(call.is_on(kCancelOnExit)) {
  const auto start_timeout = call.parsed(kStartTimeout, parse_duration);
  options_ = {.timeout = call.parsed(kTimeout, parse_duration),
              .stuck_timeout = start_timeout.value_or(Seconds(120)),
              .queue_timeout = start_timeout,
              .can_cancel = session.supports(Feature::cancel),
              .query = read_log_query(call)};
  if ((cancel_on_exit_ || start_timeout) && !options_.can_cancel) {
    throw usage_error(fmt::format("backend {} cannot cancel a job, as --{} would", call.backend,
                                  cancel_on_exit_ ? kCancelOnExit.name : kStartTimeout.name),
                      capability(session.backend().info().capabilities, Feature::cancel).remark);
  }
}

void Waiter::wait(const JobStatus& job, bool stream_logs) {
  const bool foreground = call_.dialect == Dialect::local_train;
  LogPrinter printer(call_.terminal, {foreground ? Stream::out : Stream::err,
                                      call_.is_on(kPrefix, job.replicas.size() != 1), call_.is_on(kTimestamps)});
  auto options = options_;
  if (stream_logs) options.sink = &printer;
  auto& service = session_.service();
  JobStatus ended;
  try {
    ended = follow(service, job, options, session_.context());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timed_out) throw leave(error, job.name, job.identity);
    const auto left = leave(error, job.name, job.identity);
    session_.print(service.status(job.name).value_or(job), format_);
    throw Error(left);
  }
  if (ended.state == State::succeeded) call_.terminal.note(fmt::format("job {} succeeded", ended.name));
  session_.print(ended, format_);
  // With several replicas streaming, the lines that matter have scrolled by among the others'.
  require_success(service, ended, !stream_logs || ended.replicas.size() > 1, call_.terminal);
}

Error Waiter::leave(const Error& cause, const std::string& job_name, const Identity& identity) {
  if (!cuts_short(cause.kind())) return cause;
  forget_interruption();
  if (!cancel_on_exit_) {
    return {
        cause.kind(), cause.what(),
        fmt::format("the job goes on: follow it with `{}`, or end it with `{}`", session_.command_for("wait", job_name),
                    session_.command_for(options_.can_cancel ? "cancel" : "delete", job_name))};
  }
  const auto job = session_.service().status(job_name);
  if (!job || job->identity.digest != identity.digest || has_ended(job->state)) return cause;
  session_.service().cancel(*job, "");
  if (call_.dialect == Dialect::local_train) await_end(session_.service(), *job, real_clock());
  return {cause.kind(), cause.what(), fmt::format("job {} is cancelled", job_name)};
}

}  // namespace train::cli
