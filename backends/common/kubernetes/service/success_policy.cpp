#include "backends/common/kubernetes/service/success_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/batch_jobs.hpp"
#include "backends/common/kubernetes/render/run_time_limit.hpp"

namespace train::k8s {
namespace {

constexpr int kFirstMinorWithSuccessPolicy = 31;

// `version` is such as "v1.30.4-eks-a737599". One that cannot be read counts as new.
bool predates_success_policy(const std::string& version) {
  const auto parts = split(version, ".");
  if (parts.size() < 2 || parts[0] != "v1") return false;
  return to_integer(parts[1]).value_or(kFirstMinorWithSuccessPolicy) < kFirstMinorWithSuccessPolicy;
}

Error no_success_policy_error(const std::string& cluster_has) {
  return {ErrorKind::rejected,
          "stopping the parameter servers at the end requires a Job's successPolicy (Kubernetes 1.31 or later), and "
          "this cluster " +
              cluster_has,
          "install JobSet and give --workload jobset, or use --backend kubeflow"};
}

// Without parameter servers every replica ends by itself, so the job only ends later.
void accept_waiting_for_all(Api& api, const Value& job) {
  const bool has_parameter_servers = contains(annotation(job, kRolesAnnotation), name_of(RoleKind::ps) + ":");
  if (has_parameter_servers) throw no_success_policy_error("does not support it");
  api.context().reporter.warn(
      "this job waits for all its replicas: ending it with its chief requires Kubernetes 1.31 or later, or JobSet; "
      "give --success all to accept that");
}

// Kubernetes 1.27 and earlier do not know the limit for each index, and 1.28 refuses the rule that needs it.
std::optional<Value> create_with_index_limits(Api& api, const Value& object, bool dry_run) {
  try {
    return api.create(kind_of(object), object, dry_run);
  } catch (const ApiError& error) {
    const bool is_too_old = contains(error.what(), "backoffLimitPerIndex") || contains(error.what(), "FailIndex");
    if (!is_too_old || !object["spec"].has("backoffLimitPerIndex")) throw;
    return api.create(kJob, without_index_limits(object), dry_run);
  }
}

}  // namespace

bool discover_need_for_job_set(Api& api, const JobSpec& spec, std::optional<Workload> workload, Notices& notices) {
  const auto decides = [&](const auto& role) { return decides_success(spec, role.first); };
  const bool waits_for_all = std::ranges::all_of(spec.roles, decides);
  if (waits_for_all || workload == Workload::job_set || why_job_set_is_required(spec)) return false;

  const auto version = api.try_get("/version").value_or(Value())["gitVersion"].text();
  if (!predates_success_policy(version)) return false;
  if (workload == Workload::job || !api.serves(kJobSet)) {
    if (spec.roles.contains(RoleKind::ps)) throw no_success_policy_error("runs " + version);
    return false;
  }

  notices.note(fmt::format(
      "on Kubernetes {} a Job waits for all its replicas, so this one is a JobSet (--workload jobset)", version));
  return true;
}

std::optional<Value> create_with_success_policy(Api& api, const Value& object, bool dry_run) {
  const auto& kind = kind_of(object);
  if (kind != kJob || !object["spec"].has("successPolicy")) return create_with_index_limits(api, object, dry_run);

  // The version does not tell of a feature gate that is turned off.
  std::optional<Value> created;
  try {
    created = create_with_index_limits(api, object, dry_run);
  } catch (const ApiError& error) {
    if (!contains(error.what(), R"(unknown field "spec.successPolicy")")) throw;
    accept_waiting_for_all(api, object);
    auto without_policy = object;
    without_policy.slot("spec").erase("successPolicy");
    return create_with_index_limits(api, without_policy, dry_run);
  }
  if (!created || (*created)["spec"].has("successPolicy")) return created;

  try {
    accept_waiting_for_all(api, object);
  } catch (const Error&) {
    if (!dry_run) api.remove(kind, *created);
    throw;
  }
  return created;
}

}  // namespace train::k8s
