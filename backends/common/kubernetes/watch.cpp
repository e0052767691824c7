#include "backends/common/kubernetes/watch.hpp"

#include <algorithm>

#include "backends/common/kubernetes/client/informer.hpp"
#include "backends/common/kubernetes/logs/pod_logs.hpp"
#include "backends/common/kubernetes/status/diagnosis.hpp"
#include "core/os/real_clock.hpp"

namespace train::k8s {
namespace {

class Watch : public JobWatch {
 public:
  Watch(Api& api, const Value& job, const LogQuery& query, LogSink* sink)
      : name_(name_of_object(job)),
        uid_(uid_of(job)),
        streams_(api.context().http.make_stream_group()),
        jobs_(api, *streams_, kind_of(job), {{"fieldSelector", "metadata.name=" + name_}}, false),
        pods_(api, *streams_, kPod, pod_selector(job), true),
        diagnosis_(api),
        unfinished_(read_status(job, {})) {
    unfinished_.state = State::running;
    if (sink) logs_.emplace(api, *streams_, query, *sink);
  }

  std::optional<JobStatus> next(Milliseconds timeout) override {
    if (started_) streams_->pump(timeout);
    if (!ended_) {
      pending_ = jobs_.advance() || pending_;
      pending_ = pods_.advance() || pending_;
      started_ = true;
      // Events and the passing of time can explain a wait while no object changes.
      const bool waiting = is_waiting(unfinished_.state);
      if ((pending_ || (waiting && rethink_.passed())) && !update()) return std::nullopt;
      pending_ = false;
    }
    const bool logs_finished = !logs_ || logs_->advance();
    return ended_ && logs_finished ? ended_ : unfinished_;
  }

 private:
  [[nodiscard]] Pods pods_of(const Value& job) const {
    Pods pods;
    for (const auto& [name, pod] : pods_.objects()) {
      if (belongs_to(pod, job)) pods.push_back(&pod);
    }
    return pods;
  }

  // False if the job is gone.
  bool update() {
    const auto found = jobs_.objects().find(name_);
    if (found == jobs_.objects().end() || uid_of(found->second) != uid_) return false;
    const auto& job = found->second;
    auto status = read_status(job, pods_of(job));
    if (has_ended(status.state)) {
      // The two watches keep no common order, and the pods hold the exit codes.
      pods_.refresh();
      status = read_status(job, pods_of(job));
    }
    const auto pods = pods_of(job);
    if (logs_) logs_->update(status, pods);
    if (has_ended(status.state)) {
      ended_ = std::move(status);
      return true;
    }
    if (status.state != unfinished_.state || status.state >= State::running || rethink_.passed()) {
      diagnosis_.explain(job, pods, status);
      rethink_ = Deadline(real_clock(), Seconds(status.reason.empty() ? 1 : 3));
    } else {
      status.reason = unfinished_.reason;
      status.advice = unfinished_.advice;
      status.stuck = unfinished_.stuck;
    }
    if (status.state == State::cancelling) status.reason.clear();
    unfinished_ = std::move(status);
    return true;
  }

  std::string name_;
  std::string uid_;
  std::unique_ptr<StreamGroup> streams_;
  Informer jobs_;
  Informer pods_;
  Diagnosis diagnosis_;
  std::optional<PodLogFollower> logs_;
  JobStatus unfinished_;
  std::optional<JobStatus> ended_;
  Deadline rethink_;
  bool started_ = false;
  bool pending_ = false;
};

}  // namespace

std::unique_ptr<JobWatch> watch_job(Api& api, const Value& job, const LogQuery& query, LogSink* sink) {
  return std::make_unique<Watch>(api, job, query, sink);
}

}  // namespace train::k8s
