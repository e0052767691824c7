#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/locations.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/commands/common/waiting.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "cli/job/job_flags.hpp"
#include "core/os/paths.hpp"
#include "core/os/signals.hpp"
#include "core/spec/names.hpp"
#include "core/submit/job_logs.hpp"

namespace train::cli {
namespace {

const Flag kFollow =
    toggle_flag(kLogsGroup, "follow", "Keep printing new lines until the job has ended").abbreviated('f');
const Flag kAttempt = text_flag(kLogsGroup, "attempt", "N", "Only this run of each replica, counting from 1");

bool shows_one_replica(std::size_t replica_count, const LogQuery& query) {
  // "worker-1" is a replica, and "worker" a whole role.
  const bool names_one = query.replicas.size() == 1 && contains(query.replicas[0], "-");
  return replica_count == 1 || names_one;
}

const Flag& job_dir_flag() { return job_flag("job-dir"); }

int parse_attempt(const std::string& text) {
  return static_cast<int>(parse_integer(text, 1, std::numeric_limits<int>::max()));
}

void check_attempt(const JobStatus& job, const Session& session, LogQuery& query) {
  if (!query.attempt) return;
  if (supports(session.info().capabilities, Feature::kept_logs)) {
    // Only a warning, since a cluster does not count every restart.
    if (*query.attempt <= job.restarts + 1 || !has_ended(job.state)) return;
    session.context().reporter.warn(fmt::format("job {} has only {} on record", job.name,
                                                count_of(static_cast<std::size_t>(job.restarts) + 1, "attempt")));
    return;
  }
  if (*query.attempt > 1 || job.restarts > 0) {
    throw usage_error(fmt::format("backend {} does not tell a job's attempts apart in its log", session.info().name),
                      "leave out --attempt to see them all");
  }
  query.attempt.reset();
}

void print_logs(Invocation& invocation, Session& session, const JobStatus& job, LogQuery query,
                std::optional<Seconds> timeout) {
  check_replicas(query, job.replicas);
  check_attempt(job, session, query);
  auto printer = make_log_printer(invocation, Stream::out, !shows_one_replica(job.replicas.size(), query));

  const bool follows =
      invocation.flags.is_on(kFollow, invocation.dialect.logs_follow_by_default) && !has_ended(job.state);
  query.gap_advice = gap_advice(invocation, job, follows);
  if (follows) {
    const FollowOptions options{.timeout = timeout, .sink = &printer, .query = query, .needs_logs = true};
    follow_job_logs(session.service(), job, options, session.context());
  } else {
    read_job_logs(session.service(), job, query, printer, session.context());
  }
  printer.finish();

  if (!follows && is_waiting(job.state)) {
    invocation.terminal.note(
        fmt::format("job {} is still {}; --follow waits for its logs", job.name, name_of(job.state)));
  }
}

// The logs of all jobs of one name, in the job dir that the flags or the target give.
struct KeptInJobDir {
  std::string job_dir;
  Uri folder;
  Store* store = nullptr;
  // The newest first.
  std::vector<KeptJob> jobs;
};

KeptInJobDir look_in_job_dir(Invocation& invocation, const std::string& name) {
  const auto location = mapped_location(invocation, invocation.flags.get(job_dir_flag()), std::nullopt);
  KeptInJobDir kept{.job_dir = location, .folder = kept_logs_folder(parse_uri(location), name)};
  kept.store = &invocation.context().stores.open(kept.folder);
  kept.jobs = list_kept_jobs(*kept.store, kept.folder);
  return kept;
}

void print_kept_logs(Invocation& invocation, const KeptInJobDir& kept, const LogQuery& query) {
  const auto& job = kept.jobs.front();
  Strings replicas;
  for (const auto& [replica, attempts] : job.attempts) replicas.push_back(replica);
  check_replica_names(query, replicas);
  if (kept.jobs.size() > 1) {
    invocation.terminal.note(fmt::format("showing the newest job of this name, from {}; {} also has the logs of {}",
                                         format_time(job.start_time), kept.folder.text(),
                                         count_of(kept.jobs.size() - 1, "older one")));
  }

  auto printer = make_log_printer(invocation, Stream::out, !shows_one_replica(replicas.size(), query));
  read_kept_job(*kept.store, job, query, printer, invocation.terminal);
  printer.finish();
}

// The job dir needs no service, so one that is gone or slow is as good as one that has no such job.
std::optional<JobStatus> try_to_find_job(Invocation& invocation, Session& session, const std::string& name) {
  constexpr Seconds kTimeToAnswer{3};
  try {
    const TimeLimit limit(session.context().clock, time_for(kTimeToAnswer));
    return open_job(session, name);
  } catch (const Error& error) {
    if (is_signal(error)) throw;
    invocation.terminal.debug(error.what());
    return std::nullopt;
  }
}

bool writes_to(const JobStatus& job, const std::string& job_dir) {
  const auto spelling = [](const std::string& location) {
    return is_remote(location) ? parse_uri(location).text() : absolute_path(parse_uri(location).path);
  };
  return !job.job_dir.empty() && spelling(job.job_dir) == spelling(job_dir);
}

// `session` is null if no backend is chosen. While it lives, the stores reach its volumes.
void print_from_given_job_dir(Invocation& invocation, Session* session, const LogQuery& query,
                              std::optional<Seconds> timeout) {
  const auto& name = invocation.operands[0];
  const auto kept = look_in_job_dir(invocation, name);

  auto job = session ? try_to_find_job(invocation, *session, name) : std::nullopt;
  const bool is_newest_there = job && !kept.jobs.empty() && kept.jobs.front().instance == job->instance;
  if (is_newest_there) job->job_dir = kept.job_dir;
  if (job && (kept.jobs.empty() || is_newest_there || writes_to(*job, kept.job_dir))) {
    print_logs(invocation, *session, *job, query, timeout);
    return;
  }
  if (job) {
    invocation.terminal.note(fmt::format("showing an earlier job {}; the present one has another job dir", name));
  }
  if (kept.jobs.empty()) {
    throw Error(
        ErrorKind::rejected, fmt::format("there are no logs of job {} in {}", name, kept.folder.text()),
        "logs are kept there, from a few seconds after its start, for a job with this --job-dir and --keep-logs");
  }
  print_kept_logs(invocation, kept, query);
}

// False if the target has no job dir, or that has no logs of the job.
bool print_from_target_job_dir(Invocation& invocation, const LogQuery& query) {
  if (!invocation.flags.has(job_dir_flag())) return false;
  const auto& name = invocation.operands[0];
  KeptInJobDir kept;
  try {
    kept = look_in_job_dir(invocation, name);
  } catch (const Error& error) {
    if (is_signal(error) || error.kind() == ErrorKind::timed_out) throw;
    invocation.terminal.warn(fmt::format("cannot look for kept logs in the target's job dir: {}", error.what()));
  }
  if (kept.jobs.empty()) return false;

  invocation.terminal.note(fmt::format("job {} is gone; reading its logs from {}", name, kept.folder.text()));
  print_kept_logs(invocation, kept, query);
  return true;
}

// Throws the usual error, with one more thing to try.
JobStatus require_job_for_logs(const Invocation& invocation, Session& session, const std::string& name) {
  try {
    return require_job(invocation, session, name);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rejected || !supports(session.info().capabilities, Feature::kept_logs)) throw;
    throw Error(error.kind(), error.what(),
                error.hint() + "\nif the job is gone and has kept its logs, add --job-dir URI to read them");
  }
}

void run_logs(Invocation& invocation) {
  auto query = read_log_query(invocation);
  query.attempt = invocation.flags.parsed(kAttempt, parse_attempt);
  const auto timeout = start_timeout(invocation);
  // A target's --format is meant for other commands.
  if (invocation.command_line.has(kFormat)) throw usage_error("logs are printed as they are, with no --format");

  const auto& name = invocation.operands[0];
  check_job_name(name);
  const bool names_job_dir = invocation.command_line.has(job_dir_flag());
  if (names_job_dir) choose_backend_for_volume(invocation, invocation.flags.get(job_dir_flag()));
  if (names_job_dir && invocation.backend.empty()) {
    print_from_given_job_dir(invocation, nullptr, query, timeout);
    return;
  }

  auto session = open_session(invocation);
  if (names_job_dir) {
    print_from_given_job_dir(invocation, &session, query, timeout);
    return;
  }
  auto job = open_job(session, name);
  if (!job && print_from_target_job_dir(invocation, query)) return;
  print_logs(invocation, session, job ? *job : require_job_for_logs(invocation, session, name), query, timeout);
}

constexpr std::string_view kLogsExamples = R"(
# One replica's last 20 lines, and all that follow
train logs od_01 --replica worker-1 --tail 20 --follow
# The logs that a deleted job has kept
train logs od_01 --job-dir gs://bucket/runs/od_01)";

}  // namespace

Command logs_command() {
  return {.name = "logs",
          .summary = "Print the logs of a job's replicas",
          .examples = kLogsExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = concatenate({connection_flags(),
                                {&kFollow, &kReplica, &kTaskName, &kTail, &kSince, &kAttempt, &kTimestamps, &kPrefix,
                                 &kTimeout, &job_dir_flag(), &job_flag("image")}}),
          .prints_records = false,
          .run = run_logs};
}

}  // namespace train::cli
