#include "backends/common/kubernetes/logs/pod_logs.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "backends/common/kubernetes/logs/attempts.hpp"
#include "backends/common/kubernetes/logs/lost_logs.hpp"
#include "backends/common/kubernetes/logs/rotation.hpp"
#include "backends/common/kubernetes/logs/whole_tail.hpp"
#include "core/backend/log_merge.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

// For how long requests may bring nothing. A tail is also read to explain a failure, which must not take long.
constexpr Seconds kReadOutageLimit{60};
constexpr Seconds kTailOutageLimit{5};
// A request that stalls can outlast those limits by itself.
constexpr int kMinReadAttempts = 4;
constexpr Milliseconds kResumeStep{100};
constexpr Milliseconds kLongestResumePause{2000};

// One request for the rest of the log. Throws ConnectionError if it breaks off.
Response read_rest_of_log(Api& api, const ContainerLog& log, LogCursor& cursor, LogSink& sink) {
  const auto query = for_run(log, cursor.begin_request(log.container, /*follow=*/false));
  auto response = api.send({.url = with_query(log_path(api, log), query),
                            .on_body = [&](std::string_view bytes) { cursor.feed(bytes, sink); }});
  if (response.ok()) cursor.end_reply();
  return response;
}

// Reads logs one after another. HttpClient does not retry a reply that has begun to arrive, nor a 404 or a 400.
class WholeLogReader {
 public:
  WholeLogReader(Api& api, const LogQuery& query, LogSink& sink, Reporter& reporter)
      : api_(api), context_(api.context()), query_(query), sink_(sink), reporter_(reporter) {}

  void read(const ContainerLog& log) {
    LogCursor cursor(log.replica, with_whole_tail(api_, log, query_), context_.clock, reporter_, log.attempt);
    const auto failure = read_to_end(log, cursor);
    if (failure) {
      cursor.finish(sink_);
      cursor.end_open_line(sink_);
      // For one replica's tail the error says it all, and a caller that only wants to quote the log can drop that.
      const bool error_says_it = first_error_ && query_.tail && query_.replicas == Strings{log.replica};
      if (!error_says_it) report_unread_log(reporter_, log, cursor, *failure);
      return;
    }
    cursor.finish_at_end_of_log(sink_);
    if (log.running) {
      cursor.preview_open_line(sink_);
    } else {
      cursor.end_open_line(sink_);
    }
    if (contains(query_.kept_replicas, log.replica)) return;
    check_log_start(log, cursor, {.first_time = first_served_time(log, cursor)}, context_.clock, reporter_);
  }

  // Throws if a log was given up for a reason other than that it is gone.
  void throw_first_error() const {
    if (first_error_) throw Error(*first_error_);
  }

 private:
  // What a request that did not finish the log has shown.
  struct Failure {
    std::string cause;
    // Nothing if the log is not there, rather than out of reach.
    std::optional<Error> error;
    bool is_final = false;
  };

  // Returns why it could not.
  std::optional<std::string> read_to_end(const ContainerLog& log, LogCursor& cursor) {
    int failures = 0;
    while (true) {
      const auto bytes_before = cursor.progress().bytes;
      const auto failure = attempt(log, cursor);
      if (!failure || cursor.progress().bytes > bytes_before) {
        outage_end_.reset();
        failures = 0;
        if (!failure) return std::nullopt;
        continue;
      }

      ++failures;
      // An outage that has used up its time on one log gets no more for the next.
      const bool is_old_outage = failures == 1 && outage_end_ && outage_end_->passed();
      if (!outage_end_) outage_end_ = Deadline(context_.clock, query_.tail ? kTailOutageLimit : kReadOutageLimit);
      const bool is_out_of_time = is_old_outage || (outage_end_->passed() && failures >= kMinReadAttempts);
      if (failure->is_final || is_out_of_time) {
        if (!first_error_) first_error_ = failure->error;
        if (!is_out_of_time) outage_end_.reset();
        return failure->cause;
      }

      const bool broke_among_repeats = cursor.has_received_bytes() && (failure->error || !cursor.has_caught_up());
      if (broke_among_repeats && !log.running && failures > 1) resume_from_end(api_, log, cursor);
      context_.clock.sleep(std::min(kResumeStep * failures, kLongestResumePause));
    }
  }

