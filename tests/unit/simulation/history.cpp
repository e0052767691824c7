#include "unit/simulation/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/document/json.hpp"

namespace train::simulation {
namespace {

class HistoryWriter {
 public:
  HistoryWriter(const Story& story, Value job, Time begin) : story_(story), job_(std::move(job)), begin_(begin) {}

  void write(History& history) {
    job_.slot("status").set("startTime", timestamp(Milliseconds(0)));
    add(Milliseconds(0), "MODIFIED", job_);

    for (std::size_t rank = 0; rank < story_.replicas.size(); ++rank) add_life_of_pod(rank);
    if (story_.failure) add_job_condition(*story_.failure, "FailureTarget", "BackoffLimitExceeded");
    add_job_condition(story_.end, story_.failure ? "Failed" : "Complete",
                      story_.failure ? "BackoffLimitExceeded" : "CompletionsReached");
    append_in_order(history);
  }

 private:
  struct Write {
    Milliseconds time;
    const char* type;
    Value object;
  };

  [[nodiscard]] std::string timestamp(Milliseconds time) const { return format_time(begin_ + time); }

  void add(Milliseconds time, const char* type, const Value& object) { writes_.push_back({time, type, object}); }

  void add_job_condition(Milliseconds time, const char* type, const char* reason) {
    job_.slot("status")
        .slot("conditions")
        .push(Map{{"type", type}, {"status", "True"}, {"reason", reason}, {"lastTransitionTime", timestamp(time)}});
    add(time, "MODIFIED", job_);
  }

  [[nodiscard]] Value new_pod(std::size_t rank) const {
    auto metadata = job_["spec"]["template"]["metadata"];
    metadata.set("name", pod_name(rank));
    metadata.set("uid", "uid-of-" + pod_name(rank));
    metadata.set("creationTimestamp", timestamp(Milliseconds(0)));
    metadata.set("ownerReferences", List(1, Map{{"kind", "Job"}, {"uid", job_["metadata"]["uid"]}}));
    metadata.slot("annotations").set("batch.kubernetes.io/job-completion-index", std::to_string(rank));

    const Value spec = Map{{"nodeName", "node"}, {"containers", job_["spec"]["template"]["spec"]["containers"]}};
    return Map{{"kind", "Pod"}, {"metadata", metadata}, {"spec", spec}};
  }

  static void set_state(Value& pod, const char* phase, const char* state, const Value& details) {
    const Value container = Map{{"name", "train"}, {"restartCount", 0}, {"state", Map{{state, details}}}};
    pod.set("status", Map{{"phase", phase}, {"containerStatuses", List(1, container)}});
  }

  void add_life_of_pod(std::size_t rank) {
    const auto& replica = story_.replicas[rank];
    auto pod = new_pod(rank);
    set_state(pod, "Pending", "waiting", Map{{"reason", "ContainerCreating"}});
    add(Milliseconds(0), "ADDED", pod);

    // A node may never report that a very short container was running.
    if (replica.end > replica.start) {
      set_state(pod, "Running", "running", Map{{"startedAt", timestamp(replica.start)}});
      add(replica.start, "MODIFIED", pod);
    }

    const int exit_code = replica.is_deleted ? 143 : replica.exit_code;
    if (replica.is_deleted) pod.slot("metadata").set("deletionTimestamp", timestamp(replica.end));
    set_state(
        pod, exit_code == 0 ? "Succeeded" : "Failed", "terminated",
        Map{{"exitCode", exit_code}, {"startedAt", timestamp(replica.start)}, {"finishedAt", timestamp(replica.end)}});
    add(replica.end, "MODIFIED", pod);
    if (replica.is_deleted) add(replica.end, "DELETED", pod);
  }

  void append_in_order(History& history) {
    std::ranges::stable_sort(writes_, {}, &Write::time);
    for (auto& write : writes_) add_change(history, begin_ + write.time, write.type, std::move(write.object));
  }

  const Story& story_;
  Value job_;
  Time begin_;
  std::vector<Write> writes_;
};

}  // namespace

std::string pod_name(std::size_t rank) { return fmt::format("pod-{}", rank); }

void add_change(History& history, Time time, const char* type, Value object) {
  object.slot("metadata").set("resourceVersion", std::to_string(history.size() + 1));
  history.push_back({.time = time,
                     .resource = object["kind"].text() == "Job" ? "jobs" : "pods",
                     .name = object["metadata"]["name"].text(),
                     .type = type,
                     .object = to_json(object)});
}

void add_story(History& history, const Story& story, Value job, Time begin) {
  HistoryWriter(story, std::move(job), begin).write(history);
}

}  // namespace train::simulation
