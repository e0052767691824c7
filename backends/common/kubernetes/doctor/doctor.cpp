#include "backends/common/kubernetes/doctor/doctor.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/client/lookup.hpp"
#include "backends/common/kubernetes/client/pod_security.hpp"
#include "backends/common/kubernetes/doctor/access_check.hpp"
#include "backends/common/kubernetes/doctor/controller_check.hpp"
#include "backends/common/kubernetes/doctor/node_check.hpp"
#include "backends/common/kubernetes/doctor/queue_check.hpp"
#include "backends/common/kubernetes/doctor/report.hpp"
#include "backends/common/kubernetes/doctor/storage_check.hpp"
#include "backends/common/kubernetes/render/batch_jobs.hpp"
#include "backends/common/kubernetes/render/layout.hpp"

namespace train::k8s {
namespace {

constexpr Kind kServiceAccountKind{.name = "ServiceAccount", .api_version = "v1", .plural = "serviceaccounts"};

void check_exists(Api& api, const std::string& subject, const Kind& kind, const std::string& name,
                  const std::string& fix, CheckReport& report) {
  const auto lookup = look_up_object(api, kind, name, /*metadata_only=*/true);
  if (lookup.found()) {
    report.pass(subject, name);
  } else if (lookup.forbidden()) {
    report.unknown(subject, fmt::format("you may not check that {} exists", name));
  } else {
    report.fail(subject, name + " does not exist", fix);
  }
}

const Kind* check_job_set(Api& api, const JobSpec& spec, std::optional<Workload> workload, CheckReport& report) {
  if (workload == Workload::job) {
    report.pass("operator", "Job");
    return &kJob;
  }

  // Not why_job_set_is_required: a target names no program, which that would mistake for an image's entrypoint.
  const bool is_required =
      workload == Workload::job_set || !has_one_pod_shape(spec) || (spec.tpu && spec.tpu->slices > 1);
  const bool is_installed = api.serves(kJobSet);
  const bool is_used = is_required || (is_installed && prefers_job_set(spec));
  const auto report_problem = [&](const std::string& detail, const std::string& fix) {
    if (is_used) {
      report.fail("operator", detail, fix);
    } else {
      report.warn("operator", detail, fix);
    }
  };

  if (!is_installed) {
    report_problem("the cluster has no JobSet",
                   "install it for roles of different shapes, and to restart replicas together");
    return &kJob;
  }

  const auto answer = ask_controller(api, job_set_probe());
  switch (answer.outcome) {
    case ControllerAnswer::Outcome::answers: report.pass("operator", "Job, JobSet"); break;
    case ControllerAnswer::Outcome::unknown: report.unknown("operator", answer.detail); break;
    case ControllerAnswer::Outcome::silent:
      report_problem(answer.detail, "start JobSet's controller; --workload job needs none, if all replicas are alike");
      break;
  }
  return is_used ? &kJobSet : &kJob;
}

// Reports nothing for a namespace that accepts the default pod spec.
void check_pod_security(Api& api, const Settings& settings, CheckReport& report) {
  const std::string subject = "pod security";
  const auto restriction = probe_restriction(api);
  if (restriction == Restriction::none || assigns_user_ids(api)) return;
  if (restriction == Restriction::unknown) {
    report.unknown(subject, "the cluster did not accept a dry run of a pod or a Job");
    return;
  }

  const bool submit_adapts = settings.pod_security ? settings.pod_security == PodSecurity::restricted
                                                   : find_restriction(api) == Restriction::enforced;
  if (submit_adapts) {
    report.pass(subject, "restricted, so jobs do not run as root");
  } else if (restriction == Restriction::enforced) {
    report.fail(subject, "the namespace enforces the restricted standard", "give --pod-security restricted");
  } else {
    report.unknown(
        subject,
        "the namespace warns of pods that are not restricted; if it refuses them, give --pod-security restricted");
  }
}

void check_stored_secrets(Api& api, const JobSpec& spec, CheckReport& report) {
  for (const auto& [variable, source] : spec.secrets) {
    if (source.from_caller()) continue;

    const auto secret = look_up_object(api, kSecret, source.secret);
    const auto fix = fmt::format("create it in this namespace, or change --secret {}", variable);
    if (secret.forbidden()) {
      report.unknown("secret", fmt::format("you may not check that {} exists", source.secret));
    } else if (secret.missing()) {
      report.fail("secret", source.secret + " does not exist", fix);
    } else if (!secret.object["data"].has(source.key)) {
      report.fail("secret", fmt::format("{} has no key {}", source.secret, source.key), fix);
    } else {
      report.pass("secret", source.secret + "/" + source.key);
    }
  }
}

void check_pod_credentials(Api& api, const Settings& settings, CheckReport& report) {
  const std::string fix = "create it in this namespace";
  if (!settings.service_account.empty()) {
    check_exists(api, "service account", kServiceAccountKind, settings.service_account, fix, report);
  }
  for (const auto& name : settings.image_pull_secrets) check_exists(api, "secret", kSecret, name, fix, report);
}

}  // namespace

OperatorCheck batch_operator_check(std::optional<Workload> workload) {
  return [workload](Api& api, const JobSpec& spec, CheckReport& report) {
    return check_job_set(api, spec, workload, report);
  };
}

std::vector<CheckResult> check_cluster(Api& api, const JobSpec& spec, const Settings& settings,
                                       const OperatorCheck& check_operator) {
  CheckReport report;
  check_login(api, report);
  check_exists(api, "namespace", kNamespaceKind, api.access().name_space,
               "create it, or choose another with --namespace", report);

  const Kind* job_kind = check_operator(api, spec, report);
  check_permissions(api, job_kind, report);
  check_pod_security(api, settings, report);
  check_pod_credentials(api, settings, report);
  check_stored_secrets(api, spec, report);
  if (!spec.queue.empty()) check_queue(api, spec.queue, report);

  check_mounts(api, possible_mounts(spec), spec, settings, report);
  check_stores(api.context().stores, spec, report);
  check_scratch(api, spec, report);
  check_nodes(api, spec, report);
  return report.results();
}

}  // namespace train::k8s
