#include "core/submit/job_logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/backend/log_merge.hpp"
#include "core/backend/log_tail.hpp"
#include "core/backend/selected_replicas.hpp"
#include "core/os/signals.hpp"
#include "core/storage/bulk_copier.hpp"
#include "core/submit/log_splice.hpp"

namespace train {
namespace {

// The instance in the folder's name, where a replica cannot learn its job's.
constexpr std::string_view kUnknownKeptInstance = "unknown";

// Passes on the lines of the query's attempt and time.
class QueriedSink : public LogSink {
 public:
  QueriedSink(const LogQuery& query, LogSink& target) : query_(query), target_(&target) {}

  void redirect(LogSink& target) { target_ = &target; }

  void write(const LogLine& line) override {
    if (is_wanted(line)) target_->write(line);
  }
  void preview(const LogLine& line) override {
    if (is_wanted(line)) target_->preview(line);
  }
  void flush() override { target_->flush(); }

 private:
  [[nodiscard]] bool is_wanted(const LogLine& line) const {
    if (query_.attempt && line.attempt != *query_.attempt) return false;
    // A kept line's time is rounded down.
    return !query_.since || !line.time || *line.time >= std::chrono::floor<Seconds>(*query_.since);
  }

  const LogQuery& query_;
  LogSink* target_;
};

// Keeps warnings back until the lines have been printed, where they would scroll away.
class DelayedWarnings : public Reporter {
 public:
  explicit DelayedWarnings(Reporter& target) : target_(target) {}

  void debug(std::string_view message) override { target_.debug(message); }
  void note(std::string_view message) override { target_.note(message); }
  void warn(std::string_view message) override {
    if (is_released_) {
      target_.warn(message);
    } else {
      warnings_.emplace_back(message);
    }
  }

  void release() {
    is_released_ = true;
    for (const auto& warning : std::exchange(warnings_, {})) target_.warn(warning);
  }

 private:
  Reporter& target_;
  Strings warnings_;
  bool is_released_ = false;
};

// Merges a job's kept attempts, and what the service adds to them.
class WholeLog {
 public:
  WholeLog(const LogQuery& query, LogSink& sink, Reporter& reporter)
      : query_(query), sink_(sink), warnings_(reporter), queried_(query, merger_), splicer_(queried_, warnings_) {}

  // Throws only if no line could be read.
  void read_kept(Store& store, const KeptJob& job) {
    for (const auto& [replica, attempts] : job.attempts) {
      if (!query_.selects(replica)) continue;
      for (std::size_t index = 0; index < attempts.size(); ++index) {
        const auto number = static_cast<int>(index) + 1;
        const bool is_too_old = index + 1 < attempts.size() && attempts[index + 1].start_time < query_.since;
        const bool is_wanted = query_.attempt.value_or(number) == number && !is_too_old;
        const KeptLines skipped{.start_time = attempts[index].start_time, .was_given_up = true};
        splicer_.add_kept(replica, number, is_wanted ? read_attempt(store, attempts[index], replica, number) : skipped);
      }
      kept_replicas_.push_back(replica);
    }
  }

  // The service is asked for all that it has, since that is how its lines are matched with the kept ones.
  [[nodiscard]] LogQuery service_query() const {
    return {.replicas = query_.replicas, .kept_replicas = kept_replicas_};
  }
  LogSplicer& splicer() { return splicer_; }

  // Later lines go straight to the sink.
  void deliver() {
    if (query_.tail) {
      TailBuffer tail(*query_.tail);
      merger_.drain(tail);
      tail.replay(sink_);
    } else {
      merger_.drain(sink_);
    }
    queried_.redirect(sink_);
    sink_.flush();
    warnings_.release();
  }

 private:
  KeptLines read_attempt(Store& store, const KeptAttempt& attempt, const std::string& replica, int number) {
    try {
      auto lines = read_kept_attempt(store, attempt, {.replica = replica, .attempt = number}, queried_, warnings_);
      has_read_any_ = true;
      return lines;
    } catch (const Error& error) {
      if (!error.is_from_service() || !has_read_any_) throw;
      warnings_.warn(fmt::format("the log of {} (attempt {}) may be missing: {}", replica, number, error.what()));
      return {.start_time = attempt.start_time, .was_given_up = true};
    }
  }

