#include "backends/common/kubernetes/watch.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "backends/common/kubernetes/client/informer.hpp"
#include "backends/common/kubernetes/logs/log_follower.hpp"
#include "backends/common/kubernetes/status/culprit.hpp"
#include "backends/common/kubernetes/status/diagnosis.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "backends/common/kubernetes/status/replica_status.hpp"
#include "backends/common/kubernetes/status/stop.hpp"
#include "core/base/clock.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train::k8s {
namespace {

// A diagnosis costs requests, so it is repeated only so often, and less often once it has found a cause.
constexpr Seconds kDiagnosisIntervalWithoutCause{1};
constexpr Seconds kDiagnosisIntervalWithCause{3};
constexpr Seconds kNudgeInterval{3};
// For the exit codes and logs of an ended job. Each attempt has the HTTP client's retries in it.
constexpr int kMaxAttemptsAfterEnd = 3;

// The Training Operator takes an out-of-memory kill for an eviction, and so would repeat it without end.
bool is_restarted_for_memory(const Value& job, const JobStatus& status) {
  if (!is_active(status.state) || !is_operator_job(job) || job["spec"]["runPolicy"].has("backoffLimit")) return false;
  const bool ran_out_of_memory = std::ranges::any_of(
      status.replicas, [](const ReplicaStatus& replica) { return replica.failure.starts_with(kOutOfMemory); });
  return ran_out_of_memory && restarts_by_exit_code(job);
}

class InformerWatch : public JobWatch {
 public:
  InformerWatch(Api& api, const Value& job, const LogQuery& query, LogSink* sink, WatchHooks hooks)
      : api_(api),
        clock_(api.context().clock),
        name_(name_of_object(job)),
        uid_(uid_of(job)),
        streams_(api.context().http.make_stream_group()),
        jobs_(api, *streams_, kind_of(job), {{"fieldSelector", "metadata.name=" + name_}}, Informer::IfForbidden::fail),
        pods_(api, *streams_, kPod, pod_selector(job), Informer::IfForbidden::assume_none),
        diagnosis_(api),
        hooks_(std::move(hooks)),
        sink_(sink),
        live_status_(read_status(job, {})) {
    // If the job has ended already, this is what `next` reports until its logs have been read.
    live_status_.state = State::running;
    if (sink) logs_.emplace(api, *streams_, query, *sink);
    pods_.on_deletion([this](const Value& pod) { deleted_pods_.push_back(pod); });
  }

  std::optional<JobStatus> next(Milliseconds timeout) override {
    try {
      auto status = advance(timeout);
      // Here, so that time cannot run out in the caller while the job's end is held back.
      if (sink_) sink_->flush();
      throw_if_out_of_time();
      return status;
    } catch (const Error& error) {
      if (!known_end_ || !settles_for_known_end(error)) throw;
      return known_end_;
    }
  }

 private:
  // Whether `error` is reason to give up on the ended job's details and logs.
  bool settles_for_known_end(const Error& error) {
    if (is_signal(error)) return false;
    if (error.kind() == ErrorKind::timed_out) return true;

    ++failures_after_end_;
    if (error.kind() == ErrorKind::unavailable && failures_after_end_ < kMaxAttemptsAfterEnd) return false;
    if (sink_) sink_->read_failed(error, /*job_ended=*/true);
    return true;
  }

  std::optional<JobStatus> advance(Milliseconds timeout) {
    // At first nothing is open that could end the wait early.
    if (has_listed_) streams_->pump(timeout);

    if (!is_end_explained_) {
      advance_informers();
      // Events and the passing of time can explain a wait while no object changes.
      const bool diagnosis_is_due = is_waiting(live_status_.state) && next_diagnosis_.passed();
      if (has_unread_changes_ || diagnosis_is_due) {
        const auto* job = find_job();
        if (!job) job = find_job_deleted_after_its_end();
        if (!job) {
          if (logs_) logs_->give_up("the job was deleted");
          return std::nullopt;
        }
        update_status(*job);
        has_unread_changes_ = false;
      }
      enforce_deadline();
    }

    const bool logs_finished = !logs_ || logs_->advance();
    if (is_end_explained_ && logs_finished) return known_end_;
    return live_status_;
  }

  void advance_informers() {
    if (jobs_.advance()) has_unread_changes_ = true;
    if (pods_.advance()) has_unread_changes_ = true;
    has_listed_ = true;
  }

  // Null if the job was deleted, even if another has its name now.
  [[nodiscard]] const Value* find_job() const {
    const auto found = jobs_.objects().find(name_);
    if (found == jobs_.objects().end() || uid_of(found->second) != uid_) return nullptr;
    return &found->second;
  }

  // With a short --ttl, the end and the deletion may both arrive while the logs' reader holds this thread up.
  [[nodiscard]] const Value* find_job_deleted_after_its_end() const {
    const auto& job = jobs_.last_deleted();
    return uid_of(job) == uid_ && is_finished(job) ? &job : nullptr;
  }

  [[nodiscard]] Pods pods_of(const Value& job) const {
    Pods pods;
    for (const auto& [name, pod] : pods_.objects()) {
      if (belongs_to(pod, job)) pods.push_back(&pod);
    }
    return pods;
  }

