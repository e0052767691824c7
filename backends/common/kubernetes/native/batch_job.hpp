#pragma once

#include "backends/common/kubernetes/native/pod.hpp"

// https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/job-v1/
namespace train::k8s {

void read_batch_job(Manifest& manifest, JobImport& import);

// How a Job stands in its file.
struct JobPlace {
  // How many of it run side by side.
  int copies = 1;
  bool is_whole_job = false;
};

// A Job's spec, by itself or in a JobSet.
class JobSpecReader {
 public:
  JobSpecReader(const Field& spec, bool is_indexed_by_default, JobImport& import);

  [[nodiscard]] int pods() const { return pods_; }
  [[nodiscard]] const Value& pod_spec() const { return fields_.whole().value()["template"]["spec"]; }
  // Whether the Job succeeds with its first pod. Unless this is called, its successPolicy is reported as ignored.
  [[nodiscard]] bool ends_with_first_pod() const;
  // Also sets the job's limits on time and restarts.
  ImportedPod read(PodSetting setting, JobPlace place, Manifest& manifest);

 private:
  void describe_index(PodSetting& setting, JobPlace place) const;
  void pass_over_defaults() const;

  Fields fields_;
  JobImport& import_;
  bool is_indexed_ = false;
  int pods_ = 1;
};

}  // namespace train::k8s