  std::optional<Failure> attempt(const ContainerLog& log, LogCursor& cursor) {
    Response response;
    try {
      response = read_rest_of_log(api_, log, cursor, sink_);
    } catch (const ConnectionError& error) {
      if (error.stage() == ConnectionError::Stage::permanent) throw;
      return Failure{.cause = error.what(), .error = error};
    }

    // The log of a running container may end in mid-line at any time.
    const bool may_be_cut_short = cursor.may_be_cut_short() && !(log.running && cursor.has_caught_up());
    if (response.ok() && cursor.node_error().empty() && !may_be_cut_short) return std::nullopt;

    const auto cause = describe_log_failure(response, cursor);
    if (response.status == 404 && is_pod_gone(log)) return Failure{.cause = kPodWasDeleted, .is_final = true};
    if (response.ok() || response.status == 404 || response.status == 400) {
      // A file is also absent for a moment while it is rotated.
      return Failure{.cause = cause, .is_final = !log.running && is_log_removed(cause)};
    }

    const auto error = api_.error(response, "read the log of pod " + log.pod);
    if (!response.transient()) throw error;
    return Failure{.cause = cause, .error = error};
  }

  bool is_pod_gone(const ContainerLog& log) {
    try {
      const auto pod = api_.get(kPod, log.pod, /*metadata_only=*/true);
      return !pod || uid_of(*pod) != log.pod_uid;
    } catch (const Error& error) {
      if (!error.is_from_service()) throw;
      return false;
    }
  }

  std::optional<Time> first_served_time(const ContainerLog& log, const LogCursor& cursor) {
    const auto first_read = cursor.progress().lines > 0 ? std::optional(cursor.progress().first_time) : std::nullopt;
    if (!query_.since) return first_read;

    // The lines that were not asked for show how far back the node's file goes.
    try {
      const auto response = api_.send({.url = with_query(log_path(api_, log), timestamp_query(log))});
      return response.ok() ? read_timestamp(response.body) : first_read;
    } catch (const ConnectionError&) {
      return first_read;
    }
  }

  Api& api_;
  Context& context_;
  const LogQuery& query_;
  LogSink& sink_;
  Reporter& reporter_;
  // Set while requests bring nothing.
  std::optional<Deadline> outage_end_;
  std::optional<Error> first_error_;
};

Pods sorted_by_rank_and_age(Pods pods) {
  std::ranges::stable_sort(pods, {},
                           [](const Value* pod) { return std::pair(rank_of(*pod), creation_timestamp(*pod)); });
  return pods;
}

void collect_pod_logs(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query, LogMerger& merger) {
  require_attempt(job, pods, query);
  GapReporter reporter(api.context().reporter, query);
  // Kubernetes deletes the pods that it stops, and keeps no log without its pod.
  std::set<std::string> replicas_with_pod;
  for (const auto* pod : pods) replicas_with_pod.insert(replica_name_of(*pod, job).value_or(""));
  if (has_ended(job.state)) report_deleted_logs(reporter, job, query, replicas_with_pod);

  WholeLogReader reader(api, query, merger, reporter);
  const auto sorted = sorted_by_rank_and_age(pods);
  for (std::size_t index = 0; index < sorted.size(); ++index) {
    const auto& pod = *sorted[index];
    // A replica that was restarted has several pods. Its last lines are those of the newest.
    const bool was_replaced = index + 1 < sorted.size() && rank_of(*sorted[index + 1]) == rank_of(pod);
    const bool wants_newest_run = query.tail && !query.attempt;
    auto log = find_container_log(job, pod, query);
    if (!log || (wants_newest_run && was_replaced)) continue;
    log->attempt = attempt_of(*log, pod, pods);

    auto previous = wants_newest_run ? std::nullopt : find_previous_log(job, pod, query);
    if (previous) previous->attempt = log->attempt - 1;
    const auto& oldest = previous ? *previous : *log;
    const bool wants_earlier_runs = !query.tail && !query.attempt && oldest.start_time >= query.since &&
                                    !contains(query.kept_replicas, log->replica);
    const bool is_first_pod = index == 0 || rank_of(*sorted[index - 1]) != rank_of(pod);
    if (wants_earlier_runs && oldest.restarts > 0) {
      report_earlier_runs(reporter, oldest);
    } else if (wants_earlier_runs && is_first_pod && oldest.attempt > 1) {
      report_deleted_attempts(reporter, oldest);
    }

    for (const auto& run : {previous, log}) {
      if (run && query.attempt.value_or(run->attempt) == run->attempt) reader.read(*run);
    }
  }
  reader.throw_first_error();
}

}  // namespace

void read_pod_logs(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query, LogSink& sink) {
  LogMerger merger;
  try {
    collect_pod_logs(api, job, pods, query, merger);
  } catch (const Error& error) {
    // What has been read is still worth showing.
    if (error.is_from_service()) merger.drain(sink);
    throw;
  }
  merger.drain(sink);
}

void read_last_lines(Api& api, const ContainerLog& log, int lines, LogSink& sink) {
  LogCursor cursor(log.replica, with_whole_tail(api, log, {.tail = lines}), api.context().clock,
                   api.context().reporter);
  read_rest_of_log(api, log, cursor, sink);
  cursor.finish(sink);
  cursor.end_open_line(sink);
}

}  // namespace train::k8s
