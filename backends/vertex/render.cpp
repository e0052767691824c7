#include "backends/vertex/render.hpp"

#include <fmt/format.h>

#include "backends/common/staging.hpp"
#include "backends/vertex/container.hpp"
#include "backends/vertex/labels.hpp"
#include "backends/vertex/limits.hpp"
#include "backends/vertex/machines.hpp"
#include "backends/vertex/mounts.hpp"
#include "backends/vertex/pools.hpp"
#include "backends/vertex/record.hpp"
#include "backends/vertex/tuning.hpp"
#include "core/catalog/google_settings.hpp"
#include "core/catalog/provider_settings.hpp"
#include "core/spec/replicas.hpp"

namespace train::vertex {
namespace {

// Vertex counts a TPU slice as one replica, and starts that on every host of the slice.
JobSpec with_tpu_as_one_replica(JobSpec spec, Notices& notices) {
  if (!spec.tpu) return spec;
  if (replica_count(spec) > 1) {
    notices.warn(
        "Vertex counts a TPU slice as one replica, so every host has TRAIN_RANK 0 and no framework variables; use the "
        "TPU's own variables to tell them apart");
  }

  keep_first_replica(spec);
  return spec;
}

// A zone is a region and one letter, as in us-central1-a.
void check_not_a_zone(const std::string& region) {
  const auto parts = split(region, "-");
  const bool is_zone = parts.size() == 3 && parts[2].size() == 1;
  if (is_zone) {
    throw usage_error(fmt::format("--region {} is a zone", region),
                      fmt::format("try --region {}-{}", parts[0], parts[1]));
  }
}

StringMap job_labels(const JobSpec& spec, const Identity& identity) {
  for (const std::string key : {kJobLabel, kDigestLabel, kRolesLabel}) {
    if (spec.labels.contains(key)) throw usage_error("the label " + key + " is set by train", "choose another key");
  }

  auto labels = spec.labels;
  labels[kJobLabel] = job_label(spec.name);
  labels[kDigestLabel] = identity.digest;
  labels[kRolesLabel] = roles_label(spec);
  return labels;
}

Value disk_spec(const Role& role) {
  Value disk;
  disk.set_unless_empty("bootDiskType", role.boot_disk_type);
  if (role.boot_disk_gb > 0) disk.set("bootDiskSizeGb", role.boot_disk_gb);
  return disk;
}

Value worker_pool_spec(const Job& job, const JobSpec& spec, const Pool& pool, Notices& notices) {
  // An empty map keeps the later pools in their positions.
  if (pool.replicas == 0) return Map();

  const auto& role = spec.roles.at(pool.role);
  Value result;
  result.set("machineSpec", machine_spec(spec, role, notices));
  result.set("replicaCount", std::to_string(pool.replicas));  // Google's APIs write an int64 as a string
  result.set_unless_empty("diskSpec", disk_spec(role));
  result.set_unless_empty("nfsMounts", nfs_mounts(spec, notices));
  result.set_unless_empty("lustreMounts", role.provider_settings["lustreMounts"]);
  add_container(result, job, spec, pool, notices);
  return result;
}

// Vertex needs the gs:// URI, and the job dir may have been rewritten to its path in a mount.
std::string output_uri(const Job& job) {
  if (job.results && !is_remote(job.spec.job_dir)) return job.results->text();
  return job.spec.job_dir;
}

Value scheduling(const JobSpec& spec, Notices& notices) {
  const auto& google = spec.provider_settings;
  const bool flex_start = requests_flex_start(google);
  if (spec.spot && flex_start) {
    throw usage_error("--spot and --flex-start are different kinds of capacity", "keep one of them");
  }

  Value result;
  if (spec.max_run_time) result.set("timeout", fmt::format("{}s", spec.max_run_time->count()));
  if (spec.spot) result.set("strategy", "SPOT");
  if (flex_start) {
    result.set("strategy", "FLEX_START");
    result.set_unless_empty("maxWaitDuration", google["maxWaitTime"]);
  } else if (google.has("maxWaitTime")) {
    notices.ignored(
        "Vertex limits the wait only for --flex-start, so maxWaitTime is ignored; --start-timeout limits it while "
        "train waits");
  }

  if (google.has("priority")) notices.ignored("backend vertex ignores priority");
  for (const auto* key : {"restartJobOnWorkerRestart", "disableRetries"}) result.set_unless_empty(key, google[key]);
  return result;
}

// https://cloud.google.com/vertex-ai/docs/reference/rest/v1/CustomJobSpec
Value custom_job_spec(const Job& job, const JobSpec& spec, Notices& notices) {
  List pools;
  for (const auto& pool : pools_of(spec)) pools.push_back(worker_pool_spec(job, spec, pool, notices));

  Value result = Map{{"workerPoolSpecs", std::move(pools)}};
  if (spec.sets_output_variables && !spec.job_dir.empty()) {
    result.set("baseOutputDirectory", Map{{"outputUriPrefix", output_uri(job)}});
  }
  result.set_unless_empty("scheduling", scheduling(spec, notices));
  for (const auto& key : vertex_job_keys()) result.set_unless_empty(key, spec.provider_settings[key]);
  return result;
}

void report_success_rule(const JobSpec& spec, Notices& notices) {
  if (replica_count(without_reduction_servers(spec)) == 1 || success_rule(spec) != SuccessRule::all) return;

  const auto* message = "a Vertex job ends when rank 0 does, and the other ranks are then stopped";
  if (spec.success) {
    notices.ignored(message);
  } else {
    notices.note(message);
  }
}

}  // namespace

Plan render(const Job& job, const Settings&) {
  Plan plan;
  const auto spec = without_dots_in_labels(with_tpu_as_one_replica(job.spec, plan.notices), plan.notices);
  check_not_a_zone(spec.region);

  plan.body = Map{{"displayName", spec.name}, {"labels", job_labels(spec, job.identity)}};
  if (job.archive) upload_code_to(plan, job, code_location(job, "Vertex gets local code through a bucket"));
  plan.body.set("jobSpec", custom_job_spec(job, spec, plan.notices));
  if (spec.provider_settings.has("kmsKeyName")) {
    plan.body.set("encryptionSpec", Map{{"kmsKeyName", spec.provider_settings["kmsKeyName"]}});
  }
  if (!spec.overlay.empty()) merge_into(plan.body, spec.overlay);
  add_record(plan, job);

  check_limits(plan.body["jobSpec"], plan.notices);
  report_success_rule(spec, plan.notices);
  if (can_tune(job)) plan.body = as_tuning_job(std::move(plan.body), spec);
  return plan;
}

}  // namespace train::vertex
