#pragma once

#include "backends/common/kubernetes/render/layout.hpp"
#include "backends/common/kubernetes/render/pod_inputs.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::k8s {

// Builds what every Kubernetes workload needs, be it a Job, a JobSet or a TFJob. The caller describes the workload in a
// Layout, puts the pod templates into its `spec`, and calls `finish`.
class PlanBuilder {
 public:
  // Adds the objects for the job's code, secrets and storage. `job` and `settings` must outlive this.
  PlanBuilder(const Job& job, const Settings& settings, const Facts& facts, Layout layout);

  [[nodiscard]] const Layout& layout() const { return inputs_.layout; }
  Notices& notices() { return plan_.notices; }

  Value pod_template(const PodGroup& group);
  // Gives the pods of an Indexed Job their DNS names.
  void add_headless_service();
  // Wraps `spec` in the job's object. Call it once, and last.
  Plan finish(Value spec, const StringMap& extra_annotations = {});

 private:
  // Takes the place of the given job if the cluster cannot mount its job dir.
  std::optional<Job> unmounted_job_;
  PodInputs inputs_;
  Plan plan_;
  std::size_t template_bytes_ = 0;
};

}  // namespace train::k8s
