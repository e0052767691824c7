#pragma once

#include <optional>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"

namespace train::k8s {

// Finds out why a job waits. What the user may not read is left unsaid.
class Diagnosis {
 public:
  explicit Diagnosis(Api& api) : api_(api) {}
  // Fills in the reason and the advice of a job that is queued or preparing.
  void explain(const Value& job, const Pods& pods, JobStatus& status);

 private:
  struct Cause {
    std::string reason;
    std::string advice;
    bool stuck = false;
  };

  Cause missing_pods(const Value& job);
  Cause queued_in_kueue(const Value& job);
  Cause unscheduled(const Value& pod);
  Cause creating(const Value& job, const Value& pod);
  static Cause waiting_container(const Value& pod);
  List events(const std::string& selector);
  std::string largest_node(const Value& asked);

  Api& api_;
  std::optional<List> node_capacities_;
};

// A quantity of a resource, in thousandths for CPUs. Zero for a form that we do not read.
std::int64_t amount_of(std::string_view resource, const std::string& quantity);
// The Kueue workloads of a job, with the kind that the cluster serves them as.
std::pair<Kind, List> kueue_workloads(Api& api, const Value& job);

}  // namespace train::k8s