  // A pod may be evicted and gone between two looks.
  void look_for_suspects(const Value& job, Pods pods, const JobStatus& status) {
    for (const auto& pod : deleted_pods_) {
      if (belongs_to(pod, job)) pods.push_back(&pod);
    }
    suspects_.observe(status, pods);
    deleted_pods_.clear();
  }

  void update_status(const Value& job) {
    auto pods = pods_of(job);
    auto status = read_status(job, pods);
    look_for_suspects(job, pods, status);
    if (has_ended(status.state)) {
      known_end_ = status;
      // The pods hold the exit codes, and their watch may be behind the job's.
      pods_.refresh();
      pods = pods_of(job);
      status = read_status(job, pods);
    }
    if (logs_) logs_->update(status, pods);
    if (!first_start_) first_start_ = status.start_time;

    if (has_ended(status.state)) {
      if (!status.start_time) status.start_time = first_start_;
      known_end_ = status;
      find_culprit(api_, job, pods, suspects_, status);
      if (hooks_.explain_end) hooks_.explain_end(status);
      known_end_ = std::move(status);
      is_end_explained_ = true;
      return;
    }
    known_end_.reset();

    if (hooks_.on_progress) hooks_.on_progress(status, pods);
    if (is_restarted_for_memory(job, status)) stop_as_failed(job, describe_failure(status));
    if (is_being_wound_up(job, pods, status)) return;
    explain_wait(job, pods, status);
    live_status_ = std::move(status);
  }

  // A TrainJob that is out of restarts loses its pods before it says that it has failed. That is no wait for new ones.
  [[nodiscard]] bool is_being_wound_up(const Value& job, const Pods& pods, const JobStatus& status) const {
    const bool loses_all_pods = std::ranges::all_of(pods, [](const Value* pod) { return is_being_deleted(*pod); });
    return kind_of(job) == kTrainJob && !is_suspended(job) && status.state == State::queued &&
           live_status_.state == State::running && suspects_.any_crashed() && loses_all_pods;
  }

  void stop_as_failed(const Value& job, const std::string& reason) {
    if (tried_to_stop_) return;
    try {
      stop_job(api_, job, reason, first_start_);
    } catch (const Error& error) {
      // Whoever may read a job may wait for it.
      if (error.kind() != ErrorKind::rejected) throw;
      api_.context().reporter.warn(error.what());
    }
    tried_to_stop_ = true;
  }

  void enforce_deadline() {
    const auto* job = find_job();
    if (!job) return;

    const bool never_started = !first_start_ && live_status_.state == State::queued;
    if (is_overdue_unstarted(*job, clock_.now()) ||
        (never_started && has_waited_past_pod_deadline(*job, clock_.now()))) {
      stop_as_failed(*job, kRanOutOfTime);
    } else if (is_overdue_unnoticed(*job, clock_.now()) && next_nudge_.passed()) {
      nudge_operator(api_, *job);
      next_nudge_ = Deadline(clock_, kNudgeInterval);
    }
  }

  void explain_wait(const Value& job, const Pods& pods, JobStatus& status) {
    const bool is_same_wait = is_waiting(status.state) && status.state == live_status_.state;
    if (is_same_wait && !next_diagnosis_.passed()) {
      status.reason = live_status_.reason;
      status.advice = live_status_.advice;
      status.stuck = live_status_.stuck;
      return;
    }

    diagnosis_.explain(job, pods, status);
    const auto interval = status.reason.empty() ? kDiagnosisIntervalWithoutCause : kDiagnosisIntervalWithCause;
    next_diagnosis_ = Deadline(clock_, interval);
  }

  Api& api_;
  const Clock& clock_;
  std::string name_;
  std::string uid_;
  // Declared before its users, because it must outlive their streams.
  std::unique_ptr<StreamGroup> streams_;
  Informer jobs_;
  Informer pods_;
  Diagnosis diagnosis_;
  WatchHooks hooks_;
  LogSink* sink_;
  std::optional<PodLogFollower> logs_;

  // The last status from before the job ended.
  JobStatus live_status_;
  // Held back until the logs have been read to their end.
  std::optional<JobStatus> known_end_;
  // Whether that has the exit codes and the cause yet.
  bool is_end_explained_ = false;
  int failures_after_end_ = 0;

  // What the pods have shown, since the job's end may delete them.
  Suspects suspects_;
  // Those that were deleted since the last look.
  List deleted_pods_;
  std::optional<Time> first_start_;

  Deadline next_diagnosis_;
  Deadline next_nudge_;
  bool tried_to_stop_ = false;
  bool has_listed_ = false;
  // A member, so that a change is not lost when `next` throws before it has been read.
  bool has_unread_changes_ = false;
};

}  // namespace

std::unique_ptr<JobWatch> watch_job(Api& api, const Value& job, const LogQuery& query, LogSink* sink,
                                    WatchHooks hooks) {
  return std::make_unique<InformerWatch>(api, job, query, sink, std::move(hooks));
}

}  // namespace train::k8s
