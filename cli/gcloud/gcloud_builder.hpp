#pragma once

#include <optional>
#include <string>

#include "cli/gcloud/dialect.hpp"
#include "cli/gcloud/pools.hpp"
#include "cli/job/applied_flag.hpp"
#include "cli/job/builder.hpp"

namespace train::cli {

// The parts of a Cloud KMS key's name.
struct KmsKey {
  // A full name, which makes the others needless, or a short one.
  std::string key;
  std::string keyring;
  std::string location;
  std::string project;

  bool operator==(const KmsKey&) const = default;
};

// What gcloud's flags and configs have said that a JobSpec has no place for, until the last layer is known.
struct GcloudBuilder {
  // What the layer that is being applied has set so far.
  struct Layer {
    bool has_runtime_version = false;
    bool has_pools = false;
    bool has_display_name = false;
  };

  void begin_layer(bool is_target);

  // Chooses the image and TF_CONFIG's form for an AI Platform runtime, and tells `image_notices` of the image.
  void resolve_runtime(const Target& target, Notices& image_notices);
  // Puts the rest into the spec. `flags` give the project and the gcloud configuration that complete a key's name.
  void finish(const FlagValues& flags);

  JobSpecBuilder& job;
  const Dialect& dialect;
  // From --allow-outside.
  Strings allowed_outside;
  Layer layer;

  // Whether gcloud's flag or key named the runtime. It then decides the framework, even with an image.
  bool has_runtime_version = false;
  bool has_custom_container = false;
  std::optional<bool> use_chief_in_tf_config;
  // What the config implies, unless --pass-job-dir says otherwise.
  std::optional<bool> passes_job_dir;
  StringMap config_labels;
  KmsKey kms;
  Pools pools;
};

using GcloudFlags = AppliedFlags<GcloudBuilder>;

// Those of `gcloud ai-platform jobs submit training`, and of `gcloud ai custom-jobs create`.
const GcloudFlags& ai_platform_flags();
const GcloudFlags& vertex_flags();
// Those that only `gcloud ai custom-jobs local-run` has.
const GcloudFlags& local_run_flags();

// All three.
FlagList gcloud_job_flags();
void apply_gcloud_flags(const FlagValues& layer, GcloudBuilder& builder);

// The region in gcloud's configuration, if the dialect reads it. Otherwise "".
std::string gcloud_default_region(const Dialect& dialect, const FlagValues& flags);

}  // namespace train::cli
