#include "backends/common/kubernetes/service/discover.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/client/lookup.hpp"
#include "backends/common/kubernetes/client/pod_security.hpp"
#include "backends/common/kubernetes/doctor/storage_check.hpp"
#include "backends/common/kubernetes/render/batch_jobs.hpp"
#include "backends/common/kubernetes/render/storage.hpp"
#include "backends/common/kubernetes/render/transfers.hpp"
#include "backends/common/kubernetes/service/cloud.hpp"
#include "backends/common/kubernetes/service/success_policy.hpp"

namespace train::k8s {
namespace {

// Each problem can still be fixed while the job waits, so none of them stops the submit.
void warn_of_missing_storage(const CheckReport& report, Notices& notices) {
  for (const auto& check : report.results()) {
    if (check.result != CheckResult::Result::failure) continue;
    notices.warn(fmt::format("{}, and the job cannot start until that is fixed; {}", check.detail, check.fix));
  }
}

bool has_checked_s3_pvcs(const JobSpec& spec, const CheckReport& report) {
  const auto is_s3 = [](const Mount& mount) { return parse_uri(mount.source).kind == Uri::Kind::s3; };
  const auto is_about_pvc = [](const CheckResult& check) {
    return check.subject == "claim" && check.result != CheckResult::Result::unknown;
  };
  return std::ranges::any_of(spec.mounts, is_s3) && std::ranges::any_of(report.results(), is_about_pvc);
}

void discover_pod_security(Api& api, const JobSpec& spec, const Settings& settings, Facts& facts, Notices& notices) {
  const auto restriction = settings.pod_security ? Restriction::unknown : find_restriction(api);
  const bool found_restricted = restriction == Restriction::enforced || restriction == Restriction::likely;
  const bool pods_name_ids = found_restricted || is_restricted(settings, facts) || !spec.scratch.empty();
  facts.assigns_user_ids = pods_name_ids && assigns_user_ids(api);
  if (!found_restricted || facts.assigns_user_ids) return;

  if (restriction == Restriction::enforced) {
    facts.pod_security = PodSecurity::restricted;
    notices.note("the namespace enforces the restricted Pod Security Standard (--pod-security restricted)");
  } else {
    // Where the namespace only warns, another user would break a job that needs root.
    notices.warn(
        "the namespace warns of pods that do not meet the restricted Pod Security Standard; if it also refuses them, "
        "this job cannot start without --pod-security restricted");
  }
}

// Such a job could never start with its job dir mounted, and can still keep its logs there.
std::optional<JobSpec> without_unmountable_job_dir(Api& api, const JobSpec& spec, Notices& notices) {
  auto unmounted = without_job_dir_mount(spec);
  if (!unmounted) return std::nullopt;

  const auto job_dir = parse_uri(unmounted->job_dir);
  if (!lacks_driver_for(api, job_dir.kind)) return std::nullopt;
  notices.warn(
      fmt::format("this cluster has no {}, so the job dir is not mounted after all, and the program gets its URL; logs "
                  "are still kept there, and --save-dir DIR copies a folder to it",
                  csi_driver_for(job_dir.kind)));
  return unmounted;
}

// False if the job would be a JobSet, the cluster has none, and a Job has to do. Throws if a Job will not do.
bool discover_job_set(Api& api, const JobSpec& spec, std::optional<Workload> workload, Notices& notices) {
  auto reason = why_job_set_is_required(spec);
  if (!reason && workload == Workload::job_set) reason = "--workload asks for one";

  const bool wants_job_set = workload != Workload::job && (reason || prefers_job_set(spec));
  if (!wants_job_set || api.serves(kJobSet)) return true;

  if (reason) {
    throw Error(ErrorKind::rejected, "this cluster has no JobSet, which the job needs: " + *reason,
                "install JobSet; or use --backend kubeflow; or give all roles the same size (--cpu, --memory) and "
                "name the program (--command)");
  }
  notices.warn(
      "this cluster has no JobSet, so a Job is used instead; install JobSet, or give --workload job to accept "
      "that");
  return false;
}

}  // namespace

Facts discover_facts(Api& api, const JobSpec& spec, const Settings& settings, Notices& notices) {
  Facts facts;
  if (!settings.cloud && depends_on_cloud(spec)) facts.cloud = detect_cloud(api);
  if (facts.cloud != Cloud::none) {
    const auto name = cloud_name(facts.cloud);
    notices.note(fmt::format("the cluster is on {} (--cloud {})", upper(name), name));
  }

  discover_pod_security(api, spec, settings, facts, notices);

  if (!spec.queue.empty() && !has_kueue(api)) notices.ignored("--queue has no effect: this cluster has no Kueue");

  const auto unmounted = without_unmountable_job_dir(api, spec, notices);
  facts.lacks_job_dir_driver = unmounted.has_value();

  CheckReport storage;
  check_mounts(api, unmounted ? unmounted->mounts : spec.mounts, spec, settings, storage);
  warn_of_missing_storage(storage, notices);
  facts.s3_pvcs_were_checked = has_checked_s3_pvcs(spec, storage);
  return facts;
}

Facts discover_batch_facts(Api& api, const JobSpec& spec, const Settings& settings, std::optional<Workload> workload,
                           Notices& notices) {
  auto facts = discover_facts(api, spec, settings, notices);
  facts.needs_job_set_to_end = discover_need_for_job_set(api, spec, workload, notices);
  facts.has_job_set = discover_job_set(api, spec, workload, notices);
  return facts;
}

}  // namespace train::k8s