  const LogQuery& query_;
  LogSink& sink_;
  DelayedWarnings warnings_;
  LogMerger merger_;
  QueriedSink queried_;
  LogSplicer splicer_;
  Strings kept_replicas_;
  bool has_read_any_ = false;
};

int count_kept_attempts(const KeptJob& job, const LogQuery& query) {
  std::size_t most = 0;
  for (const auto& [replica, attempts] : job.attempts) {
    if (query.selects(replica)) most = std::max(most, attempts.size());
  }
  return static_cast<int>(most);
}

const KeptJob* find_instance(const std::vector<KeptJob>& kept, const JobStatus& job) {
  for (const std::string_view instance : {std::string_view(job.instance), kUnknownKeptInstance}) {
    const auto found = std::ranges::find(kept, instance, &KeptJob::instance);
    if (found != kept.end()) return &*found;
  }
  return nullptr;
}

// Null if the job dir has nothing to add, or cannot be read.
std::unique_ptr<WholeLog> read_kept_part(const JobStatus& job, const LogQuery& query, LogSink& sink, Context& context) {
  try {
    const auto folder = kept_logs_folder(parse_uri(job.job_dir), job.name);
    auto& store = context.stores.open(folder);
    const auto kept_jobs = list_kept_jobs(store, folder);
    const auto* kept = find_instance(kept_jobs, job);
    if (!kept || count_kept_attempts(*kept, query) < query.attempt.value_or(1)) return nullptr;

    auto log = std::make_unique<WholeLog>(query, sink, context.reporter);
    log->read_kept(store, *kept);
    // Following the job may take days.
    release_volume(store);
    return log;
  } catch (const Error& error) {
    if (is_signal(error) || error.kind() == ErrorKind::timed_out) throw;
    context.reporter.warn(fmt::format("the log of {} may be incomplete, because its kept copy cannot be read: {}",
                                      join_first(selected_replicas(job, query), /*max_named=*/3), error.what()));
    return nullptr;
  }
}

// The service's own last lines, if it has enough of them for each replica.
std::unique_ptr<TailBuffer> read_full_tail(JobService& service, const JobStatus& job, LogQuery query) {
  // After a restart, the service may have an earlier attempt and lack the last.
  if (!query.tail || query.attempt || (job.restarts > 0 && has_ended(job.state))) return nullptr;
  auto tail = std::make_unique<TailBuffer>(*query.tail);
  const auto replicas = selected_replicas(job, query);
  query.kept_replicas = replicas;
  read_once(*service.open_logs(job, query), *tail, has_ended(job.state));

  const bool is_full = std::ranges::all_of(replicas, [&](const std::string& name) { return tail->is_full(name); });
  return is_full ? std::move(tail) : nullptr;
}

}  // namespace

void read_job_logs(JobService& service, const JobStatus& job, const LogQuery& query, LogSink& sink, Context& context) {
  const bool job_ended = has_ended(job.state);
  const auto reader = service.open_logs(job, query);
  if (!has_kept_logs(job) || reader->has_whole_log()) {
    read_once(*reader, sink, job_ended);
    return;
  }
  if (const auto tail = read_full_tail(service, job, query)) {
    tail->replay(sink);
    sink.flush();
    return;
  }

  const auto log = read_kept_part(job, query, sink, context);
  if (!log) {
    read_once(*reader, sink, job_ended);
    return;
  }
  try {
    read_once(*service.open_logs(job, log->service_query()), log->splicer(), job_ended);
  } catch (const Error& error) {
    if (!error.is_from_service()) throw;
    log->splicer().finish(job_ended);
    log->deliver();
    throw;
  }
  log->splicer().finish(job_ended);
  log->deliver();
}

void follow_job_logs(JobService& service, const JobStatus& job, FollowOptions options, Context& context) {
  const auto query = options.query;
  const bool needs_kept_part =
      has_kept_logs(job) && !service.open_logs(job, query)->has_whole_log() && !read_full_tail(service, job, query);
  const auto log = needs_kept_part ? read_kept_part(job, query, *options.sink, context) : nullptr;
  if (!log) {
    follow(service, job, options, context);
    return;
  }

  log->deliver();
  options.sink = &log->splicer();
  options.query = log->service_query();
  options.query.gap_advice = query.gap_advice;
  follow(service, job, options, context);
  log->splicer().finish(/*job_ended=*/true);
  log->splicer().flush();
}

void read_kept_job(Store& store, const KeptJob& job, const LogQuery& query, LogSink& sink, Reporter& reporter) {
  const auto attempts = count_kept_attempts(job, query);
  if (query.attempt > attempts) {
    throw usage_error(fmt::format("there is no attempt {}", query.attempt.value_or(0)),
                      "the job dir has the logs of " + count_of(static_cast<std::size_t>(attempts), "attempt"));
  }

  WholeLog log(query, sink, reporter);
  log.read_kept(store, job);
  log.splicer().finish(/*job_ended=*/true);
  log.deliver();
}

}  // namespace train
