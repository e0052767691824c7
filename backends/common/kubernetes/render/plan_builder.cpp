#include "backends/common/kubernetes/render/plan_builder.hpp"

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/record.hpp"
#include "backends/common/kubernetes/render/code_delivery.hpp"
#include "backends/common/kubernetes/render/job_secret.hpp"
#include "backends/common/kubernetes/render/name_check.hpp"
#include "backends/common/kubernetes/render/objects.hpp"
#include "backends/common/kubernetes/render/pod_template.hpp"
#include "backends/common/kubernetes/render/print.hpp"
#include "backends/common/kubernetes/render/storage.hpp"
#include "backends/common/staging.hpp"
#include "core/base/error.hpp"
#include "core/document/json.hpp"

namespace train::k8s {
namespace {

// The API server's own limit for the body of a request.
constexpr std::size_t kMaxRequestBytes = 3 * kMiB;

std::optional<Job> job_without_missing_driver(const Job& job, const Facts& facts) {
  auto spec = facts.lacks_job_dir_driver ? without_job_dir_mount(job.spec) : std::nullopt;
  if (!spec) return std::nullopt;
  auto unmounted = job;
  unmounted.spec = std::move(*spec);
  return unmounted;
}

}  // namespace

PlanBuilder::PlanBuilder(const Job& job, const Settings& settings, const Facts& facts, Layout layout)
    : unmounted_job_(job_without_missing_driver(job, facts)),
      inputs_{.job = unmounted_job_ ? *unmounted_job_ : job,
              .settings = settings,
              .cloud = cloud_of(settings, facts),
              .restricted = is_restricted(settings, facts),
              .assigns_user_ids = facts.assigns_user_ids,
              .layout = std::move(layout),
              .mounts = (unmounted_job_ ? *unmounted_job_ : job).spec.mounts},
      plan_{.print = print_objects} {
  check_names(job.spec, settings);
  inputs_.addresses = replica_addresses(job.spec, inputs_.layout);

  // These two come first, because they can add downloads and mounts.
  inputs_.transfers = plan_transfers(inputs_.job, settings, inputs_.layout, inputs_.mounts, plan_);
  inputs_.code =
      deliver_code(inputs_.job, settings, inputs_.cloud, inputs_.layout, inputs_.transfers, inputs_.mounts, plan_);
  add_job_secret(plan_, job, settings, inputs_.code.downloads);
  add_storage(plan_, inputs_.mounts, job.spec, settings);
  if (!facts.s3_pvcs_were_checked) note_s3_pvcs(inputs_.mounts, settings, plan_.notices);

  const bool is_outside_google = inputs_.cloud == Cloud::aks || inputs_.cloud == Cloud::eks;
  if (is_outside_google) warn_of_foreign_buckets(job, upper(cloud_name(inputs_.cloud)), plan_.notices);
}

Value PlanBuilder::pod_template(const PodGroup& group) {
  auto rendered = render_pod_template(inputs_, group, plan_.notices);
  // A job may have dozens of templates, so this cannot wait until all of them fill the memory.
  template_bytes_ += least_json_size(rendered);
  if (template_bytes_ > kMaxRequestBytes) {
    throw usage_error("the job's manifest is larger than Kubernetes' limit of 3 MiB",
                      "put long lists of variables or arguments in a file, and send it with --file");
  }
  return rendered;
}

void PlanBuilder::add_headless_service() {
  plan_.owned.insert(plan_.owned.begin(), headless_service(inputs_.job.spec, inputs_.settings));
}

Plan PlanBuilder::finish(Value spec, const StringMap& extra_annotations) {
  Strings owned;
  for (const auto& object : plan_.owned) owned.push_back(kind_and_name(object));
  for (const auto& secret : plan_.secrets) owned.push_back(kind_and_name(secret));
  if (!owned.empty()) plan_.submit_only_steps.push_back("make sure that deleting the job deletes " + join(owned, ", "));

  plan_.body = job_object(*inputs_.layout.kind, inputs_.job, inputs_.settings, owned, extra_annotations);
  plan_.body.slot("metadata")
      .slot("annotations")
      .set_unless_empty(kSharedCodeAnnotation, join(inputs_.code.shared_code, ","));
  plan_.body.set("spec", std::move(spec));
  add_record(plan_, inputs_.job);
  return std::move(plan_);
}

}  // namespace train::k8s
