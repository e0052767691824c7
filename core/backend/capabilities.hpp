#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

namespace train {

// What a backend may or may not support. `features()` has a row for each.
enum class Feature : std::uint8_t {
  image,
  entrypoint,
  sizes,
  gpus,
  retired_gpus,
  tpus,
  boot_disk,
  parameter_servers,
  reduction_servers,
  evaluators,
  role_overrides,
  caller_secrets,
  stored_secrets,
  labels,
  mounts,
  copied_mounts,
  save_dirs,
  kept_logs,
  storage_secret,
  scratch,
  spot,
  flex_start,
  success_choice,
  restarts,
  run_time_limit,
  grace_period,
  ttl,
  queue,
  overlay,
  role_overlays,
  region,
  provider_settings,
  // What the service can do with a job, rather than what a job can ask for.
  cancel,
  server_dry_run,
  replica_exit_codes,
  replica_access,
};

enum class Support : std::uint8_t { yes, ignored, refused };

struct Capability {
  Support support = Support::yes;
  // A limit on what is supported, or what to do instead.
  std::string remark;
};

// A feature that is not listed is refused if it is essential, and otherwise ignored.
using Capabilities = std::map<Feature, Capability>;

struct FeatureInfo {
  Feature feature;
  // Its name in the manual's support table.
  std::string_view title;
  // Whether it changes what runs or how that is protected, so that ignoring it would be unsafe.
  bool essential;
};

// In the order of the manual's support table.
const std::vector<FeatureInfo>& features();
Capability capability(const Capabilities& capabilities, Feature feature);
bool supports(const Capabilities& capabilities, Feature feature);

// The job without the replicas that only make it faster on another backend, and would keep this one waiting.
JobSpec without_ignored_roles(JobSpec spec, const std::string& backend, const Capabilities& capabilities,
                              Notices& notices);

// Throws for what the backend must refuse, and notes what it will ignore.
void check_support(const JobSpec& spec, const std::string& backend, const Capabilities& capabilities, Notices& notices);

}  // namespace train
