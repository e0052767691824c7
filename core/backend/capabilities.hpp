#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

namespace train {

enum class Feature : std::uint8_t {
  image,
  entrypoint,
  sizes,
  gpus,
  retired_gpus,
  tpus,
  boot_disk,
  parameter_servers,
  evaluators,
  role_overrides,
  caller_secrets,
  stored_secrets,
  labels,
  mounts,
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
  region,
  provider_settings,
  // What the service can do with a job, rather than what a job can ask for.
  cancel,
  server_dry_run,
  replica_exit_codes,
};

enum class Support : std::uint8_t { yes, ignored, refused };

struct Capability {
  Support support = Support::yes;
  // A limit of what is supported, or what to do in its place.
  std::string remark;
};

// A feature that is not listed is refused if it changes what runs or how that is protected, and else ignored.
using Capabilities = std::map<Feature, Capability>;

struct FeatureInfo {
  Feature feature;
  // As the manual's table calls it.
  std::string_view title;
  bool essential;
};

const std::vector<FeatureInfo>& features();
Capability capability(const Capabilities& capabilities, Feature feature);
bool supports(const Capabilities& capabilities, Feature feature);

// Throws for what the backend must refuse, and notes what it will ignore.
void check_support(const JobSpec& spec, const std::string& backend, const Capabilities& capabilities, Notices& notices);

}  // namespace train
